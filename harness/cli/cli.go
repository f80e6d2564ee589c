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
	"syscall"

	"github.com/go-logr/logr"
	"github.com/spf13/cobra"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/mcosim/mcosim/harness/internal/suite"
	"github.com/mcosim/mcosim/internal/exit"
	"github.com/mcosim/mcosim/internal/mask"
)

// interrupted is the shell's code for an end by Ctrl-C.
const interrupted = 130

// Main runs one command and returns its exit code. catalog holds the scenarios
// that are known by name.
func Main(catalog fs.FS, args []string, stdout, stderr io.Writer) int {
	// The client libraries log what they retry; what matters comes back as an error.
	klog.SetLogger(logr.Discard())
	log.SetLogger(logr.Discard())

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	context.AfterFunc(ctx, stop) // a second Ctrl-C ends the process at once

	a := &app{catalog: suite.Catalog{FS: catalog}, stdout: stdout, stderr: stderr}
	root := a.rootCommand()
	root.SetArgs(args)
	root.SetOut(stdout)
	root.SetErr(stderr)

	command, err := root.ExecuteContextC(ctx)
	switch {
	case err == nil:
		return int(a.code)
	case !a.started:
		fmt.Fprintf(stderr, "mcosim: %v\nSee '%s --help'.\n", err, command.CommandPath())
		return int(exit.BadInput)
	case ctx.Err() != nil && (errors.Is(err, context.Cause(ctx)) || errors.Is(err, context.Canceled)):
		fmt.Fprintln(stderr, "mcosim: interrupted")
		return interrupted
	}
	fmt.Fprintf(stderr, "mcosim: %s\n", mask.Text(err.Error()))
	return int(exit.CodeOf(err))
}

// app is what the commands share.
type app struct {
	catalog        suite.Catalog
	stdout, stderr io.Writer
	// started says that the command line was understood.
	started bool
	// code is the verdict of a command that ended without an error.
	code exit.Code
}

// action makes a command's RunE.
func (a *app) action(run func(ctx context.Context, args []string) error) func(*cobra.Command, []string) error {
	return func(command *cobra.Command, args []string) error {
		a.started = true
		return run(command.Context(), args)
	}
}
