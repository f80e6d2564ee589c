// Package daemon is the model of the machine config daemon and of first boot, as
// lists of named steps. It sees only its Host and the API.
package daemon

import (
	"context"
	"fmt"
	"math/rand/v2"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/mcosim/mcosim/internal/machine"
	"github.com/mcosim/mcosim/internal/ostree"
	"github.com/mcosim/mcosim/internal/release"
)

// Host is all that a daemon can do to its machine.
type Host interface {
	Name() string
	Now() time.Time
	Rand() *rand.Rand
	BootID() string
	BootImage() *release.BootImage
	FIPS() bool
	// Logf and LogErrorf write to the journal.
	Logf(format string, args ...any)
	LogErrorf(format string, args ...any)

	ReadFile(path string) (file machine.File, exists bool)
	WriteFile(path string, file machine.File) error
	RemoveFile(path string)
	// TakeEdited returns the paths that others have written since the last call.
	TakeEdited() []string
	// Delivered lists the files that come from the ControllerConfig, and Deliver adds one.
	Delivered() []string
	Deliver(path string)
	// NoteSynced records the version of the ControllerConfig whose files have all been delivered.
	NoteSynced(version string)

	// Units returns systemd's files. The next four are systemctl.
	Units() machine.Units
	EnableUnits(names ...string) error
	DisableUnits(names ...string) error
	PresetUnits(names ...string) error
	ControlService(verb, unit string) error
	UpdateCATrust()
	SetPassword(user, hash string) error

	// Booted, Staged and Next are deployments; Next is what a clean reboot would boot.
	Booted() ostree.Deployment
	Staged() *ostree.Deployment
	Next() ostree.Deployment
	// Stage replaces the staged deployment, or with nil drops it.
	Stage(deployment *ostree.Deployment)
	// Rebase is rpm-ostree rebase: it stages an image, which holds os.
	Rebase(image string, os release.OS) error
	// ChangePackages is rpm-ostree update and override.
	ChangePackages(change ostree.PackageChange) error
	// Kargs is rpm-ostree kargs: it stages a change, and returns the next boot's arguments.
	Kargs(change ostree.ArgsChange) ([]string, error)

	// FinishFirstBoot keeps the first-boot unit from running again.
	FinishFirstBoot()
	// Reboot begins a clean shutdown, which ends the process once it is idle.
	Reboot()
	// Fault is a failure of the computer that runs the simulation, such as a full disk.
	Fault() error
}

// Daemon is one process: all its memory is lost when it ends.
type Daemon struct {
	host    Host
	release *release.Daemon
	// api and node are nil during first boot.
	api  client.Client
	node *corev1.Node

	// checked says that the process is past its start-up check, so a retry begins at sync.
	checked bool
	// configs is what the running start-up check or update has found.
	configs configs
	update  *update
	// delivered lists the certificates written since the last sync, which the drift monitor sees too.
	delivered []string
	failures  machine.BackOff
	rebooting bool

	// The rest belongs to the running step.
	step       string
	progressed bool
	lastWrite  string
	// exit is the error with which the process ends.
	exit error
}

// FirstBoot starts the program that runs between Ignition and the kubelet. Its
// first step is machine.StepFirstBoot.
func FirstBoot(host Host, build *release.Daemon) *Daemon { return &Daemon{host: host, release: build} }

// Start starts the daemon. Its first step is machine.StepStartupCheck.
func Start(host Host, build *release.Daemon, api client.Client) *Daemon {
	return &Daemon{host: host, release: build, api: api}
}

// step is a piece of work, and what follows if it fails.
type step struct {
	run  func(*Daemon, context.Context) (machine.StepResult, error)
	fail func(*Daemon, context.Context, error) machine.StepResult
}

// offlineSteps need no API, so first boot has them too.
var offlineSteps = map[string]step{
	machine.StepFirstBoot:             {(*Daemon).firstBoot, (*Daemon).giveUp},
	string(release.StepWriteFiles):    updateStep((*Daemon).writeFiles),
	string(release.StepSSHKeys):       updateStep((*Daemon).writeSSHKeys),
	string(release.StepOSImage):       updateStep((*Daemon).stageOSImage),
	string(release.StepKernelArgs):    updateStep((*Daemon).stageKernelArgs),
	string(release.StepTuningFile):    updateStep((*Daemon).stageTuning),
	string(release.StepStoreConfig):   updateStep((*Daemon).storeConfig),
	string(release.StepRecordPending): updateStep((*Daemon).recordPending),
	machine.StepReboot:                {(*Daemon).reboot, (*Daemon).abandonUpdate},
}

var onlineSteps = map[string]step{
	machine.StepStartupCheck:  {(*Daemon).checkStartup, (*Daemon).degrade},
	machine.StepValidate:      {(*Daemon).validateAtStartup, (*Daemon).degrade},
	machine.StepSync:          {(*Daemon).sync, (*Daemon).degrade},
	machine.StepPrepare:       {(*Daemon).prepareUpdate, (*Daemon).abandonUpdate},
	string(release.StepDrain): {(*Daemon).drain, (*Daemon).abandonUpdate},
	machine.StepReload:        {(*Daemon).reload, (*Daemon).abandonUpdate},
	machine.StepComplete:      {(*Daemon).complete, (*Daemon).degrade},
}

// Step runs the named step or, given an injected error, fails it. An error ends the process.
func (d *Daemon) Step(ctx context.Context, name string, injected error) (result machine.StepResult, err error) {
	s, known := offlineSteps[name]
	if !known && d.api != nil {
		s, known = onlineSteps[name]
	}
	if !known {
		return result, fmt.Errorf("the release lists a step %q that cannot run here", name)
	}
	d.step, d.progressed, d.lastWrite = name, false, ""
	if err = injected; err == nil {
		result, err = s.run(d, ctx)
	}
	if err != nil && d.exit == nil && d.host.Fault() == nil {
		result = s.fail(d, ctx, err)
	}
	result.Progressed, result.LastWrite = d.progressed, d.lastWrite
	return result, d.exit
}

func (d *Daemon) giveUp(_ context.Context, err error) machine.StepResult {
	d.exit = err
	return machine.StepResult{}
}

// waitFor runs the same step again at an event, or after delay. A first attempt
// keeps the cluster from counting as settled; one after a failure does not, since it may fail for ever.
func (d *Daemon) waitFor(delay time.Duration) machine.StepResult {
	if d.failures > 0 {
		return machine.StepResult{Next: d.step, Wait: machine.WaitRetry, After: delay}
	}
	return machine.StepResult{Next: d.step, Wait: machine.WaitDeadline, After: delay}
}

func (d *Daemon) eventf(reason, format string, args ...any) {
	d.host.Logf("Event(%s): %s", reason, fmt.Sprintf(format, args...))
}
