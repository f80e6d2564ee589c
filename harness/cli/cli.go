// Package cli is the mcosim command line. It lives here rather than in cmd/ so
// that the harness's machinery can stay internal.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/signal"
	"sync"
	"sync/atomic"
	"syscall"

	"github.com/go-logr/logr"
	"github.com/spf13/cobra"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/mcosim/mcosim/harness/internal/output/term"
	"github.com/mcosim/mcosim/harness/internal/suite"
	"github.com/mcosim/mcosim/internal/exit"
)

// Main runs one command and returns its exit code. catalog holds the scenarios
// that are known by name.
func Main(catalog fs.FS, args []string, stdout, stderr io.Writer) int {
	// The client libraries log what they retry; what matters comes back as an error.
	klog.SetLogger(logr.Discard())
	log.SetLogger(logr.Discard())

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	context.AfterFunc(ctx, stop) // a second Ctrl-C ends the process at once

	// A closed pipe then fails the write, and the command cleans up, rather than ending the process.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)

	a := &app{catalog: suite.Catalog{FS: catalog}, stdout: term.Guard(stdout), stderr: term.Guard(stderr)}
	root := a.rootCommand()
	root.SetArgs(args)
	root.SetOut(stdout)
	root.SetErr(a.stderr)

	ended := make(chan int, 1)
	go func() { ended <- a.execute(ctx, root) }()
	select {
	case code := <-ended:
		return code
	case <-ctx.Done():
	}
	if a.cleansUp.Load() {
		return <-ended
	}
	return a.interrupted()
}

func (a *app) execute(ctx context.Context, root *cobra.Command) int {
	command, err := root.ExecuteContextC(ctx)
	switch {
	case err == nil:
		return int(a.code)
	case isClosedPipe(err):
		return 128 + int(syscall.SIGPIPE)
	case !a.parsed:
		a.printError(err)
		fmt.Fprintf(a.stderr, "See '%s --help'.\n", command.CommandPath())
		return int(exit.BadInput)
	case ctx.Err() != nil && (errors.Is(err, context.Cause(ctx)) || errors.Is(err, context.Canceled)):
		return a.interrupted()
	}
	a.printError(err)
	return int(exit.CodeOf(err))
}

func (a *app) printError(err error) { fmt.Fprintf(a.stderr, "mcosim: %s\n", err) }

func isClosedPipe(err error) bool {
	failed, ok := errors.AsType[*fs.PathError](err)
	return ok && failed.Path == os.Stdout.Name() && errors.Is(failed, syscall.EPIPE)
}

// interrupted returns the shell's code for an end by Ctrl-C.
func (a *app) interrupted() int {
	a.sayInterrupted.Do(func() { fmt.Fprintln(a.stderr, "mcosim: interrupted") })
	return 130
}

// app is what the commands share.
type app struct {
	catalog        suite.Catalog
	stdout, stderr io.Writer
	// parsed says that the command line was understood.
	parsed bool
	// code is the verdict of a command that ended without an error.
	code exit.Code
	// cleansUp says that the command has started programs, so Ctrl-C has to wait for it.
	// Any other command is abandoned at once, since it may be blocked on a pipe.
	cleansUp       atomic.Bool
	sayInterrupted sync.Once
	showSecrets    bool
}

// action makes a command's RunE.
func (a *app) action(run func(ctx context.Context, args []string) error) func(*cobra.Command, []string) error {
	return func(command *cobra.Command, args []string) error {
		a.parsed = true
		return run(command.Context(), args)
	}
}
