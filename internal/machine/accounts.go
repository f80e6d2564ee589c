package machine

import (
	"fmt"
	"strconv"
	"strings"

	"k8s.io/utils/ptr"
)

// A machine's accounts.
const (
	PasswdPath = "/etc/passwd"
	GroupPath  = "/etc/group"
	ShadowPath = "/etc/shadow"
	// CoreUser is the only user that a daemon manages.
	CoreUser = "core"
)

// Owner is a file's user and group. The zero value is root.
type Owner struct {
	UID int `json:"uid"`
	GID int `json:"gid"`
}

// CoreOwner is the owner of the core user's files.
var CoreOwner = Owner{1000, 1000}

func (o Owner) String() string { return fmt.Sprintf("%d:%d", o.UID, o.GID) }

// ParseOwner reads the form uid:gid.
func ParseOwner(text string) (o Owner, err error) {
	if _, err := fmt.Sscanf(text, "%d:%d", &o.UID, &o.GID); err != nil || o.String() != text {
		return o, fmt.Errorf("write the owner %q as uid:gid, such as 1000:1000", text)
	}
	return o, nil
}

// Account returns the fields of a name's line in /etc/passwd, /etc/group or /etc/shadow, or nil.
func Account(database File, name string) []string {
	for line := range strings.Lines(string(database.Contents)) {
		if fields := strings.Split(strings.TrimSpace(line), ":"); len(fields) > 2 && fields[0] == name {
			return fields
		}
	}
	return nil
}

// OwnerOn resolves the user and group of an entry on a machine, whose files read returns.
func (e LayoutEntry) OwnerOn(read func(path string) (File, bool)) (owner Owner, err error) {
	resolve := func(kind, path string, id *int, name string) (int, error) {
		if id != nil || name == "" {
			return ptr.Deref(id, 0), nil
		}
		database, _ := read(path)
		if account := Account(database, name); account != nil {
			return strconv.Atoi(account[2])
		}
		return 0, fmt.Errorf("no such %s %q", kind, name)
	}
	if owner.UID, err = resolve("user", PasswdPath, e.User.ID, ptr.Deref(e.User.Name, "")); err == nil {
		owner.GID, err = resolve("group", GroupPath, e.Group.ID, ptr.Deref(e.Group.Name, ""))
	}
	return owner, err
}

// PasswordHash returns the core user's, or "" if that user has no password.
func (s Snapshot) PasswordHash() string {
	if account := Account(s.Files[ShadowPath], CoreUser); account != nil {
		return usableHash(account[1])
	}
	return ""
}

// usableHash returns "" for the marks of a locked account.
func usableHash(hash string) string {
	if strings.Trim(hash, "*!") == "" {
		return ""
	}
	return hash
}
