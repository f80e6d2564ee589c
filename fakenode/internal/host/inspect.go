package host

import (
	"context"
	"slices"

	"github.com/mcosim/mcosim/internal/machine"
	"github.com/mcosim/mcosim/internal/ostree"
)

// Inspect implements machine.Control.
func (b *Boot) Inspect(context.Context) (machine.Snapshot, error) {
	b.host.Lock()
	defer b.host.Unlock()
	if err := b.host.loadState(); err != nil {
		return machine.Snapshot{}, err
	}
	snapshot := machine.Snapshot{
		BootID:      b.host.state.BootID,
		OSImage:     b.host.state.Booted.Image,
		Cmdline:     slices.Clone(b.host.state.Booted.Args),
		BaseCmdline: ostree.SplitArgs(b.host.spec.Image.KernelArgs...),
		Files:       b.host.disk.readAll("/"),
		Packages:    b.host.state.Booted.Packages,
		Synced:      b.host.synced,
		Services:    b.host.services(),
		Delivered:   slices.Clone(b.host.state.Delivered),
	}
	return snapshot, b.fault()
}
