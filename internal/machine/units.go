package machine

import (
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
)

// Where systemd finds units and presets. A file in /etc hides the OS's file of the same name.
const (
	UnitDir     = "/etc/systemd/system"
	OSUnitDir   = "/usr/lib/systemd/system"
	PresetDir   = UnitDir + "-preset"
	OSPresetDir = OSUnitDir + "-preset"
)

// UnitState is what systemctl is-enabled says.
type UnitState string

// The states of a unit. A static unit has no [Install] section to be enabled by.
const (
	UnitEnabled  UnitState = "enabled"
	UnitDisabled UnitState = "disabled"
	UnitStatic   UnitState = "static"
	UnitMasked   UnitState = "masked"
	UnitAbsent   UnitState = "not-found"
)

// Units reads a disk's files, by path, as systemd does.
type Units map[string]File

// Names returns the names of all unit files, sorted.
func (u Units) Names() (names []string) {
	for name := range u {
		if dir := path.Dir(name); dir == UnitDir || dir == OSUnitDir {
			names = append(names, path.Base(name))
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

// Path returns the file that defines a unit, or "". An instance falls back on its template.
func (u Units) Path(unit string) string {
	names := []string{unit}
	if prefix, _, isInstance := strings.Cut(unit, "@"); isInstance {
		names = append(names, prefix+"@"+path.Ext(unit))
	}
	for _, name := range names {
		for _, dir := range []string{UnitDir, OSUnitDir} {
			if _, exists := u[dir+"/"+name]; exists {
				return dir + "/" + name
			}
		}
	}
	return ""
}

// State returns the state of a unit.
func (u Units) State(unit string) UnitState {
	switch file, exists := u[u.Path(unit)]; {
	case !exists:
		return UnitAbsent
	case len(file.Contents) == 0, file.Mode == fs.ModeSymlink && string(file.Contents) == "/dev/null":
		return UnitMasked
	case len(u.Links(unit)) > 0:
		return UnitEnabled
	case len(u.InstallLinks(unit)) == 0:
		return UnitStatic
	}
	return UnitDisabled
}

// Links returns the links that enable a unit now.
func (u Units) Links(unit string) (links []string) {
	for name, file := range u {
		if file.Mode != fs.ModeSymlink || !strings.HasPrefix(name, UnitDir+"/") {
			continue
		}
		isAlias := path.Dir(name) == UnitDir
		if isAlias && path.Base(name) != unit && path.Base(string(file.Contents)) == unit || !isAlias && path.Base(name) == unit {
			links = append(links, name)
		}
	}
	return links
}

// InstallLinks returns the links that the [Install] sections of a unit and its drop-ins ask for.
func (u Units) InstallLinks(unit string) (links []string) {
	if strings.Contains(unit, "@.") {
		return nil // a template is enabled by its instances
	}
	text := string(u[u.Path(unit)].Contents)
	for _, dropin := range u.within(UnitDir+"/"+unit+".d", OSUnitDir+"/"+unit+".d") {
		text += "\n" + string(dropin.Contents)
	}
	section := ""
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); strings.HasPrefix(line, "[") {
			section = line
		}
		key, values, _ := strings.Cut(line, "=")
		suffix, makesLinks := map[string]string{"WantedBy": ".wants/" + unit, "RequiredBy": ".requires/" + unit, "Alias": ""}[strings.TrimSpace(key)]
		if makesLinks && section == "[Install]" {
			for value := range strings.FieldsSeq(values) {
				links = append(links, path.Join(UnitDir, value+suffix))
			}
		}
	}
	return links
}

// PresetEnables reports whether the first preset that matches a unit enables it. OpenShift's default is to disable.
func (u Units) PresetEnables(unit string) bool {
	for _, preset := range u.within(PresetDir, OSPresetDir) {
		for line := range strings.Lines(string(preset.Contents)) {
			verb, pattern, _ := strings.Cut(strings.TrimSpace(line), " ")
			if matches, _ := path.Match(pattern, unit); matches && (verb == "enable" || verb == "disable") {
				return verb == "enable"
			}
		}
	}
	return false
}

// within returns the files of a folder in /etc and of its twin in the OS, ordered by name.
func (u Units) within(etc, os string) (files []File) {
	byName := map[string]File{}
	for name, file := range u {
		dir, base := path.Split(name)
		if _, seen := byName[base]; dir == etc+"/" || dir == os+"/" && !seen {
			byName[base] = file
		}
	}
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		files = append(files, byName[name])
	}
	return files
}
