package nodes

import (
	"context"
	"errors"
	"os"
	"strings"

	"github.com/mcosim/mcosim/fakenode"
	"github.com/mcosim/mcosim/internal/loopback"
	"github.com/mcosim/mcosim/internal/machine"
)

// InMemory returns the Process runtime with disks in memory. It needs no owner.
func InMemory() Runtime { return processRuntime{} }

// processRuntime keeps disks under dir or, if that is empty, in memory.
type processRuntime struct{ dir string }

func (processRuntime) Name() string { return Process }
func (processRuntime) Remote() bool { return false }
func (processRuntime) Close() error { return nil }

func (r processRuntime) Create(_ context.Context, spec machine.Spec, wiring Wiring) (Machine, error) {
	m := &processMachine{spec: spec, host: fakenode.Hardware{HTTP: wiring.HTTP, Connect: wiring.Connect}}
	if m.host.HTTP == nil {
		m.host.HTTP = loopback.Transport()
	}
	if m.host.Connect == nil {
		m.host.Connect = loopback.Connect
	}
	var err error
	if r.dir == "" {
		m.host.Disk = fakenode.MemoryDisk()
	} else if m.dir, err = os.MkdirTemp(r.dir, plainName(spec.Name)+"-"); err == nil {
		m.host.Disk, err = fakenode.OpenDisk(m.dir)
	}
	if err != nil {
		return nil, err
	}
	m.Control = fakenode.PowerOn(spec, m.host)
	return m, nil
}

// plainName makes a node's name fit for that of a folder or a container.
func plainName(name string) string {
	const longest = 63
	return strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' || '0' <= r && r <= '9' {
			return r
		}
		return '-'
	}, name[:min(len(name), longest)])
}

type processMachine struct {
	machine.Control
	spec machine.Spec
	host fakenode.Hardware
	dir  string
}

func (m *processMachine) PowerCycle(context.Context) error {
	m.Control = fakenode.PowerOn(m.spec, m.host)
	return nil
}

func (m *processMachine) Location() string {
	if m.dir == "" {
		return "in memory"
	}
	return m.dir
}

func (m *processMachine) Close() error {
	return errors.Join(m.host.Disk.Close(), os.RemoveAll(m.dir))
}
