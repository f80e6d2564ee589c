package shim

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"strings"
	"syscall"

	"github.com/spf13/pflag"

	"github.com/mcosim/mcosim/fakenode/internal/host"
	"github.com/mcosim/mcosim/fakenode/internal/shim/wire"
	"github.com/mcosim/mcosim/internal/machine"
)

// session is one command of a user's.
type session struct {
	*host.Host
	machine.Command
	output machine.Output
	flags  *pflag.FlagSet
}

// tools are the commands that only users run. A tool returns errUnknown for a form that it does not know.
var tools = map[string]func(*session) error{
	"cat": (*session).cat, "head": (*session).headOrTail, "tail": (*session).headOrTail, "grep": (*session).grep,
	"sed": (*session).sed, "tee": (*session).tee,
	"ls": (*session).ls, "stat": (*session).stat, "test": (*session).test,
	"touch": (*session).touch, "mkdir": (*session).mkdir, "chmod": (*session).chmod, "rm": (*session).rm,
	"hostname": (*session).hostname, "journalctl": (*session).journalctl, "reboot": (*session).reboot,
	"rpm": (*session).rpm, "systemctl": (*session).systemctl,
}

// Exec answers a user's command with a tool, or else as a daemon's command would be answered.
func Exec(ctx context.Context, h *host.Host, command machine.Command) machine.Output {
	name := path.Base(command.Args[0])
	s := &session{Host: h, Command: command, flags: pflag.NewFlagSet(name, pflag.ContinueOnError)}
	s.Args = append([]string{name}, command.Args[1:]...)
	s.flags.SetOutput(io.Discard)
	err := errUnknown
	if tool := tools[name]; tool != nil {
		err = tool(s)
	} else if name == "oc" {
		err = s.ocPatch(ctx)
	}
	if errors.Is(err, errUnknown) {
		return asDaemon(h, wire.Call{Args: s.Args})
	}
	s.complain(err)
	return s.output
}

func asDaemon(h *host.Host, call wire.Call) machine.Output {
	noMounts := func(string, string) error { return errors.ErrUnsupported }
	reply, err := Run(Machine{Host: h, OS: h.Booted().OS, Bind: noMounts}, call)
	if err != nil {
		reply.Stderr = "mcosim: a fake node does not know this command: " + CommandLine(call) + "\n"
	}
	return machine.Output{Stdout: []byte(reply.Stdout), Stderr: reply.Stderr, Code: reply.Code}
}

// parse reads the flags that the tool has declared, and returns at least so many operands.
func (s *session) parse(atLeast int) ([]string, error) {
	if s.flags.Parse(s.Args[1:]) != nil || s.flags.NArg() < atLeast {
		return nil, errUnknown
	}
	return s.flags.Args(), nil
}

func (s *session) printf(format string, args ...any) {
	s.output.Stdout = fmt.Appendf(s.output.Stdout, format, args...)
}

func (s *session) complain(err error) {
	if err != nil {
		s.output.Stderr, s.output.Code = s.output.Stderr+s.Args[0]+": "+err.Error()+"\n", 1
	}
}

// each goes on after an operand that fails, and words the failure as the C library does.
func (s *session) each(names []string, do func(name string) error) {
	for _, name := range names {
		err := do(name)
		if errno, ok := errors.AsType[syscall.Errno](err); ok {
			err = errors.New(strings.ToUpper(errno.Error()[:1]) + errno.Error()[1:])
		}
		if err != nil {
			s.complain(fmt.Errorf("%s: %w", name, err))
		}
	}
}

func (s *session) absolute(name string) string {
	if path.IsAbs(name) {
		return path.Clean(name)
	}
	return path.Join("/", s.Dir, name)
}

// locate returns a name's path on the disk. Of the container's own files there are none.
func (s *session) locate(name string) (string, error) {
	top, rest, _ := strings.Cut(s.absolute(name)[1:], "/")
	switch {
	case name == "":
	case s.OnHost, top == "proc", top == "tmp":
		return s.absolute(name), nil
	case "/"+top == machine.RootMount:
		return "/" + rest, nil
	}
	return "", syscall.ENOENT
}

// look returns what a name stands for, and its path on the disk even if nothing is there yet.
func (s *session) look(name string) (onDisk string, entry host.Entry, err error) {
	if !s.OnHost && name != "" && s.absolute(name) == "/" {
		return "", host.Entry{File: machine.File{Mode: 0o555}, IsFolder: true, Names: []string{machine.RootMount[1:]}}, nil
	}
	if onDisk, err = s.locate(name); err == nil {
		entry, err = s.Look(onDisk)
	}
	return onDisk, entry, err
}

// follow is look for the target of a link.
func (s *session) follow(name string) (onDisk string, entry host.Entry, err error) {
	const maxLinks = 40
	onDisk, entry, err = s.look(name)
	for links := 0; err == nil && entry.Mode == fs.ModeSymlink; links++ {
		if links == maxLinks {
			return "", entry, syscall.ELOOP
		}
		target := string(entry.Contents)
		if !path.IsAbs(target) {
			target = path.Join(path.Dir(onDisk), target)
		}
		if onDisk = target; target == os.DevNull {
			return onDisk, host.Entry{}, nil
		}
		entry, err = s.Look(onDisk)
	}
	return onDisk, entry, err
}

// eachText calls do with the contents of each file or, if there is none, with the standard input.
func (s *session) eachText(names []string, do func(name, text string)) {
	if len(names) == 0 {
		if s.output.WantsStdin = s.Stdin == nil; !s.output.WantsStdin {
			do("", string(s.Stdin))
		}
	}
	s.each(names, func(name string) error {
		_, entry, err := s.follow(name)
		if err == nil && entry.IsFolder {
			err = syscall.EISDIR
		}
		if err == nil {
			do(name, string(entry.Contents))
		}
		return err
	})
}

// rewrite changes a file's contents, and makes the file if need be.
func (s *session) rewrite(name string, change func(old []byte) []byte) error {
	onDisk, entry, err := s.follow(name)
	switch {
	case err != nil && onDisk == "":
		return err
	case err != nil:
		entry.File = machine.Text(nil)
	case entry.IsFolder:
		return syscall.EISDIR
	}
	entry.Contents = change(entry.Contents)
	return s.WriteByHand(onDisk, entry.File)
}
