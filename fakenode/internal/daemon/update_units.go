package daemon

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/coreos/ignition/v2/config/v3_5/types"

	"github.com/mcosim/mcosim/internal/machine"
	"github.com/mcosim/mcosim/internal/release"
)

// enableUnits enables and disables the written units. A unit that says neither, or has left the config, gets its preset.
func (d *Daemon) enableUnits(before, after *machine.Layout, allUnits bool) error {
	var enable, disable, preset []string
	onDisk := d.host.Units()
	for _, unit := range after.Units {
		unchanged := func(old types.Unit) bool { return reflect.DeepEqual(old, unit) }
		switch {
		case onDisk.Path(unit.Name) == "", !allUnits && slices.ContainsFunc(before.Units, unchanged):
		case unit.Enabled == nil:
			preset = append(preset, unit.Name)
		case *unit.Enabled:
			enable = append(enable, unit.Name)
		default:
			disable = append(disable, unit.Name)
		}
	}
	for _, old := range before.Units {
		if !slices.ContainsFunc(after.Units, func(unit types.Unit) bool { return unit.Name == old.Name }) {
			preset = append(preset, old.Name)
		}
	}
	for _, name := range preset {
		_ = d.host.PresetUnits(name) // the real daemon goes on too
	}
	if err := d.host.EnableUnits(enable...); err != nil {
		return fmt.Errorf("error enabling units: %w", err)
	}
	if err := d.host.DisableUnits(disable...); err != nil {
		return fmt.Errorf("error disabling unit: %w", err)
	}
	return nil
}

// tellServices does what the changed files call for in place of a reboot, and says what that was.
func (d *Daemon) tellServices(u *update) (string, error) {
	const applied = "Desired config %s has been applied, skipping reboot"
	switch {
	case slices.Contains(u.actions, release.ActionRestartCrio):
		d.host.UpdateCATrust()
		return fmt.Sprintf("crio restarted successfully! "+applied, u.to.Name), d.host.ControlService("restart", machine.CrioUnit)
	case slices.Contains(u.actions, release.ActionReloadCrio), slices.Contains(u.actions, release.ActionDrainAndReloadCrio):
		return fmt.Sprintf("crio config reloaded successfully! "+applied, u.to.Name), d.host.ControlService("reload", machine.CrioUnit)
	}
	return fmt.Sprintf("Node has Desired Config %s, skipping reboot", u.to.Name), nil
}
