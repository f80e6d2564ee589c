package evidence

// Fault is what a message says is wrong.
type Fault string

// The faults that a node reports of itself.
const (
	// UnrenderedConfig is a missing config that the daemon knows to be bootstrap's.
	UnrenderedConfig Fault = "unrendered config"
	MissingConfig    Fault = "missing config"
	Unreconcilable   Fault = "unreconcilable"
	FileContent      Fault = "file content"
	FileMode         Fault = "file mode"
	FileMissing      Fault = "file missing"
	UnitState        Fault = "unit state"
	WrongImage       Fault = "wrong image"
	MissingArguments Fault = "missing arguments"
	// InvalidState is a disk that differs from its config, where the message does not say how.
	InvalidState  Fault = "invalid state"
	UpdateFailure Fault = "update failure"
	UnknownReason Fault = "unknown reason"
)

// The faults that the controllers, the operator, the installer and `oc get` report.
const (
	RenderFailure     Fault = "render failure"
	UnfinishedInstall Fault = "unfinished install"
	PoolFailure       Fault = "stuck pool"
	UnavailableNode   Fault = "unavailable node"
	OperatorFailure   Fault = "operator failure"
	InstallFailure    Fault = "install failure"
)

// OfDaemon reports whether a node's daemon reports the fault.
func (f Fault) OfDaemon() bool {
	switch f {
	case RenderFailure, UnfinishedInstall, PoolFailure, UnavailableNode, OperatorFailure, InstallFailure:
		return false
	}
	return true
}

// A reach says how far a message goes beyond its wording.
type reach int

const (
	// exact messages end with their wording. What follows may be the contents of a file.
	exact reach = iota
	// detailed messages go on to the end of their line or their quotes.
	detailed
	// relaying messages pass on an error. If that error is a known message, the two make one report.
	relaying
	// framing messages relay a node's reason, and are no part of the reason.
	framing
)

// A message is something that OpenShift says.
type message struct {
	// fault is empty for a message that only names a release or a node.
	fault Fault
	reach reach
	// wordings has each release's words. A placeholder such as <pool> fills the field of Report
	// with that name, and <_> stands for a word of no interest.
	wordings []string
	// fetch is the evidence that would tell more, and do is the cure. Both may name <pool> and <node>.
	fetch, do string
}

const (
	fetchLog      = "the daemon's log on <node>, which says more: oc logs -n openshift-machine-config-operator POD -c machine-config-daemon"
	fetchPool     = "the pool, whose conditions say what failed: oc get machineconfigpool <pool> -o yaml"
	fetchOperator = "the operator and the pools: oc get clusteroperator/machine-config -o yaml; oc get machineconfigpools -o yaml"
	fetchNode     = "the annotations and conditions of the node: oc get node <node> -o yaml"
	fetchBundle   = "a log bundle: openshift-install gather bootstrap"
)

// messages has all the messages that mcosim knows. A node's come first, the most telling at the top.
var messages = []message{
	{fault: UnrenderedConfig, wordings: []string{
		"bootstrap generated MC <config> and in-cluster generated MC <other> for this node do not match",
		"bootstrap generated MC <config> and in-cluster generated MC <other>",
		"bootstrap generated MC <config> does not match in-cluster MC",
		"bootstrap generated MC <config>",
		"error fetching current config on disk during bootstrap",
	}},
	{fault: MissingConfig, wordings: []string{
		`machineconfig.machineconfiguration.openshift.io "<config>" not found`,
		`machineconfig.machineconfiguration.openshift.io <config> not found`,
		`"<config>" not found`,
		"missing MachineConfig <config>",
	}},
	{fault: Unreconcilable, reach: detailed, wordings: []string{"can't reconcile config <config> with <other>"}},
	{fault: FileContent, wordings: []string{`content mismatch for file "<path>"`, `content mismatch for file: "<path>"`, "content mismatch for file <path>"}},
	{fault: FileMode, reach: detailed, wordings: []string{`mode mismatch for file: "<path>"`, `mode mismatch for file "<path>"`, "mode mismatch for file: <path>"}},
	{fault: FileMissing, reach: detailed, wordings: []string{`could not stat file "<path>"`, `could not stat file: "<path>"`}},
	{fault: UnitState, reach: detailed, wordings: []string{`invalid unit masked setting. path: "<path>"`, `unit "<path>" expected enabled`}},
	{
		fault: WrongImage, wordings: []string{`expected target osImageURL "<want>", have "<got>"`, `expected target osImageURL <want>`},
		fetch: "why the staged OS was lost on <node>: journalctl -b -1 -u ostree-finalize-staged",
		do:    "mend what kept the OS from being staged, and have the daemon apply the update again",
	},
	{fault: MissingArguments, wordings: []string{
		"Missing expected kernel arguments: [<args>]", "missing expected kernel arguments: [<args>]", "No key '<arg>' found", "No karg '<arg>' found",
	}},
	{fault: InvalidState, reach: relaying, fetch: fetchLog, wordings: []string{
		"unexpected on-disk state validating against <config>", "unexpected on-disk state",
	}},
	{
		fault: UpdateFailure, reach: detailed,
		wordings: []string{"failed to update OS", "failed to run pivot", "error pulling extensions image", "Failed to pull OS image"},
		fetch:    "rpm-ostree's side of the failure on <node>: journalctl -u rpm-ostreed",
		do:       "check that <node> can pull the image, with its proxy, mirrors and pull secret",
	},
	{
		fault: UpdateFailure, reach: detailed,
		wordings: []string{"failed to drain node: <node> after", "failed to drain node : <node> after", "failed to drain node", "failed to uncordon node"},
		fetch:    "the budgets that may keep a pod from being evicted: oc get poddisruptionbudgets -A",
	},
	{fault: Unreconcilable, reach: framing, wordings: []string{"Marking Unreconcilable due to:"}},
	{fault: UnknownReason, reach: framing, fetch: fetchLog, wordings: []string{
		"Marking Degraded due to:", "Marking degraded due to:", "Node <node> is reporting:", "Error syncing node <node> (retries <_>):",
	}},

	{
		fault: RenderFailure, reach: detailed,
		wordings: []string{"parsing Ignition config failed: unknown version", "parsing Ignition config failed: invalid version"},
		fetch:    "the Ignition version of each MachineConfig: oc get machineconfigs",
		do:       "give the MachineConfig an Ignition version that the release supports, or delete it",
	},
	{
		fault: RenderFailure, reach: relaying,
		wordings: []string{
			"Failed to render configuration for pool <pool>:", "could not generate rendered MachineConfig:",
			`pool is degraded because rendering fails with "":`, "pool is degraded because rendering fails with",
			"parsing Ignition config", "invalid ignition <_> config found", "no MachineConfigs found matching selector",
		},
		fetch: "the pools and their MachineConfigs: oc get machineconfigpools,machineconfigs -o yaml",
		do:    "mend or delete the MachineConfig that cannot be rendered",
	},
	{fault: UnfinishedInstall, fetch: fetchPool, wordings: []string{"configuration status for pool <pool> is empty"}},
	{fault: PoolFailure, do: "unpause the pool: oc patch machineconfigpool <pool> --type merge -p '{\"spec\":{\"paused\":false}}'", wordings: []string{
		"MachineConfigPool <pool> is paused", "MachineConfigPool '<pool>' is paused", "Pool <pool> is paused", "Pool is paused; will not update to <config>",
	}},
	{fault: PoolFailure, reach: relaying, fetch: fetchPool, wordings: []string{
		"pool <pool> has not progressed to latest configuration", "MachineConfigPool <pool> has not progressed to latest configuration",
		"error pool <pool> is not ready", "error required pool <pool> is not ready", "pool <pool> is not ready, retrying",
		"error MachineConfigPool <pool> is not ready", "error required MachineConfigPool <pool> is not ready", "MachineConfigPool <pool> is not ready",
		`pool is degraded because nodes fail with "<_> nodes are reporting degraded status on sync":`, "nodes are reporting degraded status on sync", "pool is degraded because",
		"configuration spec for pool <pool> is empty", "controller version mismatch for <config>",
		"osImageURL mismatch for <pool> in", "release image version mismatch for <pool> in",
		"Error syncing machineconfigpool <pool>:", "One or more machine config pools are degraded",
	}},
	{fault: UnavailableNode, fetch: fetchNode, wordings: []string{
		"node <node> is reporting NotReady", "node <node> is reporting Unschedulable", "node <node> is reporting OutOfDisk", "node <node> is reporting NetworkUnavailable",
	}},
	{fault: OperatorFailure, reach: relaying, fetch: fetchOperator, wordings: []string{
		"Failed to resync <release> because:", "Unable to apply <release>:", "Unable to apply <release>", "Error while reconciling <release>:",
		"Cluster not available for <release>", "Cluster not available for [{operator <release>}]",
		"timed out waiting for the condition during <_>:", "error during <_>: [timed out waiting for the condition,", "error during <_>: [context deadline exceeded,",
		"during syncRequiredMachineConfigPools", "controllerconfig is not completed", "refusing to read images.json version",
		"operator machine-config Degraded is True with <_>:", "operator machine-config Degraded is True", "operator machine-config Available is False",
		"operator machine-config is degraded", "operator machine-config is not available", "operator machine-config is reporting a failure",
		"operator machine-config is still updating", "operator machine-config has not yet successfully rolled out",
	}},
	{fault: InstallFailure, reach: relaying, fetch: fetchBundle, do: "look for the manifest that stops bootstrap: mcosim check INSTALL_DIRECTORY", wordings: []string{
		"error running MCC[BOOTSTRAP]:", "error rendering bootstrap manifests:",
	}},
	{fault: InstallFailure, reach: relaying, fetch: fetchBundle, wordings: []string{"Bootstrap failed to complete", "Failed waiting for Kubernetes API"}},
	{fault: InstallFailure, reach: relaying, fetch: "a must-gather: oc adm must-gather", wordings: []string{
		"failed to initialize the cluster", "Cluster initialization failed",
	}},

	{wordings: []string{
		"Starting to manage node: <node>", "Managing node: <node>", "Node <node> is part of the control plane", "Node <node> is not labeled",
		"Working towards <release>", "Cluster is bootstrapping <release>", "Cluster version is <release>", "Cluster has deployed <release>",
		"OpenShift Installer <release>", "Server Version: <release>", "Version: <release> (",
	}},
}
