package check

import (
	"fmt"
	"io"
	"strings"

	"github.com/mcosim/mcosim/harness/internal/output/term"
	"github.com/mcosim/mcosim/harness/internal/result"
)

const (
	indent = "  "
	// shownIgnored keeps a whole installer directory to one screen.
	shownIgnored = 3
)

// Print writes the report for people.
func (r *Report) Print(w io.Writer, color bool) error {
	out := &term.Printer{Color: color}
	where := fmt.Sprintf(" on %s, platform %s", r.Release, r.Platform)
	switch {
	case len(r.Stops) > 0:
		out.Line("", term.Red("stops"), term.Plain(where+": the install ends on the bootstrap host."))
		for _, stop := range r.Stops {
			out.Line(indent, term.Bold(stop.File))
			out.Labelled(indent+indent, "program  ", stop.Program)
			out.Labelled(indent+indent, "reason   ", stop.Reason)
			out.Labelled(indent+indent, "cure     ", stop.Cure)
		}
	case r.Unhealthy != nil:
		out.Line("", term.Red("fails"), term.Plain(where+": the install does not end healthy."))
		for _, file := range r.Unhealthy.Files {
			out.Line(indent, term.Bold(file))
		}
		out.Labelled(indent+indent, "reason   ", r.Unhealthy.Reason)
	case r.Verdict == result.Match:
		out.Line("", term.Green("match"), term.Plain(where+": the cluster renders the config that the masters boot with, and ends healthy."))
	case r.Verdict == result.Drift:
		out.Line("", term.Red("drift"), term.Plain(where+": the masters boot with a config that the cluster never renders."))
		out.Mismatch(indent, *r.Mismatch)
		out.Causes(indent, r.Causes)
	default:
		out.Line("", term.Yellow("unknown"), term.Plain(where+": no drift was found, but not everything could be checked."))
	}
	out.Line("")
	if r.Mismatch != nil {
		r.printAdvice(out)
	}
	if len(r.Harmless) > 0 {
		list(out, "harmless", "the sides differ for "+strings.Join(r.Harmless, ", ")+", whose nodes boot from the cluster's config")
	}
	list(out, "not modelled", r.NotModelled...)
	list(out, "left out", r.LeftOut...)
	list(out, "assumed", r.Assumed...)
	list(out, "depends on", r.DependsOn...)
	if more := len(r.Ignored) - shownIgnored; more > 1 {
		list(out, "ignored", append(r.Ignored[:shownIgnored:shownIgnored], fmt.Sprintf("… and %d more; -o json lists them", more))...)
	} else {
		list(out, "ignored", r.Ignored...)
	}
	if r.Subject == result.AllModel {
		list(out, "judged by", "mcosim's model, whose hashes are not a real cluster's; --mco asks a real build")
	} else {
		list(out, "judged by", "the real build, on inputs from mcosim's model; any advice is the model's")
	}
	return out.Flush(w)
}

func (r *Report) printAdvice(out *term.Printer) {
	if r.StopsIn != "" {
		list(out, "stops in", r.StopsIn)
	} else if r.Subject == result.AllModel {
		list(out, "stops in", "not fixed in the newest release that mcosim knows")
	}
	if len(r.Workaround) > 0 {
		list(out, "workaround", r.Workaround...)
	} else {
		list(out, "workaround", "none found")
	}
}

func list(out *term.Printer, label string, lines ...string) {
	for _, line := range lines {
		out.Line(indent, term.Faint(fmt.Sprintf("%-14s", label)), term.Plain(line))
		label = ""
	}
}
