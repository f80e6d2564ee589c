package ignition

import (
	"cmp"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/coreos/ign-converter/translate/v23tov30"
	"github.com/coreos/ignition/config/v2_2"
	v22 "github.com/coreos/ignition/config/v2_2/types"
	"github.com/coreos/ignition/config/v2_3"
	"github.com/coreos/ignition/config/validate"
	reports "github.com/coreos/ignition/config/validate/report"

	"github.com/mcosim/mcosim/internal/memo"
)

// Spec2Config is a config of spec 2.2, in which a name may occur twice.
type Spec2Config = v22.Config

var parsedSpec2 = memo.New[Spec2Config](256)

// ParseSpec2 reads a spec 2 config as it stands. The result is shared: callers must not change it.
func ParseSpec2(raw []byte) (Spec2Config, error) {
	return parsedSpec2.Get(memo.KeyOf(raw), func() (Spec2Config, error) {
		// The library's parser finds the line of every value, in quadratic time. A valid 2.2 config needs none.
		var config Spec2Config
		if json.Unmarshal(raw, &config) == nil && config.Ignition.Version == Spec2 && !validate.ValidateWithoutSource(reflect.ValueOf(config)).IsFatal() {
			return config, nil
		}
		config, report, err := v2_2.Parse(raw)
		if err == nil {
			return config, nil
		}
		var found []string
		for _, entry := range report.Entries {
			// A warning may quote an unknown key, and that may be a stray part of a file.
			if entry.Kind == reports.EntryError {
				found = append(found, WithoutContents(entry.Message))
			}
		}
		return Spec2Config{}, fmt.Errorf("%w: %s", err, strings.Join(found, "; "))
	})
}

// FromSpec2 translates a spec 2 config as the operator does: the last entry of a
// name wins, and files and units come out in reverse order.
func FromSpec2(c Spec2Config) (Config, error) {
	c.Storage.Files = lastFirst(c.Storage.Files, func(f v22.File) string { return f.Path }, nil)
	c.Systemd.Units = lastFirst(c.Systemd.Units, func(u v22.Unit) string { return u.Name }, inheritDropins)
	c.Passwd.Users = lastFirst(c.Passwd.Users, func(u v22.PasswdUser) string { return u.Name }, inheritKeys)
	for i := range c.Passwd.Users {
		user := &c.Passwd.Users[i]
		user.SSHAuthorizedKeys = appendNew(nil, user.SSHAuthorizedKeys, func(k v22.SSHAuthorizedKey) string { return string(k) })
	}
	return translate(c)
}

// CheckSpec2Users returns the translator's objection to a config's users as they stand.
func CheckSpec2Users(c Spec2Config) error {
	_, err := translate(Spec2Config{Ignition: v22.Ignition{Version: Spec2}, Passwd: c.Passwd})
	return err
}

// translate takes the units apart from the rest. The library refuses a file at a unit's path, which older releases let through.
func translate(c Spec2Config) (Config, error) {
	units, unitsErr := v23tov30.Translate(v2_3.Translate(Spec2Config{Ignition: v22.Ignition{Version: Spec2}, Systemd: c.Systemd}), nil)
	c.Systemd = v22.Systemd{}
	translated, err := v23tov30.Translate(v2_3.Translate(c), nil)
	if err = cmp.Or(err, unitsErr); err != nil {
		return Config{}, fmt.Errorf("unable to convert Ignition spec v2 config to v3: %w", err)
	}
	translated.Systemd = units.Systemd
	return from30(translated), nil
}

// translatable sets aside what a spec 2 daemon accepts but spec 3 cannot say.
func translatable(c Spec2Config) Spec2Config {
	c.Networkd, c.Storage.Filesystems = v22.Networkd{}, nil
	c.Storage.Directories = lastFirst(c.Storage.Directories, func(d v22.Directory) string { return d.Path }, nil)
	c.Storage.Links = lastFirst(c.Storage.Links, func(l v22.Link) string { return l.Path }, nil)
	c.Systemd.Units = slices.Clone(c.Systemd.Units)
	for i := range c.Systemd.Units {
		if unit := &c.Systemd.Units[i]; unit.Enable {
			unit.Enable, unit.Enabled = false, new(true)
		}
	}
	return c
}

// lastFirst walks items backwards and keeps one of each name, which may inherit from the rest.
func lastFirst[T any](items []T, name func(T) string, inherit func(kept *T, shadowed T)) []T {
	var kept []T
	position := map[string]int{}
	for _, item := range slices.Backward(items) {
		if at, seen := position[name(item)]; !seen {
			position[name(item)] = len(kept)
			kept = append(kept, item)
		} else if inherit != nil {
			inherit(&kept[at], item)
		}
	}
	return kept
}

func inheritDropins(kept *v22.Unit, shadowed v22.Unit) {
	kept.Dropins = appendNew(kept.Dropins, shadowed.Dropins, func(d v22.SystemdDropin) string { return d.Name })
}

func inheritKeys(kept *v22.PasswdUser, shadowed v22.PasswdUser) {
	kept.SSHAuthorizedKeys = slices.Concat(kept.SSHAuthorizedKeys, shadowed.SSHAuthorizedKeys)
}

// appendNew returns list followed by the items whose names it lacks, without writing to list.
func appendNew[T any](list, items []T, name func(T) string) []T {
	list = slices.Clip(list)
	for _, item := range items {
		if !slices.ContainsFunc(list, func(have T) bool { return name(have) == name(item) }) {
			list = append(list, item)
		}
	}
	return list
}
