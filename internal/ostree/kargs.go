package ostree

import (
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/mcosim/mcosim/internal/release"
)

// SplitArgs breaks entries at ASCII white space outside double quotes, which stay
// in the argument. There are no escapes. Each piece is then trimmed of Unicode
// white space, which can leave it empty.
func SplitArgs(entries ...string) []string {
	var args []string
	add := func(arg string) {
		if arg != "" {
			args = append(args, strings.TrimSpace(arg))
		}
	}
	for _, entry := range entries {
		start, quoted := 0, false
		for i := range len(entry) {
			switch {
			case entry[i] == '"':
				quoted = !quoted
			case !quoted && strings.IndexByte(" \t\n\r\f\v", entry[i]) >= 0:
				add(entry[start:i])
				start = i + 1
			}
		}
		add(entry[start:])
	}
	return args
}

// ArgsChange is one call of rpm-ostree kargs.
type ArgsChange struct {
	Delete, DeleteIfPresent, Append []string
}

// PlanArgs returns the call that leads from one config's arguments to another's.
// Only a shuffling policy draws from rng.
func PlanArgs(policy release.KernelArgs, from, to []string, rng *rand.Rand) ArgsChange {
	if policy.Split {
		from, to = SplitArgs(from...), SplitArgs(to...)
	}
	if policy.Strategy == release.KernelArgsDifference {
		from, to = without(from, to), without(to, from)
	}
	if policy.Shuffled {
		to = slices.Clone(to)
		rng.Shuffle(len(to), func(i, j int) { to[i], to[j] = to[j], to[i] })
	}
	if policy.DeleteIfPresent {
		return ArgsChange{DeleteIfPresent: from, Append: to}
	}
	return ArgsChange{Delete: from, Append: to}
}

func without(args, unwanted []string) []string {
	return slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return slices.Contains(unwanted, arg) })
}

// Flags returns the call's command line after "rpm-ostree kargs".
func (c ArgsChange) Flags() []string {
	var flags []string
	add := func(flag string, args []string) {
		for _, arg := range args {
			flags = append(flags, flag+arg)
		}
	}
	add("--delete=", c.Delete)
	add("--delete-if-present=", c.DeleteIfPresent)
	add("--append=", c.Append)
	return flags
}

// Tuning is one line of the tuning file.
type Tuning struct {
	Arg    string
	Delete bool
}

// ParseTuning reads the lines "ADD arg" and "DELETE arg", and skips all others.
func ParseTuning(data []byte) []Tuning {
	var tunings []Tuning
	for line := range strings.Lines(string(data)) {
		verb, arg, _ := strings.Cut(line, " ")
		if arg = strings.TrimSpace(arg); arg != "" && (verb == "ADD" || verb == "DELETE") {
			tunings = append(tunings, Tuning{Arg: arg, Delete: verb == "DELETE"})
		}
	}
	return tunings
}
