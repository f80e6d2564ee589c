// Package shim answers the commands that a real daemon runs, with the same host
// code that the model's daemon calls. It knows each command line that it
// accepts: anything else is an error of the run, never a silent success.
package shim

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"github.com/mcosim/mcosim/fakenode/internal/host"
	"github.com/mcosim/mcosim/fakenode/internal/shim/wire"
	"github.com/mcosim/mcosim/internal/machine"
	"github.com/mcosim/mcosim/internal/release"
)

// Machine is what the commands act on.
type Machine struct {
	*host.Host
	// OS is what any image holds that the daemon rebases to.
	OS release.OS
	// Bind shows a folder of the daemon's container on the disk.
	Bind func(source, target string) error
}

// command is one form of a command line. In its pattern, * stands for one argument that is
// no flag, and a last ... for one or more of any kind.
type command struct {
	pattern string
	run     action
}

// action gets the arguments that a pattern leaves open, and the standard input.
type action func(m Machine, args []string, stdin string) (wire.Reply, error)

func prints(text string) action {
	return func(Machine, []string, string) (wire.Reply, error) { return wire.Reply{Stdout: text}, nil }
}

// inert is for a command whose effect is nothing that the host has.
var inert = prints("")

// failure is the end of a command that was understood, and did not succeed.
func failure(err error) (wire.Reply, error) {
	if err != nil {
		return wire.Reply{Stderr: "error: " + err.Error() + "\n", Code: 1}, nil //nolint:nilerr // the daemon is to see it
	}
	return wire.Reply{}, nil
}

var errUnknown = errors.New("no shim knows this command line")

var commands = slices.Concat(rpmOSTreeCommands, systemdCommands, imageCommands, []command{
	// The daemon keeps a copy of a package's file before it overwrites that, and puts it back later.
	{"rpm -qf *", func(m Machine, args []string, _ string) (wire.Reply, error) {
		if _, shipped := m.BootImage().Files[args[0]]; shipped {
			return wire.Reply{Stdout: "boot-image\n"}, nil
		}
		return wire.Reply{Stdout: "file " + args[0] + " is not owned by any package\n", Code: 1}, nil
	}},
	{"cp -a --reflink=auto * *", func(m Machine, args []string, _ string) (wire.Reply, error) {
		file, exists := m.ReadFile(args[0])
		if !exists {
			return failure(fmt.Errorf("cannot stat '%s': No such file or directory", args[0]))
		}
		return failure(m.WriteFile(args[1], file))
	}},
	{"runuser -u core -- mkdir -m 0700 -p *", func(m Machine, args []string, _ string) (wire.Reply, error) {
		return failure(makeFolders(m.Host, args[0], 0o700, machine.CoreOwner))
	}},
	{"getent shadow *", func(m Machine, args []string, _ string) (wire.Reply, error) {
		shadow, _ := m.ReadFile(machine.ShadowPath)
		if account := machine.Account(shadow, args[0]); account != nil {
			return wire.Reply{Stdout: strings.Join(account, ":") + "\n"}, nil
		}
		return wire.Reply{Code: 2}, nil
	}},
	{"usermod -p * *", func(m Machine, args []string, _ string) (wire.Reply, error) {
		return failure(m.SetPassword(args[1], args[0]))
	}},
	{"update-ca-trust", func(m Machine, _ []string, _ string) (wire.Reply, error) {
		m.UpdateCATrust()
		return wire.Reply{}, nil
	}},
	{"mount --rbind * *", func(m Machine, args []string, _ string) (wire.Reply, error) { return failure(m.Bind(args[0], args[1])) }},
	// The host has no network card whose name could be kept.
	{"nmstatectl persist-nic-names --root * --kargs-out *", inert},
	{"nmstatectl persist-nic-names --root * --kargs-out * --cleanup", inert},
	{"mokutil --sb-state", prints("SecureBoot disabled\n")},
})

// makeFolders is mkdir -p.
func makeFolders(h *host.Host, name string, mode fs.FileMode, owner machine.Owner) error {
	if entry, err := h.Look(name); err == nil && entry.IsFolder {
		return nil
	}
	if parent := path.Dir(name); parent != name {
		if err := makeFolders(h, parent, mode, owner); err != nil {
			return err
		}
	}
	return h.MakeFolder(name, mode, owner)
}

// Names returns the commands that get a shim. Some have no form that is
// accepted, and are there so that the error can give their whole command line.
func Names() []string {
	names := []string{"bash", "bootc", "chroot", "findmnt", "lsblk", "oc", "setenforce", "sh", "sync", "umount"}
	for _, c := range commands {
		names = append(names, strings.Fields(c.pattern)[0])
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

// Run answers a call. Its error wraps host.ErrUnsupported.
func Run(m Machine, call wire.Call) (reply wire.Reply, err error) {
	err = errUnknown
	for _, c := range commands {
		if args, ok := c.match(call.Args); ok {
			reply, err = c.run(m, args, call.Stdin)
			break
		}
	}
	if err != nil {
		return wire.Reply{Code: machine.UnknownCommand}, fmt.Errorf("%w: %w: %s", host.ErrUnsupported, err, CommandLine(call))
	}
	return reply, nil
}

func (c command) match(args []string) (open []string, ok bool) {
	words := strings.Fields(c.pattern)
	for i, word := range words {
		switch {
		case i == len(args):
			return nil, false
		case word == "...":
			return append(open, args[i:]...), true
		case word == "*" && !strings.HasPrefix(args[i], "-"):
			open = append(open, args[i])
		case word != args[i]:
			return nil, false
		}
	}
	return open, len(args) == len(words)
}

// CommandLine spells a call as a shell would take it, less any password hash.
func CommandLine(call wire.Call) string {
	args := slices.Clone(call.Args)
	if i := slices.Index(args, "-p"); args[0] == "usermod" && i > 0 && i+1 < len(args) {
		args[i+1] = "MASKED"
	}
	return shellescape.QuoteCommand(args)
}
