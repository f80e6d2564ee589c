package explore

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"github.com/mcosim/mcosim/harness/internal/component"
	"github.com/mcosim/mcosim/harness/internal/judge/diagnose"
	"github.com/mcosim/mcosim/harness/internal/judge/expect"
	"github.com/mcosim/mcosim/harness/internal/output/term"
	"github.com/mcosim/mcosim/harness/internal/result"
	"github.com/mcosim/mcosim/internal/prose"
)

const (
	indent = "      "
	// causesShown keeps a block short; a replay shows them all.
	causesShown = 3
)

// Text writes a block for each finding and error. dir is where the scenario files are, if anywhere.
func (r Report) Text(w io.Writer, dir string, color bool) error {
	out := &term.Printer{Color: color}
	for _, f := range r.Findings {
		f.print(out, dir, r.buildFlags())
		out.Line("")
	}
	for _, d := range r.Disagreements {
		out.Line("", term.Yellow("DIFF  "), term.Bold(fmt.Sprintf("run %d", d.Run)), term.Plain("  the model and the build disagree"))
		out.Labelled(indent, "given   ", listOf(d.Inputs))
		out.Labelled(indent, "then    ", strings.Join(d.Differences, "\n"))
		out.Labelled(indent, "again   ", r.again(d.Run))
		out.Line("")
	}
	for _, e := range r.Errors {
		out.Line("", term.Red("ERROR "), term.Bold(fmt.Sprintf("run %d", e.Run)))
		out.Labelled(indent, "given   ", listOf(e.Inputs))
		out.Labelled(indent, "error   ", e.Error)
		out.Labelled(indent, "again   ", r.again(e.Run))
		out.Line("")
	}
	totals := fmt.Sprintf("%s in %s of release %s, seed %d", prose.Count(len(r.Findings), "finding"), prose.Count(r.Runs, "run"), r.Release, r.Seed)
	if r.Shard != nil {
		totals += fmt.Sprintf(", shard %d/%d", r.Shard.Index, r.Shard.Count)
	}
	if len(r.Disagreements) > 0 {
		totals += "; " + prose.Count(len(r.Disagreements), "disagreement")
	}
	if len(r.Errors) > 0 {
		totals += "; " + prose.Count(len(r.Errors), "error")
	}
	out.Line("", term.Plain(totals))
	if dir == "" && len(r.Findings) > 0 {
		out.Line("", term.Faint("Add --out DIR to get each as a scenario file."))
	}
	return out.Flush(w)
}

// again is the command that plays one run alone.
func (r Report) again(run int) string {
	return fmt.Sprintf("mcosim explore --release %s --seed %d --runs %d --shard %[3]d/%[3]d", r.Release, r.Seed, run) + r.buildFlags()
}

// buildFlags leave the folder to the reader, since a report has no paths.
func (r Report) buildFlags() string {
	var names []string
	for i, played := range []result.Implementation{r.Components.Operator, r.Components.Controller, r.Components.Server, r.Components.Daemon} {
		if played == result.Real {
			names = append(names, component.Names()[i])
		}
	}
	if names == nil {
		return ""
	}
	return " --mco FOLDER --real " + strings.Join(names, ",")
}

func (f Finding) print(out *term.Printer, dir, buildFlags string) {
	out.Line("", term.Red("FOUND "), term.Bold(f.Name), term.Plain("  breaks "+string(f.Invariant)), term.Faint("  ("+prose.Count(f.Runs, "run")+")"))
	out.Labelled(indent, "given   ", listOf(f.Inputs))
	out.Labelled(indent, "then    ", f.Summary)
	if f.OnlyOnBuild {
		out.Labelled(indent, "model   ", "could not show this")
	}
	if f.Intermittent {
		out.Labelled(indent, "build   ", "shows this only now and then")
	}
	// The other invariants' summaries say all that their causes do.
	if f.Invariant == expect.MastersConfigExists {
		for _, cause := range f.Causes[:min(len(f.Causes), causesShown)] {
			out.Labelled(indent, "differs ", cause.Path+" ("+diagnose.DescribeChange(cause.Change)+")")
		}
		if more := len(f.Causes) - causesShown; more > 0 {
			out.Labelled(indent, "        ", fmt.Sprintf("and %d more", more))
		}
	}
	if dir == "" {
		return
	}
	command := "mcosim run " + shellescape.Quote(f.fileIn(dir)) + cmp.Or(buildFlags, " --backend memory")
	if f.ReplaySeed != 0 {
		command += fmt.Sprintf(" --seed %d", f.ReplaySeed)
	}
	out.Labelled(indent, "replay  ", command)
}

func listOf(inputs []string) string {
	if len(inputs) == 0 {
		return "a plain install"
	}
	return strings.Join(inputs, "\n")
}
