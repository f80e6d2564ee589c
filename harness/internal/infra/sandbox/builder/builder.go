// Package builder furnishes a sandbox's namespaces. Go can start a child in new
// ones, but not mount there, so this executable runs itself under Name to do that.
//
// It imports next to nothing, so that its init runs before that of the large
// packages: each boot of each node starts with it.
package builder

// Name takes one argument, a Spec as JSON.
const Name = "mcosim-sandbox"

// Spec describes a sandbox. Its network is a loopback interface of its own.
type Spec struct {
	// Root is the folder that becomes /. It is all that the program can write to.
	Root string
	// Mounts maps a path inside to a file or folder of this host, which is read-only there.
	Mounts map[string]string
	// Command is the first process. When that ends, the kernel ends all others.
	Command []string
	Env     []string
}
