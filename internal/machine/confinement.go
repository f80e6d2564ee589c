package machine

// A machine with a real daemon runs confined: in a container or a sandbox that
// has no network, and these files mounted.
const (
	// DaemonBinary and ShimBinary are on the machine's disk. The second is the node's own program.
	DaemonBinary = "/mcosim/machine-config-daemon"
	ShimBinary   = "/mcosim/mcosim-shim"
	// RelayDir is beside the disk, out of the daemon's sight. It leads to the run's loopback servers.
	RelayDir = "/relay"
	// MountsVariable lists, with colons, the paths that are mounted on the disk.
	MountsVariable = "MCOSIM_NODE_MOUNTS"
)
