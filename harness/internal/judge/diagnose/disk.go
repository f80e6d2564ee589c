package diagnose

import (
	"cmp"

	"github.com/mcosim/mcosim/harness/internal/result"
	"github.com/mcosim/mcosim/internal/machine"
)

// OnDisk returns a finding of a machine's audit as a cause. The config is the first side.
func OnDisk(d machine.Disagreement) result.Cause {
	field := map[machine.Part]string{
		machine.PartArg: "kernelArguments", machine.PartOSImage: "osImageURL", machine.PartConfig: "config",
		machine.PartExtension: "extensions", machine.PartKernel: "kernelType",
	}
	cause := result.Cause{Path: cmp.Or(field[d.Part], d.Name), Change: result.Content, Diff: d.Text}
	switch d.Fault {
	case machine.Missing:
		cause.Change, cause.Diff = result.Removed, "-"+d.Name
	case machine.Extra, machine.Doubled:
		cause.Change, cause.Diff = result.Added, "+"+d.Name
	case machine.Reordered:
		cause.Change = result.Order
	case machine.OtherMode:
		cause.Change = result.Mode
	}
	return cause
}
