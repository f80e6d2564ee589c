package explain

import (
	"fmt"
	"io"
	"strings"

	"github.com/mcosim/mcosim/harness/internal/command/evidence"
	"github.com/mcosim/mcosim/harness/internal/output/term"
	"github.com/mcosim/mcosim/harness/internal/result"
	"github.com/mcosim/mcosim/internal/prose"
)

// shownItems is how many nodes, scenarios or notes fit on the screen. JSON has the rest.
const shownItems = 6

var headlines = map[Kind]string{
	InstallDrift:   "install drift: the cluster never rendered the config that these nodes were served",
	DeletedConfig:  "deleted config: nodes need a rendered config that has been deleted",
	DiskDrift:      "disk drift: a node differs from the config that it should have",
	KargsFailure:   "kernel arguments: a node cannot bring its arguments into line with its config",
	Unreconcilable: "unreconcilable: the update changes what a node cannot change",
	OtherFailure:   "a node is degraded, but not by drift that mcosim knows",

	Kind(evidence.RenderFailure):     "render failure: a pool's MachineConfigs cannot be made into one config",
	Kind(evidence.UnfinishedInstall): "unfinished install: the pool has never reached a config, which is the usual mark of install drift",
	Kind(evidence.PoolFailure):       "stuck pool: the pool is degraded, paused or still updating",
	Kind(evidence.UnavailableNode):   "unavailable node: a node is not Ready, or is cordoned, and may hold up its pool",
	Kind(evidence.OperatorFailure):   "operator failure: the cluster has not reached its release, or cannot keep it",
	Kind(evidence.InstallFailure):    "install failure: bootstrap or the installer gave up",
}

// Text writes the explanation for people.
func (e *Explanation) Text(w io.Writer, color bool) error {
	out := &term.Printer{Color: color}
	shown := map[[2]string]bool{}
	for _, finding := range e.Findings {
		finding.print(out)
		fresh := unseen(finding.Causes, shown)
		if len(fresh) > 0 {
			out.Line("")
			out.Causes("  ", fresh)
		}
		if repeats := len(finding.Causes) - len(fresh); repeats > 0 {
			out.Line("  ", term.Faint(fmt.Sprintf("with %d of the causes above", repeats)))
		}
		out.Line("")
	}
	printList(out, "note     ", e.Notes)
	printList(out, "not seen ", e.NotModelled)
	if len(e.Scenarios) > 0 {
		out.Labelled("", "same as  ", prose.Abridge(e.Scenarios, shownItems)+"  (mcosim run NAME replays one)")
	}
	out.Line("", term.Faint("verdict  "), e.verdict())
	printList(out, "fetch    ", e.Needed)
	printList(out, "next     ", e.Next)
	return out.Flush(w)
}

func (e *Explanation) verdict() term.Span {
	switch {
	case e.Verdict == result.Drift:
		return term.Red("drift")
	case e.Verdict == result.Unknown:
		return term.Yellow("unknown")
	case len(e.Findings) > 0:
		return term.Green("match")
	}
	return term.Green("match: the cluster has the config of every node, and nothing is degraded, stuck or unjoined")
}

func (f Finding) print(out *term.Printer) {
	if headline := headlines[f.Kind]; headline != "" {
		out.Line("", term.Bold(headline))
	}
	if f.Pool != "" {
		out.Labelled("  ", "pool    ", f.Pool)
	}
	if len(f.Nodes) > 0 {
		out.Labelled("  ", "nodes   ", prose.Abridge(f.Nodes, shownItems))
	}
	if f.Reason != "" {
		out.Labelled("  ", "reason  ", f.Reason)
	}
	width := max(len(f.First.From), len(f.Second.From))
	if f.First.Config != "" {
		out.Line("  ", term.Red(fmt.Sprintf("- %-*s  ", width, f.First.From)), term.Plain(f.First.Config))
	}
	if f.Second.Config != "" || f.Second.From == "node" {
		out.Line("  ", term.Green(fmt.Sprintf("+ %-*s  ", width, f.Second.From)), term.Plain(f.Second.Config))
	}
}

func printList(out *term.Printer, label string, items []string) {
	if len(items) > shownItems {
		items = append(items[:shownItems:shownItems], fmt.Sprintf("… and %d more (-o json has them)", len(items)-shownItems))
	}
	if len(items) > 0 {
		out.Labelled("", label, strings.Join(items, "\n"))
	}
}
