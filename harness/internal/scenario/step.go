package scenario

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/mcosim/mcosim/internal/release"
)

// Step is one action, after which the cluster runs until it has settled and every program is idle.
// Machines and controllers are named in full or by a pattern such as `worker-*`.
type Step struct {
	Position
	// Name lets a later check look only at what has happened `since` this step.
	Name string `json:"name,omitempty" role:"modifier"`
	// At puts the action off until a point is reached. The steps after it go on.
	At *Point `json:"at,omitempty" role:"modifier"`
	// Wait runs the cluster for this much virtual time instead of until it has
	// settled. With `0s` the next step follows at once.
	Wait *metav1.Duration `json:"wait,omitempty" role:"modifier"`

	// Apply creates or replaces objects, with their status if they have one.
	Apply []Object `json:"apply,omitempty"`
	// ApplyFile applies the objects in a file on a machine.
	ApplyFile *NodeFile `json:"applyFile,omitempty"`
	// Patch changes an object.
	Patch *Patch `json:"patch,omitempty"`
	// Delete deletes an object.
	Delete Reference `json:"delete,omitempty"`

	// AddMachine scales a pool up by one machine.
	AddMachine *NewMachine `json:"addMachine,omitempty"`
	// BootImage is the image for machines that are added from now on.
	BootImage *BootImage `json:"bootImage,omitempty"`
	// Upgrade replaces the payload, the controllers and the daemon.
	Upgrade *Upgrade `json:"upgrade,omitempty"`
	// Edit changes machines by hand.
	Edit *Edit `json:"edit,omitempty"`
	// Reboot reboots machines cleanly.
	Reboot string `json:"reboot,omitempty"`

	// Hold keeps controllers or machines from running.
	Hold string `json:"hold,omitempty"`
	// Resume ends a hold.
	Resume string `json:"resume,omitempty"`
	// Restart restarts controllers, or the daemon of machines: they forget what
	// they held in memory and look at everything again.
	Restart string `json:"restart,omitempty"`
	// PowerOff cuts the power of machines, which boot again a minute later
	// unless they are held.
	PowerOff string `json:"powerOff,omitempty"`
	// Fail makes a step of machines fail when they next reach it.
	Fail *Fault `json:"fail,omitempty"`
	// Refuse makes the API server refuse a real program's next write.
	Refuse *Refusal `json:"refuse,omitempty"`
	// Snapshot saves all API objects under a name, like an etcd backup.
	Snapshot string `json:"snapshot,omitempty"`
	// Restore puts a snapshot back and restarts the controllers. Disks stay as they are.
	Restore string `json:"restore,omitempty"`

	// Expect is what must hold at this point.
	Expect []Expectation `json:"expect,omitempty"`
}

// Point is a moment in a run: a run of a controller, or a step of a machine.
type Point struct {
	// Before names the controller or machine step that is about to run.
	Before string `json:"before,omitempty"`
	// After names the controller or machine step that has just run.
	After string `json:"after,omitempty"`
	// Node counts the steps of these machines only.
	Node string `json:"node,omitempty"`
	// Pool counts only the runs of `render` or `rollout` for this pool.
	Pool string `json:"pool,omitempty"`
	// Nth picks that occurrence, counted from this step on. The default is 1.
	Nth int `json:"nth,omitempty"`
	// Every acts at each occurrence from the nth on.
	Every bool `json:"every,omitempty"`
	// Optional allows the point never to be reached, which otherwise fails the case.
	Optional bool `json:"optional,omitempty"`
}

// Name is the controller or machine step that the point belongs to.
func (p *Point) Name() string { return p.Before + p.After }

// Patch is a change to one object.
type Patch struct {
	Position
	// Object is the one to change.
	Object Reference `json:"object" jsonschema:"required"`
	// Merge is a JSON merge patch, which may reach into status: maps are merged,
	// lists are replaced and null deletes.
	Merge Raw `json:"merge" jsonschema:"required"`
}

// NodeFile is a file on a machine.
type NodeFile struct {
	// Node is the machine.
	Node string `json:"node" jsonschema:"required"`
	// Path is absolute.
	Path string `json:"path" jsonschema:"required"`
}

// NewMachine is a machine to add.
type NewMachine struct {
	// Name is that of the machine and its Node.
	Name string `json:"name" jsonschema:"required"`
	// Pool is the one whose config and role it gets. The default is worker.
	Pool string `json:"pool,omitempty"`
}

// Upgrade is a move to another release, or another build of the same one.
type Upgrade struct {
	// Release is the new minor version.
	Release string `json:"release" jsonschema:"required"`
	// Values overrides the new release's values. Those of the install end here.
	Values Overrides[release.Profile] `json:"values,omitempty"`
}

// Edit is a change to machines behind the daemon's back.
type Edit struct {
	// Node names the machines.
	Node string `json:"node" jsonschema:"required"`
	// Write creates or replaces files, by absolute path.
	Write map[string]FileContents `json:"write,omitempty"`
	// Remove deletes files.
	Remove []string `json:"remove,omitempty"`
	// DeleteArgs removes kernel arguments, from the next clean reboot on.
	DeleteArgs []string `json:"deleteArgs,omitempty"`
	// AppendArgs adds kernel arguments, from the next clean reboot on.
	AppendArgs []string `json:"appendArgs,omitempty"`
}

// FileContents is a file to write.
type FileContents struct {
	// Contents is the file's text.
	Contents string `json:"contents,omitempty"`
	// Object writes the JSON of an API object instead.
	Object Reference `json:"object,omitempty"`
	// Mode is the file's permissions. The default is 0644.
	Mode *int `json:"mode,omitempty"`
}

// Fault is a failure of a machine's step.
type Fault struct {
	// Node names the machines.
	Node string `json:"node" jsonschema:"required"`
	// Step is the one that fails.
	Step string `json:"step" jsonschema:"required"`
	// Error is the text that it fails with.
	Error string `json:"error,omitempty"`
	// Times is how often it fails on each machine. The default is 1; -1 is always.
	Times int `json:"times,omitempty"`
	// Optional allows the step never to be reached, which otherwise fails the case.
	Optional bool `json:"optional,omitempty"`
}
