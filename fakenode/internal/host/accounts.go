package host

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/coreos/ignition/v2/config/v3_5/types"
	"k8s.io/utils/ptr"

	"github.com/mcosim/mcosim/internal/machine"
)

const secondsPerDay = 24 * 60 * 60

// SetPassword is usermod -p. It dates the password today, even if the hash is the same.
func (h *Host) SetPassword(user, hash string) error {
	shadow, _ := h.ReadFile(machine.ShadowPath)
	account := machine.Account(shadow, user)
	if account == nil {
		return fmt.Errorf("user '%s' does not exist", user)
	}
	lines := strings.Split(string(shadow.Contents), "\n")
	account[1], account[2] = hash, fmt.Sprint(h.now.Unix()/secondsPerDay)
	lines[slices.IndexFunc(lines, func(line string) bool { return strings.HasPrefix(strings.TrimSpace(line), user+":") })] = strings.Join(account, ":")
	return h.WriteFile(machine.ShadowPath, machine.File{Contents: []byte(strings.Join(lines, "\n"))})
}

// addAccounts is Ignition's useradd and groupadd. Each new user gets a group of the same name.
func (h *Host) addAccounts(passwd types.Passwd) (err error) {
	add := func(path, name, rest string) {
		if database, _ := h.ReadFile(path); machine.Account(database, name) == nil {
			database.Contents = fmt.Appendf(database.Contents, "%s:%s\n", name, rest)
			err = errors.Join(err, h.WriteFile(path, database))
		}
	}
	freeID := machine.CoreOwner.UID
	for _, group := range passwd.Groups {
		freeID++
		add(machine.GroupPath, group.Name, fmt.Sprintf("x:%d:", ptr.Deref(group.Gid, freeID)))
	}
	for _, user := range passwd.Users {
		if user.Name != machine.CoreUser {
			freeID++
		}
		id := ptr.Deref(user.UID, freeID)
		add(machine.PasswdPath, user.Name, fmt.Sprintf("x:%d:%[1]d::/var/home/%s:/bin/bash", id, user.Name))
		add(machine.GroupPath, user.Name, fmt.Sprintf("x:%d:", id))
		add(machine.ShadowPath, user.Name, "*:::::::")
		if user.PasswordHash != nil {
			err = errors.Join(err, h.SetPassword(user.Name, cmp.Or(*user.PasswordHash, "*")))
		}
	}
	return err
}
