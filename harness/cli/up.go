package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"al.essio.dev/pkg/shellescape"
	"github.com/spf13/cobra"

	"github.com/mcosim/mcosim/harness/internal/component/upstream"
	"github.com/mcosim/mcosim/harness/internal/infra/nodes"
	"github.com/mcosim/mcosim/harness/internal/infra/owner"
	"github.com/mcosim/mcosim/harness/internal/output/term"
	"github.com/mcosim/mcosim/harness/internal/suite"
	"github.com/mcosim/mcosim/internal/exit"
	"github.com/mcosim/mcosim/internal/mco"
)

type upCommand struct {
	*app
	command    *cobra.Command
	install    suite.Install
	options    suite.Options
	mco        *upstream.Options
	kubeconfig string
}

func (a *app) upCommand() *cobra.Command {
	u := &upCommand{app: a}
	u.command = &cobra.Command{
		Use:   "up [NAME|FILE] [-- COMMAND [ARG...]]",
		Short: "Bring up a cluster for kubectl, or for a test suite",
		Long: `Bring up a healthy cluster, or the cluster in which a scenario ends, and hold it until Ctrl-C.
With a command, run it with KUBECONFIG set, take the cluster down, and exit with the command's status.`,
		Example: `  mcosim up
  mcosim up featuregate-day0 --variant bug -- kubectl get mcp
  mcosim up --mco ~/src/machine-config-operator -- ./e2e.test -test.v`,
		Args:              scenarioThenCommand,
		ValidArgsFunction: cobra.FixedCompletions(a.catalog.Names(), cobra.ShellCompDirectiveDefault),
		RunE:              a.action(u.run),
	}
	flags := u.command.Flags()
	flags.StringVar(&u.install.Variant, "variant", "", "the scenario's variant (default: its last)")
	flags.StringVar(&u.install.Platform, "platform", "", strings.Join(mco.Platforms(), ", ")+" (default: the scenario's, or aws)")
	addReleaseFlag(u.command, &u.install.Release, "the release (default: the build's, the scenario's, or the newest)")
	addCountFlag(u.command, "masters", 1, &u.install.Masters)
	addCountFlag(u.command, "workers", 0, &u.install.Workers)
	flags.StringVar(&u.options.Nodes, "nodes", nodes.Auto, "where nodes run: "+strings.Join(nodes.Names(), ", "))
	flags.StringVar(&u.kubeconfig, "kubeconfig", "", "write the kubeconfig to this new `file`, once the cluster is ready")
	u.mco = addMCOFlags(u.command)
	complete(u.command, "platform", mco.Platforms())
	complete(u.command, "nodes", nodes.Names())
	return u.command
}

func addCountFlag(command *cobra.Command, name string, least int, count **int) {
	command.Flags().Func(name, "the `number` of "+name+" (default: the scenario's, or 3)", func(text string) error {
		n, err := strconv.Atoi(text)
		if *count = &n; err != nil || n < least {
			return fmt.Errorf("want a whole number from %d up", least)
		}
		return nil
	})
}

func splitAtDash(command *cobra.Command, args []string) (before, after []string) {
	if dash := command.ArgsLenAtDash(); dash >= 0 {
		return args[:dash], args[dash:]
	}
	return args, nil
}

func scenarioThenCommand(command *cobra.Command, args []string) error {
	switch names, words := splitAtDash(command, args); {
	case len(names) > 1:
		return errors.New("name at most one scenario, and put -- before a command")
	case len(words) == 0 && command.ArgsLenAtDash() >= 0:
		return errors.New("no command follows --")
	}
	return nil
}

func (u *upCommand) run(ctx context.Context, args []string) (err error) {
	names, words := splitAtDash(u.command, args)
	if err := u.checkInput(names, words); err != nil {
		return exit.BadInput.Wrap(err)
	}
	u.mco.Release, u.mco.Nodes, u.options.Progress = u.install.Release, u.options.Nodes, u.stderr
	if u.options.Components, err = u.openBuild(ctx, *u.mco); err != nil {
		return err
	}
	u.cleansUp.Store(true)
	harness, err := suite.Up(ctx, u.options, u.install)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, harness.Close()) }()
	if len(words) == 0 {
		return hold(ctx, harness, u.kubeconfig, u.stdout)
	}
	access, err := harness.Stand(u.kubeconfig)
	if err != nil {
		return err
	}
	ctx, done := harness.WhileUp(ctx)
	defer done()
	cmd := exec.Command(words[0], words[1:]...)
	cmd.Env = slices.Concat(os.Environ(), access.Registry, []string{"KUBECONFIG=" + access.Kubeconfig})
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, term.Unguarded(u.stdout), term.Unguarded(u.stderr)
	status, err := owner.RunAttached(ctx, cmd)
	u.code = exit.Code(status)
	return err
}

// checkInput finds mistakes before the install is waited for.
func (u *upCommand) checkInput(names, words []string) (err error) {
	if len(names) > 0 {
		scenarios, err := u.catalog.Load(names...)
		if err != nil {
			return err
		}
		if len(scenarios) > 1 {
			return fmt.Errorf("%s has %d scenarios; name one of its files", names[0], len(scenarios))
		}
		u.install.Scenario = scenarios[0]
	}
	if len(words) > 0 {
		if _, err := exec.LookPath(words[0]); err != nil {
			return err
		}
	}
	if u.kubeconfig == "" {
		return nil
	}
	if u.kubeconfig, err = filepath.Abs(u.kubeconfig); err != nil {
		return err
	}
	return suite.CheckKubeconfig(u.kubeconfig)
}

// hold says how to reach the harness's cluster, and keeps it up until Ctrl-C.
func hold(ctx context.Context, harness *suite.Harness, kubeconfig string, w io.Writer) error {
	access, err := harness.Stand(kubeconfig)
	if err != nil {
		return err
	}
	fmt.Fprintf(w, "\nEach machine's disk, with its log:\n  %s\nFor a program that pulls the payload's images:\n  export %s\n"+
		"The cluster is up until Ctrl-C:\n  export KUBECONFIG=%s\n  kubectl get mcp,mc,co,nodes\n",
		strings.Join(access.Disks, "\n  "), shellescape.QuoteCommand(access.Registry), shellescape.Quote(access.Kubeconfig))
	up, done := harness.WhileUp(ctx)
	defer done()
	<-up.Done()
	return harness.Lost()
}
