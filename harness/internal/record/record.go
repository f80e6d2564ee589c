// Package record is what a run leaves behind. Expectations, diagnosis and
// reports read a Record, never the live cluster.
package record

import (
	"strings"
	"time"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/mcosim/mcosim/internal/machine"
	"github.com/mcosim/mcosim/internal/mco"
)

// Record is one run of one case. It holds secrets: mask whatever is shown of it.
type Record struct {
	// FromScenario says that a scenario spelt out all input. Otherwise the files and units may be a user's own.
	FromScenario bool
	Bootstrap    Bootstrap
	// Timeline is everything that happened, in order.
	Timeline []Entry
	// Requests are those of real programs, in the order of their end. They are known only with a real operator.
	Requests []Request
	// Installed is the API as the install left it, before any day-2 step. It has no machines.
	Installed State
	// Checkpoints has the state at each expect step, in order.
	Checkpoints []State
	// Final is the state at the end.
	Final State
	// Mishaps are the steps that could not be carried out.
	Mishaps []Mishap
	// Idle are the steps that were carried out, and did nothing.
	Idle []Idle
	// OnBuild says that a real program took part. What such a program reads is not known.
	OnBuild bool
	// InPassing names the masters' config if a real controller rendered it only because the
	// render overtook a producer. That is luck, so the cluster does not count as having had it.
	InPassing string
}

// Request is a request to the API server.
type Request struct {
	mco.Request
	// Entries is how much of the timeline lies before it.
	Entries int
}

// Mishap is a step that failed, or whose point was never reached.
type Mishap struct {
	// Where is the scenario's file and line.
	Where, Wanted, Got string
}

// Idle is an input or a step that nothing read, selected or accepted.
type Idle struct {
	// Where is the scenario's file and line, and Name the object or the file that a check may name to allow it.
	Where, Name string
	// What says which input or step, and Why how it came to nothing.
	What, Why string
	// IsKey says that Name is a key of an object's data, which a scenario's template or a real build may read.
	IsKey bool
}

// Bootstrap is what the bootstrap host read and made.
type Bootstrap struct {
	// Inputs is every object in its manifest folder, read or not, the
	// ControllerConfig and the pools included.
	Inputs mco.Objects
	// Files names the file that each input came from.
	Files map[mco.Ref]string
	// Sources is the MachineConfigs that went into the merge, where known.
	Sources []*mcfgv1.MachineConfig
	// Rendered maps a pool to its rendered config.
	Rendered map[string]*mcfgv1.MachineConfig
	// Error is why nothing was rendered, which ends the install.
	Error string
}

// Entry is one thing that happened.
type Entry struct {
	// At is the virtual time since the install began.
	At time.Duration
	// Real is the real time since then. It is zero in a run of the model, which is the same each time.
	Real time.Duration
	// Actor is a machine, a controller, or one of the constants below.
	Actor string
	Type  EntryType
	// Message is one line for people.
	Message string
	// IsError says that a Log was logged as an error.
	IsError bool
	// Name is that of a Step, if the scenario gives it one.
	Name string
	// Before and After are set for a Change: nil for a creation and a deletion.
	Before, After client.Object
}

// IsAction reports whether the entry is a step that does something. One that waits or expects only looks on.
func (e Entry) IsAction() bool {
	return e.Type == Step && !strings.HasPrefix(e.Message, "wait ") && !strings.HasPrefix(e.Message, "expect ")
}

// Actors that are neither a machine nor a controller.
const (
	ActorScenario  = "scenario"
	ActorInstaller = "installer"
	ActorBootstrap = "bootstrap"
	ActorServer    = "server"
	// ActorController is a real controller, with all its parts.
	ActorController = "controller"
	// ActorOutside made a change that the harness only saw through a watch, and that no audit log explains.
	ActorOutside = "outside"
)

// EntryType is the sort of thing that happened.
type EntryType string

// The types of entry.
const (
	Log    EntryType = "log"
	Change EntryType = "change"
	Reboot EntryType = "reboot"
	Step   EntryType = "step"
)

// State is the cluster and its machines at one moment.
type State struct {
	// Entries and Requests are how much of the timeline and of the requests lies before this moment.
	Entries, Requests int
	Objects           mco.Objects
	Machines          []Machine
	// Controllers are those that the scheduler runs.
	Controllers []Controller
	// Busy is empty if the cluster settled, and otherwise says what kept changing.
	Busy []string
}

// Controller is one controller of the model.
type Controller struct {
	Name string
	// Failure is the line that it logged for an error that it is still retrying.
	Failure string
}

// Machine is one fake node, whether or not it has joined the cluster.
type Machine struct {
	Name string
	// Pool is the pool whose config it asked for at first boot.
	Pool string
	machine.Snapshot
	// Reboots counts the restarts since it joined; first boot and power cuts are not among them.
	Reboots int
}
