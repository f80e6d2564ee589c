package release

import (
	"encoding/json"

	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
)

// Daemon is all that a machine learns of a release.
type Daemon struct {
	Payload      Payload      `json:"payload"`
	Node         Node         `json:"node"`
	Reconcilable Reconcilable `json:"reconcilable"`
	Extensions   []string     `json:"extensions,omitempty"`
}

// Daemon returns the values that a machine's programs follow.
func (p *Profile) Daemon() Daemon {
	return Daemon{Payload: p.Payload, Node: p.Node, Reconcilable: p.Render.Reconcilable, Extensions: p.Render.Merge.Extensions}
}

// DaemonJSON returns the release's Daemon, which stands for the binaries and
// units that a real release puts on a machine.
func (p *Profile) DaemonJSON() []byte {
	data, err := json.Marshal(p.Daemon())
	utilruntime.Must(err)
	return data
}

// Node is how first boot, the daemon and the OS behave.
type Node struct {
	// OS is the release's own OS, which a machine runs once it has booted the release's OS image.
	OS OS `json:"os"`
	// FirstBoot is what runs between Ignition and the kubelet.
	FirstBoot FirstBoot `json:"firstBoot"`
	// Startup is what the daemon does when it starts.
	Startup DaemonStartup `json:"startup"`
	// Validation is how the daemon compares the disk with a config.
	Validation DiskValidation `json:"validation"`
	// Update is how the daemon moves from one config to another.
	Update NodeUpdate `json:"update"`
	// KernelArgs is how the daemon turns two configs into one rpm-ostree command.
	KernelArgs KernelArgs `json:"kernelArgs"`
	// Certificates are the CA bundles that reach a node outside its config.
	Certificates NodeCertificates `json:"certificates"`
	// Messages is the daemon's wording, where releases differ.
	Messages DaemonMessages `json:"messages"`
}

// FirstBoot is what runs between Ignition and the kubelet.
type FirstBoot struct {
	// Command is the program that the first-boot unit runs. "none": there is no such unit.
	// "pivot": one that applies only the OS image and the tuning file. "image": the boot image's own
	// firstboot-complete-machineconfig, which fails on an image that lacks it. "image-or-pivot": that,
	// or pivot on such an image. "release": the same command, pulled from the release.
	Command FirstBootCommand `json:"command" jsonschema:"enum=none,enum=pivot,enum=image,enum=image-or-pivot,enum=release"`
	// Steps are the update steps of firstboot-complete-machineconfig, in order.
	Steps []UpdateStep `json:"steps" jsonschema:"enum=store-config,enum=kernel-args,enum=os-image,enum=tuning-file,enum=record-pending"`
	// CountsRunningArgs treats requested kernel arguments that the machine booted with as already applied.
	// Otherwise every requested argument is appended.
	CountsRunningArgs bool `json:"countsRunningArgs"`
	// Resumes runs an unfinished first boot again after a power cut. Otherwise the machine joins as it is.
	Resumes bool `json:"resumes"`
	// ReplacesOldOS first boots into the new OS, alone, if the image's OS cannot boot containers.
	ReplacesOldOS bool `json:"replacesOldOS"`
}

// FirstBootCommand is a choice of FirstBoot.Command.
type FirstBootCommand string

// The programs that a first-boot unit can run.
const (
	FirstBootNone         FirstBootCommand = "none"
	FirstBootPivot        FirstBootCommand = "pivot"
	FirstBootImage        FirstBootCommand = "image"
	FirstBootImageOrPivot FirstBootCommand = "image-or-pivot"
	FirstBootRelease      FirstBootCommand = "release"
)

// DaemonStartup is what the daemon does when it starts.
type DaemonStartup struct {
	// BootstrapPivot boots a new node into its config's OS image if it runs another.
	// Otherwise validation meets the old OS.
	BootstrapPivot bool `json:"bootstrapPivot"`
	// TrustsDisk believes the currentconfig file over the currentConfig annotation.
	TrustsDisk bool `json:"trustsDisk"`
	// RecoversAnnotation takes a lost currentConfig annotation from the currentconfig file.
	RecoversAnnotation bool `json:"recoversAnnotation"`
	// ForceUpdates makes the force file start an update. Otherwise it only skips validation.
	ForceUpdates bool `json:"forceUpdates"`
	// DoneBeforeUncordon reports Done as soon as a pending config is validated, even if another is desired by then.
	DoneBeforeUncordon bool `json:"doneBeforeUncordon"`
}

// DiskValidation is how the daemon compares the disk with a config.
type DiskValidation struct {
	// KernelArgs checks that the config's kernel arguments are present. Extra ones are never noticed.
	KernelArgs bool `json:"kernelArgs"`
	// Decompresses compares a gzip file with its decompressed contents, not with the bytes in the config.
	Decompresses bool `json:"decompresses"`
	// Enablement checks that each unit with contents is enabled or disabled as the config says.
	Enablement bool `json:"enablement"`
	// Exempt lists paths that are never compared.
	Exempt []string `json:"exempt"`
	// DriftMonitor validates files and units again whenever one of them is touched.
	DriftMonitor bool `json:"driftMonitor"`
	// Preflight is what the disk is validated against before an update. "none": nothing. "disk": the
	// currentconfig file, which must exist. "disk-or-annotation": that, or else the config that the Node names.
	Preflight Preflight `json:"preflight" jsonschema:"enum=none,enum=disk,enum=disk-or-annotation"`
}

// Preflight is a choice of DiskValidation.Preflight.
type Preflight string

// What the disk can be validated against before an update.
const (
	PreflightNone             Preflight = "none"
	PreflightDisk             Preflight = "disk"
	PreflightDiskOrAnnotation Preflight = "disk-or-annotation"
)

// NodeUpdate is how the daemon moves from one config to another.
type NodeUpdate struct {
	// Steps run in this order, between "prepare" and "reboot" or "reload". A failure undoes the finished
	// ones in reverse, except the drain. Without "record-pending" the daemon keeps no pending record, and
	// finishes an update whenever it starts in its desired config.
	Steps []UpdateStep `json:"steps" jsonschema:"enum=drain,enum=write-files,enum=ssh-keys,enum=store-config,enum=kernel-args,enum=os-image,enum=tuning-file,enum=record-pending"`
	// Drain is who drains. "five-tries": the daemon, giving up after five tries. "one-hour": the daemon,
	// giving up after an hour. "controller": the drain controller, at the daemon's request.
	Drain DrainMethod `json:"drain" jsonschema:"enum=five-tries,enum=one-hour,enum=controller"`
	// WithoutReboot maps a file, or a folder ending in "/", to what a change of it calls for in place of
	// a reboot: "none", "reload-crio", "restart-crio" or "drain-and-reload-crio". If it is empty every
	// update reboots, even one that changes only SSH keys, or nothing.
	WithoutReboot map[string]ChangeAction `json:"withoutReboot"`
	// WritesUnits is which units an update writes. "all": every one. "changed": those that differ between the
	// two configs. "changed-unless-forced": those, or with the force file every one.
	WritesUnits UnitWrites `json:"writesUnits" jsonschema:"enum=all,enum=changed,enum=changed-unless-forced"`
	// DiscardsStaged starts a change of OS image or kernel arguments from the booted deployment.
	// Otherwise it builds on whatever is staged already, by hand or by an interrupted attempt.
	DiscardsStaged bool `json:"discardsStaged"`
	// ClearsSSHKeys writes the SSH keys whenever they change, even to none. Otherwise every update writes
	// them, unless there are none.
	ClearsSSHKeys bool `json:"clearsSSHKeys"`
	// SyncsWhileRebooting lets one more sync run between the reboot request and the end of shutdown.
	SyncsWhileRebooting bool `json:"syncsWhileRebooting"`
}

// UpdateStep names one step of an update.
type UpdateStep string

// The steps that an update can be made of.
const (
	StepDrain         UpdateStep = "drain"
	StepWriteFiles    UpdateStep = "write-files"
	StepSSHKeys       UpdateStep = "ssh-keys"
	StepStoreConfig   UpdateStep = "store-config"
	StepKernelArgs    UpdateStep = "kernel-args"
	StepOSImage       UpdateStep = "os-image"
	StepTuningFile    UpdateStep = "tuning-file"
	StepRecordPending UpdateStep = "record-pending"
)

// UnitWrites is a choice of NodeUpdate.WritesUnits.
type UnitWrites string

// The units that an update can write.
const (
	UnitsAll                 UnitWrites = "all"
	UnitsChanged             UnitWrites = "changed"
	UnitsChangedUnlessForced UnitWrites = "changed-unless-forced"
)

// DrainMethod is a choice of NodeUpdate.Drain.
type DrainMethod string

// The ways to drain a node.
const (
	DrainFiveTries    DrainMethod = "five-tries"
	DrainOneHour      DrainMethod = "one-hour"
	DrainByController DrainMethod = "controller"
)

// ChangeAction is what a changed file calls for in place of a reboot.
type ChangeAction string

// What a changed file can call for.
const (
	ActionNone               ChangeAction = "none"
	ActionReloadCrio         ChangeAction = "reload-crio"
	ActionRestartCrio        ChangeAction = "restart-crio"
	ActionDrainAndReloadCrio ChangeAction = "drain-and-reload-crio"
)

// KernelArgs is how the daemon turns two configs into one rpm-ostree command.
// What the node really has is never consulted.
type KernelArgs struct {
	// Strategy picks the flags. "difference": delete what only the old config has, and append what
	// only the new one has. "replace": if the lists differ, delete all old and append all new.
	Strategy KernelArgStrategy `json:"strategy" jsonschema:"enum=difference,enum=replace"`
	// Split breaks entries at white space outside double quotes. Otherwise an entry is one argument.
	Split bool `json:"split"`
	// Shuffled appends in a seeded random order, as a daemon does that keeps arguments in a map.
	Shuffled bool `json:"shuffled"`
	// DeleteIfPresent deletes with --delete-if-present, which tolerates a missing argument.
	DeleteIfPresent bool `json:"deleteIfPresent"`
	// Tunable lists the arguments that /etc/pivot/kernel-args may add or delete. Fedora CoreOS allows
	// "mitigations=auto,nosmt" and "systemd.unified_cgroup_hierarchy=0" instead of "nosmt".
	Tunable []string `json:"tunable"`
}

// KernelArgStrategy is a choice of KernelArgs.Strategy.
type KernelArgStrategy string

// The ways to get from one list of kernel arguments to another.
const (
	KernelArgsDifference KernelArgStrategy = "difference"
	KernelArgsReplace    KernelArgStrategy = "replace"
)

// NodeCertificates are the CA bundles that the daemon copies from the
// ControllerConfig to the disk, whether or not its pool is paused.
type NodeCertificates struct {
	// KubeletCA delivers /etc/kubernetes/kubelet-ca.crt.
	KubeletCA bool `json:"kubeletCA"`
	// CloudCA delivers /etc/kubernetes/static-pod-resources/configmaps/cloud-config/ca-bundle.pem.
	CloudCA bool `json:"cloudCA"`
	// FinalNewline adds a newline to a bundle that does not end in one.
	FinalNewline bool `json:"finalNewline"`
}

// DaemonMessages is the daemon's wording, where releases differ.
type DaemonMessages struct {
	// Reason puts the error of a failing node in its reason annotation.
	Reason bool `json:"reason"`
	// MissingConfig words a rendered config that does not exist. "not-found": the API's error.
	// "missing": that, after a line that names the config. "mismatch": as "missing", but in
	// bootstrap mode both rendered configs are named and their differences written to a file.
	MissingConfig MissingConfigMessage `json:"missingConfig" jsonschema:"enum=not-found,enum=missing,enum=mismatch"`
	// ValidationDetail adds what differs to a validation error. Otherwise only the log has it.
	ValidationDetail bool `json:"validationDetail"`
	// OSCommit adds the booted commit to the error about a wrong OS image.
	OSCommit bool `json:"osCommit"`
	// ToolOutput adds rpm-ostree's command and error to its exit status.
	ToolOutput bool `json:"toolOutput"`
	// Transitions logs each change of the state annotation.
	Transitions bool `json:"transitions"`
	// UnreconcilableSuffix ends the reason of an Unreconcilable node.
	UnreconcilableSuffix string `json:"unreconcilableSuffix"`
	// MissingArgs starts the error that lists missing kernel arguments.
	MissingArgs string `json:"missingArgs"`
	// DiskOverride is the format of the log line for a currentconfig file that wins over the annotation.
	DiskOverride string `json:"diskOverride"`
	// Completed is the format of the log line that ends an update.
	Completed string `json:"completed"`
}

// MissingConfigMessage is a choice of DaemonMessages.MissingConfig.
type MissingConfigMessage string

// The ways to word a rendered config that does not exist.
const (
	MissingConfigNotFound MissingConfigMessage = "not-found"
	MissingConfigNamed    MissingConfigMessage = "missing"
	MissingConfigMismatch MissingConfigMessage = "mismatch"
)
