package release

// Node is how first boot, the daemon and the OS behave.
type Node struct{}

// BootImage is the disk image that a machine first boots from.
type BootImage struct{}
