package host

import (
	"fmt"
	"io/fs"

	"github.com/mcosim/mcosim/internal/machine"
)

// Units returns systemd's files: units, drop-ins, links and presets.
func (h *Host) Units() machine.Units {
	return h.disk.readAll(machine.UnitDir, machine.OSUnitDir, machine.PresetDir, machine.OSPresetDir)
}

// EnableUnits is systemctl enable. It makes no link if it refuses any unit.
func (h *Host) EnableUnits(names ...string) error {
	units := h.Units()
	for _, name := range names {
		switch units.State(name) {
		case machine.UnitAbsent:
			return fmt.Errorf("Failed to enable unit: Unit file %s does not exist", name) //nolint:staticcheck // systemd's words
		case machine.UnitMasked:
			return fmt.Errorf("Failed to enable unit: Unit file %s is masked", units.Path(name)) //nolint:staticcheck // systemd's words
		default:
		}
	}
	return h.link(units, names)
}

func (h *Host) link(units machine.Units, names []string) error {
	for _, name := range names {
		for _, link := range units.InstallLinks(name) {
			if err := h.WriteFile(link, machine.File{Contents: []byte(units.Path(name)), Mode: fs.ModeSymlink}); err != nil {
				return err
			}
		}
	}
	return nil
}

// DisableUnits is systemctl disable.
func (h *Host) DisableUnits(names ...string) error {
	units := h.Units()
	for _, name := range names {
		if units.State(name) == machine.UnitAbsent {
			return fmt.Errorf("Failed to disable unit: Unit file %s does not exist", name) //nolint:staticcheck // systemd's words
		}
		for _, link := range units.Links(name) {
			h.RemoveFile(link)
		}
	}
	return nil
}

// PresetUnits is systemctl preset.
func (h *Host) PresetUnits(names ...string) error {
	units := h.Units()
	for _, name := range names {
		apply := h.DisableUnits
		if units.PresetEnables(name) {
			apply = h.EnableUnits
		}
		if err := apply(name); err != nil {
			return err
		}
	}
	return nil
}

// presetAll is what systemd does at a machine's first boot. It passes over a unit that it cannot enable.
func (h *Host) presetAll(served *machine.Layout) error {
	units := h.Units()
	names := units.Names()
	for _, unit := range served.Units {
		names = append(names, unit.Name) // an instance has no file of its own
	}
	var enabled []string
	for _, name := range names {
		if units.PresetEnables(name) {
			enabled = append(enabled, name)
		}
	}
	return h.link(units, enabled)
}
