package machine

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	"k8s.io/utils/ptr"

	"github.com/mcosim/mcosim/internal/ostree"
)

// auditUnits checks what the config enables, disables and unmasks. A mask is a file, and is checked as such.
func (s Snapshot) auditUnits(wanted *Layout) (found []Disagreement) {
	for _, unit := range wanted.Units {
		if unit.Enabled == nil && unit.Mask == nil || ptr.Deref(unit.Mask, false) {
			continue
		}
		state, enable, disable := Units(s.Files).State(unit.Name), ptr.Deref(unit.Enabled, false), !ptr.Deref(unit.Enabled, true)
		if state == UnitMasked && (enable || unit.Mask != nil) || state == UnitDisabled && enable || state == UnitEnabled && disable {
			found = append(found, Disagreement{PartUnit, OtherState, UnitDir + "/" + unit.Name, fmt.Sprintf("unit %s is %s", unit.Name, state)})
		}
	}
	return found
}

// auditServices finds the services that have not read a file of the config since it was written.
func (s Snapshot) auditServices(wanted *Layout) (found []Disagreement) {
	for _, unit := range slices.Sorted(maps.Keys(s.Services)) {
		for _, path := range s.Services[unit].Unread {
			if _, managed := wanted.At(path); managed {
				found = append(found, Disagreement{PartFile, Unread, path, fmt.Sprintf("file %s %s by %s", path, Unread, unit)})
			}
		}
		if s.Services[unit].Stopped {
			found = append(found, Disagreement{PartUnit, OtherState, UnitDir + "/" + unit, fmt.Sprintf("unit %s is stopped", unit)})
		}
	}
	return found
}

func (s Snapshot) auditPassword(wanted *Layout) []Disagreement {
	if _, managed := wanted.At(ShadowPath); managed || s.PasswordHash() == wanted.PasswordHash {
		return nil
	}
	return []Disagreement{{PartPassword, OtherContents, ShadowPath, "the password of core is not the config's"}}
}

func (s Snapshot) auditKernel(spec mcfgv1.MachineConfigSpec) (found []Disagreement) {
	for _, name := range slices.Sorted(maps.Keys(ostree.KernelPackages)) {
		switch installed, wanted := s.Packages.Has(ostree.KernelPackages[name][0]), name == cmp.Or(spec.KernelType, ostree.DefaultKernel); {
		case wanted && !installed:
			found = append(found, disagreement(PartKernel, name, Missing))
		case installed && !wanted:
			found = append(found, disagreement(PartKernel, name, Extra))
		}
	}
	return found
}

// auditExtensions leaves the choice of packages to the build, which may add to an
// extension or bring a new extension. So it asks only for a sign of each.
func (s Snapshot) auditExtensions(extensions []string) (found []Disagreement) {
	known := ostree.PackagesFor(slices.Collect(maps.Keys(ostree.ExtensionPackages)), "").Layered
	explained := ostree.PackagesFor(extensions, "").Layered
	others := slices.DeleteFunc(slices.Clone(s.Packages.Layered), func(name string) bool {
		return slices.Contains(explained, name) || strings.HasPrefix(name, "kernel-") && !slices.Contains(known, name)
	})
	allKnown := true
	for _, name := range slices.Compact(slices.Sorted(slices.Values(extensions))) {
		packages, isKnown := ostree.ExtensionPackages[name]
		if !isKnown {
			allKnown, packages = false, slices.Concat(others, []string{name})
		}
		if !slices.ContainsFunc(packages, s.Packages.Has) {
			found = append(found, disagreement(PartExtension, name, Missing))
		}
	}
	for _, name := range others {
		if len(extensions) == 0 || allKnown && slices.Contains(known, name) {
			found = append(found, Disagreement{PartExtension, Extra, name, fmt.Sprintf("package %s %s", name, Extra)})
		}
	}
	return found
}
