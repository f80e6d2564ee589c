package diagnose

import (
	"cmp"

	"github.com/mcosim/mcosim/harness/internal/result"
	"github.com/mcosim/mcosim/internal/machine"
	"github.com/mcosim/mcosim/internal/mask"
)

// OnDisk returns a finding of a machine's audit as a cause, masked. The config is the first side.
func OnDisk(d machine.Disagreement) result.Cause {
	name := mask.Text(d.Name)
	field := map[machine.Part]string{machine.PartArg: "kernelArguments", machine.PartOSImage: "osImageURL", machine.PartConfig: "config"}
	cause := result.Cause{Path: cmp.Or(field[d.Part], name), Change: result.Content, Diff: mask.Text(d.Text)}
	switch d.Fault {
	case machine.Missing:
		cause.Change, cause.Diff = result.Removed, "-"+name
	case machine.Extra, machine.Doubled:
		cause.Change, cause.Diff = result.Added, "+"+name
	case machine.Reordered:
		cause.Change = result.Order
	case machine.OtherMode:
		cause.Change = result.Mode
	}
	return cause
}
