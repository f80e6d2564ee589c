// Package wire is the part of a shim that runs in the daemon's root. It hands its
// command line to the host, and prints the answer.
//
// It imports next to nothing, so that its init runs before that of the large
// packages: a daemon runs a hundred commands for one update.
package wire

import (
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"syscall"

	"github.com/mcosim/mcosim/internal/reexec"
)

// Paths in the daemon's root.
const (
	// Socket is where the host takes calls.
	Socket = "/mcosim/host.sock"
	// Proof holds a secret that only this boot's host knows, and has written only to this root.
	Proof = "/mcosim/proof"
)

// Enter is the name under which this executable checks its root, and then becomes the
// command in its arguments. The first argument is what Proof must hold.
const Enter = "mcosim-enter"

// Call is one command that the daemon has run.
type Call struct {
	// Args starts with the command's name.
	Args  []string
	Stdin string
}

// Reply is how the command ended.
type Reply struct {
	Stdout, Stderr string
	Code           int
}

func init() {
	// Each shim is a script with this executable as its interpreter.
	reexec.Handle("mcosim-shim", func(args []string) int { return report(call(args)) })
	reexec.Handle(Enter, func(args []string) int { return report(Reply{}, enter(args[0], args[1:])) })
}

func report(reply Reply, err error) int {
	if err != nil {
		reply = Reply{Stderr: "mcosim: " + err.Error() + "\n", Code: 125}
	}
	_, _ = os.Stdout.WriteString(reply.Stdout)
	_, _ = os.Stderr.WriteString(reply.Stderr)
	return reply.Code
}

func enter(proof string, command []string) error {
	if found, err := os.ReadFile(Proof); err != nil || string(found) != proof {
		return errors.New("this is not the node's root, so the daemon is not started")
	}
	return syscall.Exec(command[0], command, os.Environ())
}

func call(args []string) (reply Reply, err error) {
	stdin, err := io.ReadAll(os.Stdin)
	if err != nil {
		return reply, err
	}
	fd, err := syscall.Socket(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err == nil {
		err = syscall.Connect(fd, &syscall.SockaddrUnix{Name: Socket})
	}
	if err != nil {
		return reply, err
	}
	conn := os.NewFile(uintptr(fd), Socket)
	args[0] = filepath.Base(args[0])
	if err := json.NewEncoder(conn).Encode(Call{args, string(stdin)}); err != nil {
		return reply, err
	}
	err = json.NewDecoder(conn).Decode(&reply)
	return reply, err
}
