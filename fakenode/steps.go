package fakenode

import (
	"context"

	"github.com/mcosim/mcosim/sim/release"
)

const (
	stepBoot         = FirstStep
	stepServe        = "serve"
	stepIgnition     = "ignition"
	stepFirstBoot    = "first-boot"
	stepKubelet      = "kubelet"
	stepAwaitDaemon  = "await-daemon"
	stepStartupCheck = "startup-check"
	stepValidate     = "validate"
	stepSync         = "sync"
	stepPrepare      = "prepare"
	stepDrain        = string(release.StepDrain)
	stepReboot       = "reboot"
	stepReload       = "reload"
	stepComplete     = "complete"
	stepFinalize     = "finalize"
)

// step is a named piece of work, and what follows if it fails.
type step struct {
	name string
	run  func(*machine, context.Context) (StepResult, error)
	fail func(*machine, context.Context, error) StepResult
}

var steps = []step{
	{stepBoot, (*machine).boot, (*machine).halt},
	{stepServe, (*machine).fetchIgnition, (*machine).tryAgain},
	{stepIgnition, (*machine).runIgnition, (*machine).halt},
	{stepFirstBoot, (*machine).firstBoot, (*machine).halt},
	{stepKubelet, (*machine).startKubelet, (*machine).tryAgain},
	{stepAwaitDaemon, (*machine).awaitDaemon, (*machine).tryAgain},
	{stepStartupCheck, (*machine).checkStartup, (*machine).degrade},
	{stepValidate, (*machine).validateAtStartup, (*machine).degrade},
	{stepSync, (*machine).sync, (*machine).degrade},
	{stepPrepare, (*machine).prepareUpdate, (*machine).abandonUpdate},
	{stepDrain, (*machine).drain, (*machine).abandonUpdate},
	updateStep(release.StepWriteFiles, (*machine).writeFiles),
	updateStep(release.StepSSHKeys, (*machine).writeSSHKeys),
	updateStep(release.StepOSImage, (*machine).stageOSImage),
	updateStep(release.StepKernelArgs, (*machine).stageKernelArgs),
	updateStep(release.StepTuningFile, (*machine).stageTuning),
	updateStep(release.StepStoreConfig, (*machine).storeConfig),
	updateStep(release.StepRecordPending, (*machine).recordPending),
	{stepReload, (*machine).reload, (*machine).abandonUpdate},
	{stepReboot, (*machine).reboot, (*machine).abandonUpdate},
	{stepFinalize, (*machine).finalize, (*machine).loseStaged},
	{stepComplete, (*machine).complete, (*machine).degrade},
}

// Steps returns the name of every step.
func Steps() []string {
	names := make([]string, len(steps))
	for i, s := range steps {
		names[i] = s.name
	}
	return names
}

// then goes straight on to another step.
func then(next string) StepResult { return StepResult{Next: next, Wait: WaitBusy} }
