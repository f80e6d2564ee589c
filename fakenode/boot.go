package fakenode

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/mcosim/mcosim/fakenode/internal/ostree"
)

const (
	shutdownTime = 15 * time.Second
	restartTime  = 45 * time.Second
)

func (m *machine) boot(context.Context) (StepResult, error) {
	m.record.Boots++
	id := sha256.Sum256(fmt.Appendf(nil, "%d/%s/%d", m.spec.Seed, m.spec.Name, m.record.Boots))
	m.record.BootID = fmt.Sprintf("%x-%x-%x-%x-%x", id[:4], id[4:6], id[6:8], id[8:10], id[10:16])
	m.rng = rand.New(rand.NewPCG(binary.BigEndian.Uint64(id[16:]), binary.BigEndian.Uint64(id[24:])))
	m.saveRecord()
	m.logf("Boot %s: %s %v", m.record.BootID, m.record.Booted.Image, m.record.Booted.Args)

	volatile, err := m.disk.List("/run")
	m.disk.keep(err)
	for _, name := range volatile {
		m.disk.remove(name)
	}
	switch {
	case !m.record.Ignited:
		return then(stepServe), m.unpackImage()
	case m.record.FirstBootOwed:
		return then(stepFirstBoot), nil
	}
	return then(stepKubelet), nil
}

func (m *machine) unpackImage() error {
	for _, name := range slices.Sorted(maps.Keys(m.spec.Image.Files)) {
		if err := m.disk.writeText(name, []byte(m.spec.Image.Files[name])); err != nil {
			return err
		}
	}
	return nil
}

// nextDeployment returns the deployment that a clean reboot would boot.
func (m *machine) nextDeployment() ostree.Deployment {
	if m.staged != nil {
		return *m.staged
	}
	return m.record.Booted
}

func (m *machine) shutDown() StepResult {
	m.shuttingDown = true
	return StepResult{Next: stepFinalize, Wait: WaitBusy, After: shutdownTime}
}

// finalize is the last act of a clean shutdown, and the only one that makes a
// staged deployment last.
func (m *machine) finalize(context.Context) (StepResult, error) {
	if m.staged != nil {
		m.record.Booted = m.staged.Finalized()
		m.saveRecord()
		m.logf("Finalized the staged deployment")
	}
	return StepResult{Next: FirstStep, Wait: WaitReboot, After: restartTime}, nil
}

func (m *machine) loseStaged(_ context.Context, err error) StepResult {
	m.logf("ostree-finalize-staged.service failed: %v", err)
	return StepResult{Next: FirstStep, Wait: WaitReboot, After: restartTime}
}
