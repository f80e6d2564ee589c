package cli

import (
	"context"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/mcosim/mcosim/harness/internal/output/term"
	"github.com/mcosim/mcosim/harness/internal/scenario"
	"github.com/mcosim/mcosim/harness/internal/suite"
	"github.com/mcosim/mcosim/internal/exit"
	"github.com/mcosim/mcosim/internal/prose"
)

type lintReport struct {
	Files    int               `json:"files"`
	Problems scenario.Problems `json:"problems"`
}

func (a *app) lintCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "lint FILE|FOLDER...",
		Short: "Find every mistake in scenario files",
		Long: `Lint reports all mistakes at once, each with its file, its line and what to do.
It plays each variant in memory, to find the inputs that have no effect.
A folder stands for the YAML and JSON files in it. It exits 2 if there are any.`,
		Example:           "  mcosim lint my-bug.yaml\n  mcosim lint scenarios/ -o json",
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: filesEndingIn("yaml", "yml", "json"),
	}
	output := addOutputFlag(command, formatText, formatJSON)
	command.RunE = a.action(func(ctx context.Context, paths []string) error {
		report := lintReport{Problems: scenario.Problems{}}
		for _, path := range paths {
			report.addPath(ctx, path)
		}
		if len(report.Problems) > 0 {
			a.code = exit.BadInput
		}
		return show(a, output, &report, report.print)
	})
	return command
}

func (r *lintReport) addPath(ctx context.Context, path string) {
	files, err := suite.FilesAt(path)
	if err != nil {
		r.Problems = append(r.Problems, scenario.Problem{File: path, Message: err.Error()})
	}
	for _, file := range files {
		r.Files++
		r.Problems = append(r.Problems, suite.Lint(ctx, file)...)
	}
}

func (r *lintReport) print(w io.Writer, color bool) error {
	out := term.Printer{Color: color}
	for _, problem := range r.Problems {
		where := problem.File
		if problem.Line > 0 {
			where = fmt.Sprintf("%s:%d", where, problem.Line)
		}
		out.Line("", term.Bold(where+":"), term.Plain(" "+problem.Message))
	}
	if len(r.Problems) == 0 {
		out.Line("", term.Green("no problems"), term.Plain(" in "+prose.Count(r.Files, "file")))
	} else {
		out.Line("", term.Red(prose.Count(len(r.Problems), "problem")), term.Plain(" in "+prose.Count(r.Files, "file")))
	}
	return out.Flush(w)
}
