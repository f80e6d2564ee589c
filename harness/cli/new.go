package cli

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"al.essio.dev/pkg/shellescape"
	"github.com/spf13/cobra"

	"github.com/mcosim/mcosim/harness/internal/command/scaffold"
	"github.com/mcosim/mcosim/harness/internal/output/term"
	"github.com/mcosim/mcosim/internal/exit"
)

type newCommand struct {
	*app
	request scaffold.Request
	output  *format
}

type newScenario struct {
	File string `json:"file"`
	*scaffold.Draft
}

func (a *app) newCommand() *cobra.Command {
	n := &newCommand{app: a}
	command := &cobra.Command{
		Use:   "new NAME",
		Short: "Start a scenario, blank or from an installer directory or evidence",
		Long: `New writes NAME.yaml, and never overwrites a file. Without --from that is a commented
scenario which passes as it stands.

With --from it replays an installer directory, a must-gather, a log bundle or a run's
artifacts. Secrets and the lines of your own files and units get stand-ins. The lines that
differ in the operator's files are what is expected. Where no release value explains them,
each side is given what it was seen to have. The first release that is healthy as shipped
is the fixed variant.

It exits 1 if it wrote a scenario in which the model does not reproduce the evidence.`,
		Example: `  mcosim new my-bug
  mcosim new my-bug --from my-cluster/ --release 4.6
  mcosim new scenarios/my-bug --from must-gather.tar.gz --from mcs-machine-config-content.json`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              a.action(n.run),
	}
	command.Flags().StringArrayVar(&n.request.From, "from", nil, "an installer directory or evidence; repeat it for each `path` of the evidence")
	addReleaseFlag(command, &n.request.Release, "the release (default: the evidence's, or else the newest)")
	n.output = addOutputFlag(command, formatText, formatJSON)
	return command
}

func (n *newCommand) run(ctx context.Context, args []string) (err error) {
	stem := strings.TrimSuffix(args[0], ".yaml")
	created := newScenario{File: stem + ".yaml"}
	n.request.Name = filepath.Base(stem)
	if len(n.request.From) > 0 {
		if n.request.Known, err = n.catalog.All(); err != nil {
			return err
		}
	}
	if created.Draft, err = scaffold.New(ctx, n.request); err != nil {
		return err
	}
	if err := createFile(created.File, created.YAML); err != nil {
		return err
	}
	if len(created.Failures) > 0 {
		n.code = exit.Finding
	}
	return show(n.app, n.output, created, created.print)
}

func createFile(name string, contents []byte) error {
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	switch {
	case errors.Is(err, fs.ErrExist):
		return exit.BadInput.Errorf("%s exists; choose another name, or remove it", name)
	case errors.Is(err, fs.ErrNotExist):
		return exit.BadInput.Wrap(err)
	case err != nil:
		return err
	}
	_, err = file.Write(contents)
	if err = errors.Join(err, file.Close()); err != nil {
		return errors.Join(err, os.Remove(name))
	}
	return nil
}

func (s newScenario) print(w io.Writer, color bool) error {
	out := term.Printer{Color: color}
	out.Line("", term.Plain("Wrote "), term.Bold(s.File), term.Plain(" for "+s.Release+": "+strings.Join(s.Variants, ", ")))
	for _, note := range s.Notes {
		out.Line("  ", term.Plain(note))
	}
	for _, failure := range s.Failures {
		out.Line("  ", term.Red("fails at "+failure.Where))
		out.Labelled("    ", "wanted  ", failure.Wanted)
		out.Labelled("    ", "got     ", failure.Got)
	}
	out.Line("", term.Plain("Run it with: mcosim run "+shellescape.Quote(s.File)+" --backend memory"))
	return out.Flush(w)
}
