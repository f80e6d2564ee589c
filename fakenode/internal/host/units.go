package host

import (
	"path"
	"slices"

	"github.com/mcosim/mcosim/internal/machine"
)

// Units returns the names of the unit files in /etc. No unit is ever run.
func (h *Host) Units() (names []string) {
	paths, err := h.disk.List(machine.UnitDir)
	h.disk.noteFault(err)
	for _, file := range paths {
		if path.Dir(file) == machine.UnitDir {
			names = append(names, path.Base(file))
		}
	}
	return names
}

// Enabled reports whether a unit is enabled.
func (h *Host) Enabled(unit string) bool { return slices.Contains(h.state.Enabled, unit) }

// Enable enables or disables a unit.
func (h *Host) Enable(unit string, enabled bool) {
	h.state.Enabled = slices.DeleteFunc(h.state.Enabled, func(name string) bool { return name == unit })
	if enabled {
		h.state.Enabled = append(h.state.Enabled, unit)
	}
	h.saveState()
}

// FinishFirstBoot keeps the first-boot unit from running again.
func (h *Host) FinishFirstBoot() {
	if h.state.FirstBootPending {
		h.state.FirstBootPending = false
		h.saveState()
	}
}
