package owner

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"al.essio.dev/pkg/shellescape"
)

// guardScript runs a server until the lifeline has no writer left. Opening the
// lifeline for writing first keeps the read from blocking if that is so already.
// It answers --help itself, which spares envtest a start of each large binary.
const guardScript = `#!/bin/sh
test "$1" = --help && exit
cd %[1]s || exit
exec 3<>%[2]s.lifeline 4<%[2]s.lifeline 3>&-
trap 'kill -s KILL 0' TERM
{ read -r _; kill -s KILL 0; } <&4 &
/usr/bin/env -i %[3]s "$@" &
wait $! 2>/dev/null
echo $? >%[2]s.status
kill -s KILL 0
`

// Guard is a server that a library starts and stops, and that still cannot
// outlive this process. The library must run Path in a process group of its
// own. SIGTERM kills the server at once: it holds nothing worth a graceful stop.
type Guard struct {
	// Path is the program to give the library, and Output takes all that it prints.
	Path   string
	Output *os.File

	name     string
	lifeline *os.File
	tail     Tail
	// drained is closed once all of Output has been read.
	drained chan struct{}
}

// NewGuard prepares a binary to run in dir, with env as its whole environment.
func NewGuard(binary, dir string, env []string) (_ *Guard, err error) {
	g := &Guard{name: filepath.Base(binary), drained: make(chan struct{})}
	file := "guard-" + g.name
	g.Path = filepath.Join(dir, file)
	script := fmt.Appendf(nil, guardScript, shellescape.Quote(dir), file, shellescape.QuoteCommand(slices.Concat(env, []string{binary})))
	// A child that is forked while the script is open for writing would make it busy.
	syscall.ForkLock.RLock()
	err = os.WriteFile(g.Path, script, 0o700)
	syscall.ForkLock.RUnlock()
	if err := errors.Join(err, syscall.Mkfifo(g.Path+".lifeline", 0o600)); err != nil {
		return nil, err
	}
	if g.lifeline, err = os.OpenFile(g.Path+".lifeline", os.O_RDWR, 0); err != nil {
		return nil, err
	}
	var output *os.File
	if output, g.Output, err = os.Pipe(); err != nil {
		return nil, errors.Join(err, g.lifeline.Close())
	}
	go func() {
		defer close(g.drained)
		defer output.Close()
		_, _ = io.Copy(&g.tail, output)
	}()
	return g, nil
}

// Exit waits for the server to end, and describes how it did. Call it once the library has tried to start it.
func (g *Guard) Exit() error {
	_ = g.Output.Close()
	<-g.drained
	status, _ := os.ReadFile(g.Path + ".status")
	var failure error
	// The shell adds 128 to the number of a signal.
	if code, _ := strconv.Atoi(strings.TrimSpace(string(status))); code > 128 && code < 160 {
		failure = fmt.Errorf("signal: %s", syscall.Signal(code-128))
	} else if code > 0 {
		failure = fmt.Errorf("exit status %d", code)
	}
	return describeEnd(g.name, failure, &g.tail)
}

// Kill ends the server, and any that the library starts from now on.
func (g *Guard) Kill() { _ = g.lifeline.Close() }
