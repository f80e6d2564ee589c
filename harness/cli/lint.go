package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/mcosim/mcosim/harness/internal/scenario"
	"github.com/mcosim/mcosim/harness/internal/suite"
	"github.com/mcosim/mcosim/harness/internal/term"
	"github.com/mcosim/mcosim/internal/exit"
	"github.com/mcosim/mcosim/internal/manifest"
)

type lintReport struct {
	Files    int               `json:"files"`
	Problems scenario.Problems `json:"problems"`
}

func (a *app) lintCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "lint FILE...",
		Short: "Find every mistake in scenario files",
		Long: `Lint reports all mistakes at once, each with its file, its line and what to do.
A folder stands for the YAML and JSON files in it. It exits 2 if there are any.`,
		Example:           "  mcosim lint my-bug.yaml\n  mcosim lint scenarios/ -o json",
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: filesEndingIn("yaml", "yml", "json"),
	}
	output := addOutputFlag(command, formatText, formatJSON)
	command.RunE = a.action(func(_ context.Context, paths []string) error {
		report := lintReport{Problems: scenario.Problems{}}
		for _, path := range paths {
			for _, file := range filesIn(path) {
				report.add(file)
			}
		}
		if len(report.Problems) > 0 {
			a.code = exit.BadInput
		}
		return show(a, output, &report, report.print)
	})
	return command
}

// filesIn returns the scenario files of a folder, and any other path as it is.
func filesIn(path string) []string {
	var files []string
	entries, _ := os.ReadDir(path) // reading the path as a file reports what is wrong
	for _, entry := range entries {
		if !entry.IsDir() && manifest.HasExtension(entry.Name()) {
			files = append(files, filepath.Join(path, entry.Name()))
		}
	}
	if len(files) == 0 {
		return []string{path}
	}
	return files
}

func (r *lintReport) add(file string) {
	r.Files++
	_, err := suite.ReadFile(file)
	if problems, ok := errors.AsType[scenario.Problems](err); ok {
		r.Problems = append(r.Problems, problems...)
	} else if unreadable, ok := errors.AsType[*os.PathError](err); ok {
		r.Problems = append(r.Problems, scenario.Problem{File: file, Message: unreadable.Err.Error()})
	} else if err != nil {
		r.Problems = append(r.Problems, scenario.Problem{File: file, Message: err.Error()})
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
		out.Line("", term.Green("no problems"), term.Plain(" in "+term.Count(r.Files, "file")))
	} else {
		out.Line("", term.Red(term.Count(len(r.Problems), "problem")), term.Plain(" in "+term.Count(r.Files, "file")))
	}
	return out.Flush(w)
}
