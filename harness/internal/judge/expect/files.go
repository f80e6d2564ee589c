package expect

import (
	"cmp"

	"k8s.io/utils/ptr"

	"slices"
	"strings"

	"github.com/mcosim/mcosim/harness/internal/record"
	"github.com/mcosim/mcosim/harness/internal/scenario"
	"github.com/mcosim/mcosim/internal/machine"
	"github.com/mcosim/mcosim/internal/mask"
)

func (m *moment) checkFile(disk machine.Snapshot, check *scenario.FileCheck) verdict {
	file, exists := disk.File(check.Path)
	switch {
	case exists:
	case isFolder(disk, check.Path):
		return moot("%s is a folder", check.Path)
	case !check.Absent && !m.knowsFile(check.Path):
		return moot("%s does not exist on any machine or in any config", check.Path)
	default:
		return holdsIf(check.Absent, "%s does not exist", check.Path)
	}
	if check.Mode != nil && int(file.Mode) != *check.Mode {
		return holdsIf(false, "%s has mode %#o", check.Path, file.Mode)
	}
	if check.Owner != "" && file.Owner.String() != check.Owner {
		return holdsIf(false, "%s has owner %s", check.Path, file.Owner)
	}
	text := string(file.Contents)
	holds := !check.Absent && check.Matches.Match(text) && (check.Lacks == "" || !check.Lacks.Match(text))
	// Masking comes first: half a secret is not recognised as one.
	return holdsIf(holds, "%s holds %.300q", check.Path, mask.FileWithMode(check.Path, file.Mode, text))
}

func (m *moment) checkUnit(disk machine.Snapshot, check *scenario.UnitCheck) verdict {
	state, service := machine.Units(disk.Files).State(check.Name), disk.Services[check.Name]
	word := cmp.Or(map[machine.UnitState]string{machine.UnitAbsent: "absent", machine.UnitStatic: "disabled"}[state], string(state))
	holds := (word == check.State || check.State == "" && state != machine.UnitAbsent) &&
		ptr.Deref(check.Reloads, service.Reloads) == service.Reloads && ptr.Deref(check.Restarts, service.Restarts) == service.Restarts
	if state == machine.UnitAbsent && check.State != "absent" && !m.knowsFile(machine.UnitDir+"/"+check.Name) {
		return moot("%s does not exist on any machine or in any config", check.Name)
	}
	return holdsIf(holds, "%s is %s, with %d reloads and %d restarts", check.Name, word, service.Reloads, service.Restarts)
}

func isFolder(disk machine.Snapshot, path string) bool {
	for name := range disk.Files {
		if strings.HasPrefix(name, path+"/") {
			return true
		}
	}
	return false
}

// knowsFile reports whether a path is that of a file anywhere in the run.
func (m *moment) knowsFile(path string) bool {
	for _, config := range m.configs {
		if files, err := machine.LayoutOf(config.Spec.Config.Raw); err == nil {
			if _, listed := files.At(path); listed {
				return true
			}
		}
	}
	has := func(host record.Machine) bool {
		_, exists := host.File(path)
		return exists
	}
	return slices.ContainsFunc(m.record.Final.Machines, has) ||
		slices.ContainsFunc(m.record.Checkpoints, func(state record.State) bool { return slices.ContainsFunc(state.Machines, has) })
}
