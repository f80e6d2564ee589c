package scenario

import (
	"cmp"
	"slices"

	"github.com/mcosim/mcosim/harness/internal/result"
)

// Expectation is one thing that must hold. A field that is left out of a check
// is not looked at. `healthy` may be written as a bare word.
type Expectation struct {
	Position
	// Platforms are the only ones on which this is expected.
	Platforms []string `json:"platforms,omitempty" role:"modifier"`
	// Except are platforms on which this is not expected.
	Except []string `json:"except,omitempty" role:"modifier"`

	// Since names an earlier step. `never`, `once`, `log` and `requests` then look only from that step on,
	// and a pattern in `object` selects only the objects that were written from then on.
	Since string `json:"since,omitempty" role:"modifier"`
	// Healthy wants every pool Updated, nothing Degraded, the operator Available,
	// and every machine joined and matching its config in files and arguments.
	Healthy bool `json:"healthy,omitempty"`
	// Settles is false to want a cluster that never comes to rest. Otherwise
	// that fails the case.
	Settles *bool `json:"settles,omitempty"`
	// Nodes checks machines and their Nodes.
	Nodes *NodesCheck `json:"nodes,omitempty"`
	// Pool checks a MachineConfigPool.
	Pool *PoolCheck `json:"pool,omitempty"`
	// Operator checks conditions of the ClusterOperator, by type.
	Operator map[string]ConditionCheck `json:"operator,omitempty"`
	// Drift wants a bootstrap config that the cluster never rendered, for this cause.
	Drift *DriftCheck `json:"drift,omitempty"`
	// Object checks any field of any object.
	Object *ObjectCheck `json:"object,omitempty"`
	// Log checks what was logged so far.
	Log *LogCheck `json:"log,omitempty"`
	// Requests counts the requests of a real program to the API server.
	Requests *RequestsCheck `json:"requests,omitempty"`
	// BootstrapFails wants the bootstrap render to fail with this error.
	BootstrapFails Pattern `json:"bootstrapFails,omitempty"`

	// Not wants another expectation not to hold.
	Not *Expectation `json:"not,omitempty"`
	// Never wants a `nodes`, `pool`, `operator` or `object` check not to have
	// held at any moment so far. It sees API objects only, and in it one
	// matching node is enough.
	Never *Expectation `json:"never,omitempty"`
	// Once is the opposite of `never`.
	Once *Expectation `json:"once,omitempty"`
}

// AppliesOn reports whether the expectation is meant for a platform.
func (e Expectation) AppliesOn(platform string) bool {
	return (len(e.Platforms) == 0 || slices.Contains(e.Platforms, platform)) && !slices.Contains(e.Except, platform)
}

// Innermost returns the check inside any not, never and once.
func (e Expectation) Innermost() Expectation {
	if inner := cmp.Or(e.Not, e.Never, e.Once); inner != nil {
		return inner.Innermost()
	}
	return e
}

// NodesCheck selects machines by `pool` and `name`, and wants all of them, and
// at least one, to match its other fields.
type NodesCheck struct {
	// Pool selects the machines that have this role.
	Pool string `json:"pool,omitempty"`
	// Name selects machines by name, or by a pattern such as `worker-*`.
	Name string `json:"name,omitempty"`
	// Count wants exactly this many of them to match instead.
	Count *int `json:"count,omitempty"`
	// AtLeast wants this many or more to match instead.
	AtLeast *int `json:"atLeast,omitempty"`

	// Joined is whether the machine has a Node.
	Joined *bool `json:"joined,omitempty"`
	// State is the daemon's state annotation.
	State string `json:"state,omitempty" jsonschema:"enum=Done,enum=Working,enum=Degraded,enum=Unreconcilable"`
	// Reason is the daemon's reason annotation.
	Reason Pattern `json:"reason,omitempty"`
	// Updated is whether its current config is its pool's target.
	Updated *bool `json:"updated,omitempty"`
	// Cordoned is whether the Node is unschedulable.
	Cordoned *bool `json:"cordoned,omitempty"`

	// Reboots is the number since it joined; first boot is not counted.
	Reboots *int `json:"reboots,omitempty"`
	// Args is the whole booted command line, in order, less the boot image's own arguments.
	Args *[]string `json:"args,omitempty"`
	// UserArgs is `args` less the controller's default arguments, which change between releases.
	UserArgs *[]string `json:"userArgs,omitempty"`
	// Cmdline is the booted command line, as in /proc/cmdline.
	Cmdline Pattern `json:"cmdline,omitempty"`
	// File checks a file on its disk.
	File *FileCheck `json:"file,omitempty"`
	// Unit checks a systemd unit.
	Unit *UnitCheck `json:"unit,omitempty"`
	// PasswordHash is that of the user core, or the empty string for none.
	PasswordHash *string `json:"passwordHash,omitempty"`
	// Package is installed in the booted OS, such as `usbguard` or `kernel-rt-core`.
	Package string `json:"package,omitempty"`
	// Log is a line of its log.
	Log Pattern `json:"log,omitempty"`
	// Diverged is how a node that says Done differs from its config. Such a node
	// fails the case wherever this does not expect it.
	Diverged Pattern `json:"diverged,omitempty"`
}

// ReadsMachine reports whether the check needs more than API objects.
func (c *NodesCheck) ReadsMachine() bool {
	return c.Reboots != nil || c.Args != nil || c.UserArgs != nil || c.File != nil || c.Cmdline != "" || c.Log != "" || c.Diverged != "" ||
		c.Unit != nil || c.PasswordHash != nil || c.Package != ""
}

// FileCheck wants a file to exist.
type FileCheck struct {
	// Path is absolute.
	Path string `json:"path" jsonschema:"required"`
	// Absent wants it not to exist instead.
	Absent bool `json:"absent,omitempty"`
	// Matches is found in its contents.
	Matches Pattern `json:"matches,omitempty"`
	// Lacks is not found in its contents.
	Lacks Pattern `json:"lacks,omitempty"`
	// Mode is its permissions.
	Mode *int `json:"mode,omitempty"`
	// Owner is its user and group, as `uid:gid`.
	Owner string `json:"owner,omitempty"`
}

// UnitCheck wants a unit to exist, unless its state is `absent`.
type UnitCheck struct {
	// Name is the unit's, such as `crio.service`.
	Name string `json:"name" jsonschema:"required"`
	// State is its state on disk. A unit with no `[Install]` section counts as disabled.
	State string `json:"state,omitempty" jsonschema:"enum=enabled,enum=disabled,enum=masked,enum=absent"`
	// Reloads is how often it was reloaded in the machine's life.
	Reloads *int `json:"reloads,omitempty"`
	// Restarts is how often it was restarted in the machine's life. A boot does not count.
	Restarts *int `json:"restarts,omitempty"`
}

// PoolCheck wants a pool to exist.
type PoolCheck struct {
	// Name is the pool's.
	Name string `json:"name" jsonschema:"required"`
	// Conditions checks conditions by type.
	Conditions map[string]ConditionCheck `json:"conditions,omitempty"`
	// Machines is status.machineCount.
	Machines *int `json:"machines,omitempty"`
	// Updated is status.updatedMachineCount.
	Updated *int `json:"updated,omitempty"`
	// Degraded is status.degradedMachineCount.
	Degraded *int `json:"degraded,omitempty"`
	// Renders is how often the pool got a new target, the first included.
	Renders *int `json:"renders,omitempty"`
}

// ConditionCheck wants a condition to exist. A bare `True` or `False` stands for its status.
type ConditionCheck struct {
	// Status is the condition's status.
	Status string `json:"status,omitempty" jsonschema:"enum=True,enum=False,enum=Unknown"`
	// Reason is the condition's reason.
	Reason Pattern `json:"reason,omitempty"`
	// Message is the condition's message.
	Message Pattern `json:"message,omitempty"`
}

// DriftCheck wants one cause of the drift to match all its fields.
type DriftCheck struct {
	// Pool is the one that drifted. The default is master.
	Pool string `json:"pool,omitempty"`
	// Path is a file path, a unit name, or a spec field such as `kernelArguments`.
	Path string `json:"path,omitempty"`
	// Change is the way in which it differs.
	Change result.Change `json:"change,omitempty" jsonschema:"enum=added,enum=removed,enum=content,enum=whitespace,enum=encoding,enum=order,enum=mode"`
	// Diff is found in the lines that differ: `-` is bootstrap's, `+` the cluster's.
	Diff Pattern `json:"diff,omitempty"`
	// MachineConfig is the name of the one that brought the difference.
	MachineConfig Pattern `json:"machineConfig,omitempty"`
	// Input is the object behind it, as `Kind/name`.
	Input string `json:"input,omitempty"`
}

// ObjectCheck wants an object to exist.
type ObjectCheck struct {
	// Name is the object, of any kind. With a pattern, such as `Event/*/*`, one matching object is enough.
	Name Reference `json:"name" jsonschema:"required"`
	// Count wants exactly this many objects to match instead.
	Count *int `json:"count,omitempty"`
	// Absent wants it not to exist instead.
	Absent bool `json:"absent,omitempty"`
	// Field is a JSONPath as kubectl takes it, such as `.status.noProxy` or `{.reason} {.message}`.
	Field string `json:"field,omitempty"`
	// Equals is the field's whole text. A missing field is empty.
	Equals *string `json:"equals,omitempty"`
	// Matches is found in the field's text.
	Matches Pattern `json:"matches,omitempty"`
}

// LogCheck wants a line to have been logged.
type LogCheck struct {
	// From is a controller, a machine, `bootstrap` or `server`, or a pattern for them.
	From string `json:"from,omitempty"`
	// Matches is found in the line.
	Matches Pattern `json:"matches" jsonschema:"required"`
	// Count wants exactly this many such lines instead.
	Count *int `json:"count,omitempty"`
}
