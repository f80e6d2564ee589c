package fakenode

import (
	"bytes"
	"fmt"
	"slices"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"

	"github.com/mcosim/mcosim/fakenode/internal/kargs"
	"github.com/mcosim/mcosim/fakenode/internal/layout"
)

// Disagreements lists every way in which the machine's files, units, OS image
// and command line differ from a config, whatever the daemon believes or exempts.
//
// The command line should be the base arguments, the config's and the tuning
// file's. An argument that several of these bring should stand as often as the
// one that has it most.
func (s Snapshot) Disagreements(config *mcfgv1.MachineConfig) []string {
	wanted, err := layout.Of(config.Spec.Config.Raw)
	if err != nil {
		return []string{fmt.Sprintf("config %s cannot be read: %v", config.Name, err)}
	}
	found := s.auditFiles(wanted)
	if image := config.Spec.OSImageURL; image != "" && image != s.OSImage {
		found = append(found, fmt.Sprintf("OS image is %s, not %s", s.OSImage, image))
	}
	tuning, _ := wanted.At(tuningPath)
	args := slices.DeleteFunc(kargs.Split(config.Spec.KernelArguments...), func(arg string) bool { return arg == "" })
	return append(found, s.auditCmdline(args, kargs.ParseTuning(tuning.Contents))...)
}

func (s Snapshot) auditFiles(wanted *layout.Layout) []string {
	var found []string
	for _, entry := range wanted.Entries {
		kind := "file"
		if entry.Unit {
			kind = "unit"
		}
		switch file, ok := s.Files[entry.Path]; {
		case !ok:
			found = append(found, fmt.Sprintf("%s %s is missing", kind, entry.Path))
		case slices.Contains(s.Delivered, entry.Path):
		case entry.Appends && !bytes.HasSuffix(file.Contents, entry.Contents), !entry.Appends && !bytes.Equal(file.Contents, entry.Contents):
			found = append(found, fmt.Sprintf("%s %s has other contents", kind, entry.Path))
		case file.Mode != entry.Mode:
			found = append(found, fmt.Sprintf("%s %s has mode %04o, not %04o", kind, entry.Path, uint32(file.Mode), uint32(entry.Mode)))
		}
	}
	return found
}

func (s Snapshot) auditCmdline(config []string, tunings []kargs.Tuning) []string {
	base := slices.Clone(s.BaseCmdline)
	var tuned []string
	for _, line := range tunings {
		deleted := func(arg string) bool { return arg == line.Arg }
		if tuned = slices.DeleteFunc(tuned, deleted); line.Delete {
			base, config = slices.DeleteFunc(base, deleted), slices.DeleteFunc(config, deleted)
		} else {
			tuned = append(tuned, line.Arg)
		}
	}
	var found []string
	all := slices.Concat(base, config, tuned, s.Cmdline)
	for i, arg := range all {
		switch got, want := count(s.Cmdline, arg), max(count(base, arg), count(config, arg), count(tuned, arg)); {
		case got == want || slices.Index(all, arg) < i:
		case got < want:
			found = append(found, fmt.Sprintf("kernel argument %s is missing", arg))
		case want == 0:
			found = append(found, fmt.Sprintf("kernel argument %s is extra", arg))
		default:
			found = append(found, fmt.Sprintf("kernel argument %s is doubled", arg))
		}
	}
	// Where the two lists stand relative to each other is the tool's choice.
	base = slices.DeleteFunc(base, func(arg string) bool { return slices.Contains(config, arg) })
	if len(found) == 0 && (!inOrder(base, s.Cmdline) || !inOrder(config, s.Cmdline)) {
		found = append(found, fmt.Sprintf("kernel arguments are reordered: %v, not %v", s.Cmdline, slices.Concat(base, config)))
	}
	return found
}

func count(args []string, arg string) int {
	n := 0
	for _, other := range args {
		if other == arg {
			n++
		}
	}
	return n
}

// inOrder reports whether wanted is a subsequence of args.
func inOrder(wanted, args []string) bool {
	for _, arg := range args {
		if len(wanted) > 0 && wanted[0] == arg {
			wanted = wanted[1:]
		}
	}
	return len(wanted) == 0
}
