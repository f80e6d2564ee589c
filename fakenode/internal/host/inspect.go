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
	names, err := b.host.disk.List("/")
	b.host.disk.noteFault(err)
	snapshot := machine.Snapshot{
		BootID:      b.host.state.BootID,
		OSImage:     b.host.state.Booted.Image,
		Cmdline:     slices.Clone(b.host.state.Booted.Args),
		BaseCmdline: ostree.SplitArgs(b.host.spec.Image.KernelArgs...),
		Files:       make(map[string]machine.File, len(names)),
		Delivered:   slices.Clone(b.host.state.Delivered),
	}
	for _, name := range names {
		if !isReserved(name) {
			snapshot.Files[name], _ = b.host.disk.read(name)
		}
	}
	return snapshot, b.fault()
}
