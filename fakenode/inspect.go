package fakenode

import (
	"context"
	"slices"

	"github.com/mcosim/mcosim/fakenode/internal/kargs"
)

func (m *machine) Inspect(context.Context) (Snapshot, error) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if err := m.loadRecord(); err != nil {
		return Snapshot{}, err
	}
	names, err := m.disk.List("/")
	m.disk.keep(err)
	snapshot := Snapshot{
		BootID:      m.record.BootID,
		OSImage:     m.record.Booted.Image,
		Cmdline:     slices.Clone(m.record.Booted.Args),
		BaseCmdline: kargs.Split(m.spec.Image.KernelArgs...),
		Files:       make(map[string]File, len(names)),
		Delivered:   slices.Clone(m.record.Delivered),
	}
	for _, name := range names {
		if !isReserved(name) {
			snapshot.Files[name], _ = m.disk.read(name)
		}
	}
	return snapshot, m.hostFault()
}
