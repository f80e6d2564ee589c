package machine

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"

	"github.com/mcosim/mcosim/internal/ostree"
)

// Disagreement is one way in which a machine differs from a config.
type Disagreement struct {
	Part  Part
	Fault Fault
	// Name is the path or the argument, if the part has one.
	Name string
	// Text says it all, for people.
	Text string
}

// Part is what a Disagreement is about.
type Part string

// The parts of a machine that are audited.
const (
	PartFile      Part = "file"
	PartUnit      Part = "unit"
	PartSSHKey    Part = "SSH key"
	PartBundle    Part = "CA bundle"
	PartPassword  Part = "password"
	PartExtension Part = "extension"
	PartKernel    Part = "kernel type"
	PartArg       Part = "kernel argument"
	PartOSImage   Part = "OS image"
	PartConfig    Part = "config"
)

// Fault is what is wrong with a Part.
type Fault string

// The faults.
const (
	Missing       Fault = "is missing"
	Extra         Fault = "is extra"
	Doubled       Fault = "is doubled"
	Reordered     Fault = "is reordered"
	OtherContents Fault = "has other contents"
	OtherMode     Fault = "has another mode"
	OtherOwner    Fault = "has another owner"
	OtherState    Fault = "is in another state"
	Unread        Fault = "has not been read"
	Unreadable    Fault = "cannot be read"
)

func disagreement(part Part, name string, fault Fault) Disagreement {
	return Disagreement{part, fault, name, fmt.Sprintf("%s %s %s", part, name, fault)}
}

// Texts returns the text of each disagreement.
func Texts(disagreements []Disagreement) (texts []string) {
	for _, d := range disagreements {
		texts = append(texts, d.Text)
	}
	return texts
}

// Audit lists every way in which a machine's files, units, services, core user, packages,
// OS image and command line differ from a config, whatever the daemon believes or exempts.
//
// The command line should be the base arguments, the config's and the tuning
// file's. If several of these have an argument, the highest count is expected.
func Audit(s Snapshot, config *mcfgv1.MachineConfig) []Disagreement {
	wanted, err := LayoutOf(config.Spec.Config.Raw)
	if err != nil {
		return []Disagreement{{PartConfig, Unreadable, config.Name, fmt.Sprintf("config %s cannot be read: %v", config.Name, err)}}
	}
	found := slices.Concat(s.auditFiles(wanted), s.auditUnits(wanted), s.auditServices(wanted), s.auditSSHKeys(wanted),
		s.auditPassword(wanted), s.auditExtensions(config.Spec.Extensions), s.auditKernel(config.Spec))
	if image := config.Spec.OSImageURL; image != "" && image != s.OSImage {
		found = append(found, Disagreement{PartOSImage, OtherContents, "", fmt.Sprintf("OS image is %s, not %s", s.OSImage, image)})
	}
	tuning, _ := wanted.At(TuningPath)
	args := slices.DeleteFunc(ostree.SplitArgs(config.Spec.KernelArguments...), func(arg string) bool { return arg == "" })
	return append(found, s.auditCmdline(wanted.IgnitionArgs(s.BaseCmdline), args, ostree.ParseTuning(tuning.Contents))...)
}

func (s Snapshot) auditFiles(wanted *Layout) []Disagreement {
	var found []Disagreement
	for _, entry := range wanted.Entries {
		part := PartFile
		if entry.Unit {
			part = PartUnit
		}
		owner, unknownOwner := entry.OwnerOn(s.File)
		switch file, ok := s.Files[entry.Path]; {
		case !ok, InOSImage(entry.Path): // a real daemon's root lets it write there, which a real node would not
			found = append(found, disagreement(part, entry.Path, Missing))
		case slices.Contains(s.Delivered, entry.Path): // the ControllerConfig decides
		case entry.Appends && !bytes.HasSuffix(file.Contents, entry.Contents), !entry.Appends && !bytes.Equal(file.Contents, entry.Contents):
			found = append(found, disagreement(part, entry.Path, OtherContents))
		case file.Mode != entry.Mode:
			text := fmt.Sprintf("%s %s has mode %04o, not %04o", part, entry.Path, uint32(file.Mode), uint32(entry.Mode))
			found = append(found, Disagreement{part, OtherMode, entry.Path, text})
		case unknownOwner == nil && file.Owner != owner:
			found = append(found, Disagreement{part, OtherOwner, entry.Path, fmt.Sprintf("%s %s has owner %s, not %s", part, entry.Path, file.Owner, owner)})
		}
	}
	return found
}

// auditSSHKeys compares the keys that let the core user in, wherever the OS keeps them.
func (s Snapshot) auditSSHKeys(wanted *Layout) []Disagreement {
	place, want := SSHKeysPath, keysIn(wanted.SSHKeys)
	var got []string
	for _, path := range []string{SSHKeysPath, SSHKeysFragmentPath} {
		if entry, managed := wanted.At(path); managed {
			want = append(want, keysIn(entry.Contents)...)
		}
		if file, ok := s.File(path); ok {
			place, got = path, append(got, keysIn(file.Contents)...)
		}
	}
	var found []Disagreement
	note := func(fault Fault, keys, others []string) {
		if slices.ContainsFunc(keys, func(key string) bool { return !slices.Contains(others, key) }) {
			found = append(found, Disagreement{PartSSHKey, fault, place, fmt.Sprintf("an SSH key in %s %s", place, fault)})
		}
	}
	note(Missing, want, got)
	note(Extra, got, want)
	// sshd reads the keys as the user who logs in.
	_, managed := wanted.At(place)
	if file, _ := s.File(place); len(found) == 0 && len(got) > 0 && !managed && file.Owner.UID != CoreOwner.UID && file.Mode&0o004 == 0 {
		found = append(found, Disagreement{PartSSHKey, OtherOwner, place, "core cannot read the SSH keys in " + place})
	}
	return found
}

func keysIn(file []byte) (keys []string) {
	for line := range strings.Lines(string(file)) {
		if key := strings.TrimSpace(line); key != "" {
			keys = append(keys, key)
		}
	}
	return keys
}

func (s Snapshot) auditCmdline(base, config []string, tunings []ostree.Tuning) []Disagreement {
	var tuned []string
	for _, line := range tunings {
		deleted := func(arg string) bool { return arg == line.Arg }
		tuned = slices.DeleteFunc(tuned, deleted)
		if line.Delete {
			base, config = slices.DeleteFunc(base, deleted), slices.DeleteFunc(config, deleted)
		} else {
			tuned = append(tuned, line.Arg)
		}
	}
	var found []Disagreement
	all := slices.Concat(base, config, tuned, s.Cmdline)
	for i, arg := range all {
		switch got, want := count(s.Cmdline, arg), max(count(base, arg), count(config, arg), count(tuned, arg)); {
		case got == want || slices.Index(all, arg) < i: // as wanted, or reported already
		case got < want:
			found = append(found, disagreement(PartArg, arg, Missing))
		case want == 0:
			found = append(found, disagreement(PartArg, arg, Extra))
		default:
			found = append(found, disagreement(PartArg, arg, Doubled))
		}
	}
	// Where the two lists stand relative to each other is the tool's choice.
	base = slices.DeleteFunc(base, func(arg string) bool { return slices.Contains(config, arg) })
	if len(found) == 0 && (!inOrder(base, s.Cmdline) || !inOrder(config, s.Cmdline)) {
		text := fmt.Sprintf("kernel arguments are reordered: %v, not %v", s.Cmdline, slices.Concat(base, config))
		found = append(found, Disagreement{PartArg, Reordered, "", text})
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
