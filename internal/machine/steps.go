package machine

import (
	"context"
	"errors"
	"net"
	"slices"
	"time"

	"github.com/mcosim/mcosim/internal/release"
)

// The steps of a host.
const (
	StepBoot        = "boot"
	StepServe       = "serve"
	StepIgnition    = "ignition"
	StepFirstBoot   = "first-boot"
	StepKubelet     = "kubelet"
	StepAwaitDaemon = "await-daemon"
	StepFinalize    = "finalize"
)

// The steps of a daemon, beside those that a release lists for an update.
const (
	StepStartupCheck = "startup-check"
	StepValidate     = "validate"
	StepSync         = "sync"
	StepPrepare      = "prepare"
	StepReload       = "reload"
	StepReboot       = "reboot"
	StepComplete     = "complete"
)

// StepRun is whatever a real daemon does between the steps that can be seen from outside.
const StepRun = "run"

// Steps returns the name of every step, in the order of a machine's life.
func Steps() []string {
	return []string{
		StepBoot, StepServe, StepIgnition, StepFirstBoot, StepKubelet, StepAwaitDaemon,
		StepStartupCheck, StepValidate, StepSync, StepPrepare,
		string(release.StepDrain), string(release.StepWriteFiles), string(release.StepSSHKeys), string(release.StepOSImage),
		string(release.StepKernelArgs), string(release.StepTuningFile), string(release.StepStoreConfig), string(release.StepRecordPending),
		StepReload, StepReboot, StepFinalize, StepComplete,
	}
}

// HostSteps returns the steps that a machine has whatever its daemon.
func HostSteps() []string {
	return []string{StepBoot, StepServe, StepIgnition, StepFirstBoot, StepKubelet, StepAwaitDaemon, StepFinalize}
}

// Then goes straight on to another step.
func Then(next string) StepResult { return StepResult{Next: next, Wait: WaitBusy} }

// Idle runs a step at the next event.
func Idle(next string) StepResult { return StepResult{Next: next, Wait: WaitIdle} }

// BackOff counts the attempts that have failed in a row.
type BackOff int

// Retry counts a failure, and runs a step after a delay that doubles up to a minute.
func (b *BackOff) Retry(next string) StepResult {
	delay := min(time.Second<<min(*b, 6), time.Minute)
	*b++
	return StepResult{Next: next, Wait: WaitRetry, After: delay}
}

// Unreachable reports whether no API server answered at all. That is the fault
// of the run's environment, and nothing for a machine to retry.
func Unreachable(err error) bool {
	_, lost := errors.AsType[net.Error](err)
	return lost || errors.Is(err, context.Canceled)
}

// StoresConfigLast reports whether store-config follows kernel-args. Only then can it be seen from outside a real daemon.
func StoresConfigLast(update release.NodeUpdate) bool {
	return slices.Index(update.Steps, release.StepStoreConfig) > slices.Index(update.Steps, release.StepKernelArgs)
}
