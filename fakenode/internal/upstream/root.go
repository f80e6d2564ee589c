// Package upstream runs a real machine-config-daemon on a host. That program
// rewrites /etc and asks for reboots, so it starts only through a Root.
package upstream

import (
	"cmp"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/mcosim/mcosim/fakenode/internal/host"
	"github.com/mcosim/mcosim/fakenode/internal/shim/wire"
	"github.com/mcosim/mcosim/internal/machine"
)

const (
	shimDir = "/mcosim/bin"
	// The daemon runs this one command by its full path.
	nmstatectl = "/run/machine-config-daemon-bin/nmstatectl"
)

// Root is a machine's disk, in a place where a real daemon can do no harm.
type Root struct {
	// container is the folder around dir, the disk.
	dir, container *os.Root
	mounts         []string
	proof          string
	// Signal asks the harness for a call of Step.
	Signal func()
}

// OpenRoot refuses unless this process is confined: the first of its own process
// namespace, with no network but loopback, and with the disk in a folder of its own.
func OpenRoot(dir string, mounts []string) (*Root, error) {
	interfaces, err := net.Interfaces()
	leadsOut := func(i net.Interface) bool { return i.Flags&(net.FlagUp|net.FlagLoopback) == net.FlagUp }
	if err != nil || os.Getpid() != 1 || slices.ContainsFunc(interfaces, leadsOut) || path.Dir(dir) == "/" || "/"+path.Base(dir) != machine.RootMount {
		return nil, errors.New("a real daemon needs a root, processes and a network of its own, and this node has not been given them")
	}
	r := &Root{mounts: mounts, proof: rand.Text()}
	if r.dir, err = os.OpenRoot(dir); err != nil {
		return nil, err
	}
	if r.container, err = os.OpenRoot(path.Dir(dir)); err != nil {
		return nil, err
	}
	// The daemon asks the kubelet for its health, and nothing else has this network.
	healthz, err := net.Listen("tcp", "127.0.0.1:10248")
	if err == nil {
		go http.Serve(healthz, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "ok") })) //nolint:errcheck // it ends with the boot
	}
	return r, err
}

// Disk returns the disk as the host sees it.
func (r *Root) Disk() host.Disk {
	return host.RootDisk(r.dir, append([]string{"/mcosim", "/proc", "/dev", "/tmp"}, r.mounts...))
}

func (r *Root) mkdirAll(path string, mode fs.FileMode) error { return r.dir.MkdirAll("./"+path, mode) }

// listen serves each connection to a socket in the root, until the listener is closed.
func (r *Root) listen(socket string, serve func(net.Conn)) (net.Listener, error) {
	_ = r.dir.Remove("." + socket) // that of an earlier boot
	listener, err := net.Listen("unix", filepath.Join(r.dir.Name(), socket))
	if err != nil {
		return nil, err
	}
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go func() {
				defer conn.Close()
				serve(conn)
			}()
		}
	}()
	return listener, nil
}

// command is the only way to the daemon's binary. The child changes its root,
// and becomes the daemon only once it has found the proof there.
func (r *Root) command(i invocation) *exec.Cmd {
	root, program := r.container, cmp.Or(i.Command, path.Base(machine.DaemonBinary))
	if i.onHost {
		root, program = r.dir, machine.DaemonBinary
	} else if !path.IsAbs(program) {
		program = path.Join(imageBinDir, program)
	}
	var libraries []string
	for _, file := range r.mounts {
		libraries = append(libraries, path.Dir(file))
	}
	return &exec.Cmd{
		Path: machine.ShimBinary, Dir: "/",
		// At this verbosity the daemon marks each event and each sync.
		Args:        slices.Concat([]string{wire.Enter, r.proof, program}, i.Args, []string{"-v=4"}),
		Env:         append([]string{"PATH=" + shimDir, "GOGC=400", "GOMAXPROCS=1", "LD_LIBRARY_PATH=" + strings.Join(libraries, ":")}, i.Env...),
		Stdin:       strings.NewReader(""), // there is no /dev/null outside the root
		SysProcAttr: &syscall.SysProcAttr{Chroot: root.Name(), Setpgid: true},
	}
}
