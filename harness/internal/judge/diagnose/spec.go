package diagnose

import (
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"

	"github.com/mcosim/mcosim/internal/exit"
)

// The lists of an Ignition config whose entries are compared one by one.
const (
	files = "storage.files"
	units = "systemd.units"
	users = "passwd.users"
)

// A spec is a MachineConfig's spec with its Ignition config as plain JSON. The
// name is a hash of that JSON, so Ignition's types, which convert, default and
// validate, would hide some of the causes.
type spec struct {
	mcfgv1.MachineConfigSpec
	config object
	lists  map[string]list
}

// A list is the entries of one section by key. Spec 2 allows a key to recur.
type list struct {
	// keys has each key once, and written as often as it occurs.
	keys, written []string
	entries       map[string][]object
	// withheld says that a collector removed the whole list.
	withheld bool
}

func parseSpec(config *mcfgv1.MachineConfig) (*spec, error) {
	s := &spec{MachineConfigSpec: config.Spec}
	if raw := config.Spec.Config.Raw; len(raw) > 0 {
		if err := json.Unmarshal(raw, &s.config); err != nil {
			return nil, exit.BadInput.Errorf("MachineConfig %s: spec.config is not an Ignition config: %w", config.Name, err)
		}
	}
	s.lists = map[string]list{
		files: newList(lookup(s.config, files), "path"),
		units: newList(lookup(s.config, units), "name"),
		users: newList(lookup(s.config, users), "name"),
	}
	for _, path := range s.lists[files].keys {
		if _, isText := s.lists[files].last(path)["mode"].(string); isText {
			return nil, exit.BadInput.Errorf("MachineConfig %s: the mode of %s is text; want a number", config.Name, path)
		}
	}
	// Insights sets these two to null, which no renderer does.
	for _, section := range []string{files, users} {
		if lookup(s.config, section) == nil && strings.HasPrefix(config.Name, "rendered-") {
			s.lists[section] = list{withheld: true}
		}
	}
	return s, nil
}

// lookup returns the value at a dotted path, or absent.
func lookup(value any, path string) any {
	for key := range strings.SplitSeq(path, ".") {
		parent, _ := value.(object)
		value = member(parent, key)
	}
	return value
}

func lookupText(value any, path string) string {
	text, _ := lookup(value, path).(string)
	return text
}

// without returns a copy of o that lacks the values at the dotted paths.
func without(o object, paths ...string) object {
	o = maps.Clone(o)
	for _, path := range paths {
		key, rest, nested := strings.Cut(path, ".")
		if child, ok := o[key].(object); ok && nested {
			o[key] = without(child, rest)
		} else if !nested {
			delete(o, key)
		}
	}
	return o
}

func newList(value any, keyName string) list {
	l := list{entries: map[string][]object{}}
	items, _ := value.([]any)
	for _, item := range items {
		entry, _ := item.(object)
		key := lookupText(entry, keyName)
		if l.entries[key] == nil {
			l.keys = append(l.keys, key)
		}
		l.written = append(l.written, key)
		l.entries[key] = append(l.entries[key], entry)
	}
	return l
}

// last returns the entry that wins on a disk, or nil.
func (l list) last(key string) object {
	if entries := l.entries[key]; len(entries) > 0 {
		return entries[len(entries)-1]
	}
	return nil
}

// unitedKeys returns the keys of both lists, sorted.
func unitedKeys(a, b list) []string {
	keys := slices.Concat(a.keys, b.keys)
	slices.Sort(keys)
	return slices.Compact(keys)
}

// redactedLength reports whether the contents of a file, unit or drop-in were
// removed, and how long they were if the tool said so.
func redactedLength(entry object) (length string, redacted bool) {
	if lookup(entry, "contents._REDACTED") != (absent{}) {
		return spell(lookup(entry, "contents.length")), true
	}
	text := lookupText(entry, "contents.source") + lookupText(entry, "contents")
	return "", len(text) < 64 && placeholder.MatchString(text)
}

// placeholder matches what oc adm inspect, or a person, leaves for a value.
var placeholder = regexp.MustCompile(`(?i)^(data:[^,]*,)?(\W*redacted\W*|\d+( |%20)bytes( |%20)long)$`)

// Redacted lists the parts of config that a collector or a sanitiser removed.
func Redacted(config *mcfgv1.MachineConfig) ([]string, error) {
	s, err := parseSpec(config)
	if err != nil {
		return nil, err
	}
	return s.redacted(), nil
}

func (s *spec) redacted() []string {
	var parts []string
	for _, section := range []string{files, units, users} {
		l, count := s.lists[section], 0
		for _, key := range l.keys {
			dropins := newList(l.last(key)["dropins"], "name")
			if isRedacted(l.last(key)) || slices.ContainsFunc(dropins.keys, func(name string) bool { return isRedacted(dropins.last(name)) }) {
				count++
			}
		}
		if l.withheld {
			parts = append(parts, section)
		} else if count > 0 {
			parts = append(parts, fmt.Sprintf("the contents of %d of %d %s", count, len(l.keys), section))
		}
	}
	return parts
}

func isRedacted(entry object) bool {
	_, redacted := redactedLength(entry)
	return redacted
}
