package suite

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"sync/atomic"

	"github.com/KimMachineGun/automemlimit/memlimit"
	"github.com/shirou/gopsutil/v4/mem"
	"golang.org/x/sync/errgroup"
)

// Real programs mostly wait, so a core serves several cases. Each has a control plane and a set of programs in memory.
const (
	jobsPerCore = 6
	bytesPerJob = 1500 << 20
)

// DefaultJobs returns how many cases to play side by side.
func (o *Options) DefaultJobs() int {
	memory, err := mem.VirtualMemory()
	if err != nil || len(o.Components.Describe().Real) == 0 || o.Backend == Kind || o.Keep {
		return 1
	}
	// In a container, the available memory is the whole host's. GOMAXPROCS follows the CPU limit by itself.
	limit, _ := memlimit.FromCgroup() // zero where there is no limit
	return jobsThatFit(runtime.GOMAXPROCS(0), memory.Available, limit)
}

func jobsThatFit(cores int, available, limit uint64) int {
	return max(1, min(jobsPerCore*cores, int(min(available, cmp.Or(limit, available))/bytesPerJob)))
}

// Each calls play for every index below count, on at most jobs harnesses at once.
// After an error it begins no further call, and lets those under way finish.
// The first harness is the caller's, and the others have its options.
func (h *Harness) Each(ctx context.Context, jobs, count int, play func(h *Harness, i int) error) error {
	var next atomic.Int64
	work := func(h *Harness) error {
		for i := int(next.Add(1)) - 1; i < count; i = int(next.Add(1)) - 1 {
			if err := play(h, i); err != nil {
				next.Store(int64(count))
				return err
			}
		}
		return nil
	}
	var group errgroup.Group
	group.Go(func() error { return work(h) })
	quiet := h.options
	quiet.Progress = io.Discard
	for range min(jobs, count) - 1 {
		group.Go(func() error {
			other, err := Open(ctx, quiet)
			if err != nil {
				// On a busy host, fewer at a time is better than none.
				fmt.Fprintf(h.options.Progress, "Going on with one job less: %v\n", err)
				return context.Cause(ctx)
			}
			return errors.Join(work(other), other.Close())
		})
	}
	return group.Wait()
}
