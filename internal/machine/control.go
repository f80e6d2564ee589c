// Package machine is what the harness and a fake machine say to each other: its
// steps, the channel that drives it, and the snapshot that it leaves.
package machine

import (
	"context"
	"time"

	"github.com/mcosim/mcosim/internal/release"
)

// Spec is a machine as it leaves the factory: a name, a disk image and the
// address of a config server. Everything else it learns from that server and
// from the API.
type Spec struct {
	Name string `json:"name"`
	// Labels are what the kubelet registers with, the role label among them.
	Labels    map[string]string `json:"labels"`
	Image     release.BootImage `json:"image"`
	ConfigURL string            `json:"configURL"`
	Seed      uint64            `json:"seed"`
}

// Control is the channel through which the harness drives one boot of a
// machine. It carries no configuration. An error means that the channel or the
// host is at fault, or that an Edit was refused; what goes wrong inside the
// machine is in the results.
type Control interface {
	// Step runs the machine's next step.
	Step(ctx context.Context, request StepRequest) (StepResult, error)
	// Edit changes the machine behind the daemon's back, as an administrator would.
	Edit(ctx context.Context, edit Edit) error
	// Inspect reads the machine's state from its disk.
	Inspect(ctx context.Context) (Snapshot, error)
	// Exec interprets one command of a user's. No program is started.
	Exec(ctx context.Context, command Command) (Output, error)
}

// Command is one simple command in the daemon's container.
type Command struct {
	Args []string `json:"args"`
	Dir  string   `json:"dir"`
	// OnHost says that the root is the disk, as after chroot /rootfs.
	OnHost bool `json:"onHost,omitempty"`
	// Stdin is nil until the command has asked for it.
	Stdin []byte `json:"stdin"`
}

// Output is how a Command ended.
type Output struct {
	Stdout []byte `json:"stdout,omitempty"`
	Stderr string `json:"stderr,omitempty"`
	Code   int    `json:"code,omitempty"`
	// WantsStdin says that nothing was done, and that the command has to be sent again with its input.
	WantsStdin bool `json:"wantsStdin,omitempty"`
	// Reboot asks for the Edit of that name.
	Reboot bool `json:"reboot,omitempty"`
}

// UnknownCommand is the Code of a command that is refused.
const UnknownCommand = 127

// DaemonStarts begins the line of a machine's log that precedes each start of its daemon.
const DaemonStarts = "Starting machine-config-daemon "

// StepRequest tells a machine to run its next step.
type StepRequest struct {
	Now time.Time `json:"now"`
	// Fail, if set, makes the step fail with this error instead of doing its work.
	Fail string `json:"fail,omitempty"`
	// Event says that something which the daemon watches has changed since the last call.
	Event bool `json:"event,omitempty"`
	// Standing says that the cluster serves users, so a command that the host does not know must not end it.
	Standing bool `json:"standing,omitempty"`
	// Programs are what the machine would pull now, if it had to start one.
	Programs Programs `json:"programs,omitzero"`
}

// Programs stands for an image registry.
type Programs struct {
	// FirstBoot belongs to the release that the config server serves, and Daemon
	// to the one that wrote the daemon's DaemonSet. They differ during an upgrade.
	FirstBoot *Program `json:"firstBoot,omitempty"`
	Daemon    *Program `json:"daemon,omitempty"`
}

// Program is one build of the machine config daemon.
type Program struct {
	// Release is how the build, and the OS that comes with it, behave.
	Release release.Daemon `json:"release"`
	// Binary runs the file at DaemonBinary in place of the model.
	Binary bool `json:"binary,omitempty"`
	// Args are the binary's, if its DaemonSet is the model's and so has none.
	Args []string `json:"args,omitempty"`
}

// ProgramOf returns the model's daemon for a release.
func ProgramOf(p *release.Profile) *Program {
	return &Program{Release: p.Daemon()}
}

// CallPrefix starts the line that a machine logs for each command of a real daemon.
const CallPrefix = "$ "

// StepResult says what a step did and what the machine waits for.
type StepResult struct {
	// Next names the step that the next call will run. A step that waits names itself.
	Next  string        `json:"next"`
	Wait  Wait          `json:"wait"`
	After time.Duration `json:"after,omitempty"`
	Log   []string      `json:"log,omitempty"`
	// Errors has the indexes of the lines of Log that are errors.
	Errors []int `json:"errors,omitempty"`
	// Refused has what the host could not do for the daemon of a standing cluster.
	Refused []string `json:"refused,omitempty"`
	// Progressed says that the step left a lasting change on the disk. A step
	// that a failing update will undo has not progressed.
	Progressed bool `json:"progressed,omitempty"`
	// FirstBoot says that the machine has not joined the cluster yet.
	FirstBoot bool `json:"firstBoot,omitempty"`
	// LastWrite is the resource version of the step's last write to its Node.
	LastWrite string `json:"lastWrite,omitempty"`
	// Underway says that the step goes on in real time. The machine signals when it
	// has more to tell, and the next call continues the step.
	Underway bool `json:"underway,omitempty"`
	// Working says that there is no evidence yet that such a step has come to rest.
	Working bool `json:"working,omitempty"`
	// Awaited is a line that the daemon's log should have had by now.
	Awaited string `json:"awaited,omitempty"`
	// Edited says that the daemon may yet object to a hand edit, which it checks in silence.
	Edited bool `json:"edited,omitempty"`
}

// Wait is what must happen before a machine's next step. An event is a change of
// its Node, of the daemon's DaemonSet or of the ControllerConfig, or an Edit.
type Wait string

// What a machine can wait for.
const (
	// WaitBusy runs the next step once After has passed, and ignores events.
	WaitBusy Wait = "busy"
	// WaitDeadline runs it at an event, or once After has passed.
	WaitDeadline Wait = "deadline"
	// WaitRetry is WaitDeadline after a failure that may well last for ever.
	WaitRetry Wait = "retry"
	// WaitIdle runs it at an event.
	WaitIdle Wait = "idle"
	// WaitReboot ends this boot. The next one starts once After has passed.
	WaitReboot Wait = "reboot"
	// WaitHalted runs nothing more in this boot.
	WaitHalted Wait = "halted"
)

// Edit is a change made by hand. Its parts apply in the order of the fields.
// After RestartDaemon or Reboot, one call of Step runs no step and only names the next.
type Edit struct {
	Write  map[string]File `json:"write,omitempty"`
	Remove []string        `json:"remove,omitempty"`
	// DeleteArgs and AppendArgs stage a deployment, as rpm-ostree kargs does.
	DeleteArgs []string `json:"deleteArgs,omitempty"`
	AppendArgs []string `json:"appendArgs,omitempty"`
	// Pause stops a daemon that runs in real time, and Resume lets it go on.
	Pause  bool `json:"pause,omitempty"`
	Resume bool `json:"resume,omitempty"`
	// RestartDaemon ends the daemon process, but not the boot.
	RestartDaemon bool `json:"restartDaemon,omitempty"`
	// Reboot starts a clean shutdown, which finalises a staged deployment.
	Reboot bool `json:"reboot,omitempty"`
}

// A machine with a real daemon runs confined: in a container or a sandbox that
// has no network, and these files mounted.
const (
	// DaemonBinary and ShimBinary are on the machine's disk. The second is the node's own program.
	DaemonBinary = "/mcosim/machine-config-daemon"
	ShimBinary   = "/mcosim/mcosim-shim"
	// RootMount is where the daemon's container has the disk.
	RootMount = "/rootfs"
	// RelayDir is beside the disk, out of the daemon's sight. It leads to the run's loopback servers.
	RelayDir = "/relay"
	// MountsVariable lists, with colons, the paths that are mounted on the disk.
	MountsVariable = "MCOSIM_NODE_MOUNTS"
)
