package host

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/mcosim/mcosim/internal/machine"
)

const (
	shutdownTime = 15 * time.Second
	restartTime  = 45 * time.Second
)

func (b *Boot) boot(context.Context) (machine.StepResult, error) {
	h := b.host
	h.state.Boots++
	h.bootedAt = time.Now()
	id := sha256.Sum256(fmt.Appendf(nil, "%d/%s/%d", h.spec.Seed, h.spec.Name, h.state.Boots))
	h.state.BootID = fmt.Sprintf("%x-%x-%x-%x-%x", id[:4], id[4:6], id[6:8], id[8:10], id[10:16])
	h.rand = rand.New(rand.NewPCG(binary.BigEndian.Uint64(id[16:]), binary.BigEndian.Uint64(id[24:])))
	h.startServices()
	h.saveState()
	h.Logf("Boot %s: %s %v", h.state.BootID, h.state.Booted.Image, h.state.Booted.Args)

	volatile, err := h.disk.List("/run")
	h.disk.noteFault(err)
	for _, name := range volatile {
		h.RemoveFile(name)
	}
	switch {
	case !h.state.Ignited:
		return machine.Then(machine.StepServe), h.unpackImage()
	case h.state.FirstBootPending:
		return machine.Then(machine.StepFirstBoot), nil
	}
	return machine.Then(machine.StepKubelet), nil
}

func (h *Host) unpackImage() error {
	for _, name := range slices.Sorted(maps.Keys(h.spec.Image.Files)) {
		// The image may write where no program can.
		if err := h.disk.Write(name, machine.Text([]byte(h.spec.Image.Files[name]))); err != nil {
			h.disk.noteFault(err)
			return err
		}
	}
	return nil
}

// finalize is the last act of a clean shutdown, and the only one that makes a
// staged deployment last.
func (b *Boot) finalize(context.Context) (machine.StepResult, error) {
	b.stopProcess()
	if h := b.host; h.staged != nil {
		h.state.Booted = h.staged.Finalized()
		h.saveState()
		h.Logf("Finalized the staged deployment")
	}
	return machine.StepResult{Next: machine.StepBoot, Wait: machine.WaitReboot, After: restartTime}, nil
}

func (b *Boot) loseStaged(err error) machine.StepResult {
	b.stopProcess()
	b.host.state.FinalizeErrors = map[uint64]string{b.host.state.Boots: err.Error()}
	b.host.saveState()
	b.host.LogErrorf("ostree-finalize-staged.service failed: %v", err)
	return machine.StepResult{Next: machine.StepBoot, Wait: machine.WaitReboot, After: restartTime}
}
