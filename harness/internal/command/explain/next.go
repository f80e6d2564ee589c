package explain

import (
	"cmp"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"github.com/mcosim/mcosim/harness/internal/result"
)

// cures says what to do about drift, where the node's message has no cure of its own.
var cures = map[Kind]string{
	Comparison:     "make the inputs behind these causes agree",
	InstallDrift:   "make the inputs behind these causes agree, and install again; mcosim check tries an install directory first",
	DeletedConfig:  "create the config again from /etc/machine-config-daemon/currentconfig on a node that runs it",
	DiskDrift:      "restore on <node> what its config says, or create /run/machine-config-daemon-force there to skip the validation, which reboots the node",
	KargsFailure:   "bring the arguments of <node> into line with its current config: rpm-ostree kargs",
	Unreconcilable: "revert the MachineConfig that makes the change, or replace the pool's nodes",
}

// advise adds the next steps, so that no answer but a match ends without one.
func (e *Explanation) advise() {
	explained := map[string]bool{}
	for _, f := range e.Findings {
		// A pool's or the operator's message adds no step to that of the failure behind it.
		if f.Kind.IsSymptom() && explained[f.Pool] && f.do == "" {
			continue
		}
		explained[f.Pool], explained[""] = true, true
		node := "NODE"
		if len(f.Nodes) > 0 {
			node = shellescape.Quote(f.Nodes[0])
		}
		names := strings.NewReplacer("<node>", node, "<pool>", shellescape.Quote(cmp.Or(f.Pool, "POOL")))
		do := f.do
		if len(f.Causes) > 0 || f.Kind == DeletedConfig || f.Kind == Unreconcilable {
			do = cmp.Or(do, cures[f.Kind])
		}
		e.Needed, e.Next = append(e.Needed, names.Replace(f.fetch)), append(e.Next, names.Replace(do))
	}
	isEmpty := func(step string) bool { return step == "" }
	e.Needed, e.Next = slices.DeleteFunc(e.Needed, isEmpty), slices.DeleteFunc(e.Next, isEmpty)
	if e.Verdict != result.Match && len(e.Needed)+len(e.Next) == 0 {
		e.Needed = []string{"a new, whole must-gather once the cluster is at rest: oc adm must-gather"}
	}
}
