// Package ostree models a deployment, and what rpm-ostree does and refuses to
// do to its kernel arguments.
package ostree

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mcosim/mcosim/internal/release"
)

// Deployment is a bootable OS. Nothing records who added which argument.
type Deployment struct {
	Image    string     `json:"image"`
	OS       release.OS `json:"os"`
	Args     []string   `json:"args"`
	Packages Packages   `json:"packages,omitzero"`
}

// Finalized returns the deployment as it boots. Its arguments pass through the
// boot loader as one line, so one that holds a space comes back as several.
func (d Deployment) Finalized() Deployment {
	d.Args = SplitArgs(strings.Join(parse(d.OS, d.Args), " "))
	return d
}

// parse reads stored arguments back as ostree does. An old one splits them at
// every space, quoted or not, and an older one then groups them by key.
func parse(tool release.OS, stored []string) []string {
	line := strings.Join(stored, " ")
	words := SplitArgs(line)
	if !tool.UnderstandsQuotes {
		words = strings.FieldsFunc(line, func(r rune) bool { return r == ' ' })
	}
	var args []string
	for _, word := range words {
		args = slices.Insert(args, appendAt(tool, args, word), word)
	}
	return args
}

// Refusal is an error of rpm-ostree, in its own words.
type Refusal string

func (r Refusal) Error() string { return string(r) }

// Edit returns args as the rpm-ostree of the given OS would change them.
func Edit(tool release.OS, args []string, change ArgsChange) ([]string, error) {
	switch {
	case len(change.DeleteIfPresent) > 0 && !tool.DeletesIfPresent:
		return nil, Refusal("Unknown option --delete-if-present=" + change.DeleteIfPresent[0])
	case len(change.Delete) > 0 && len(change.Append) > 0 && !tool.DeletesAndAppends:
		return nil, Refusal("Cannot specify both --delete and --append")
	}
	if tool.UnderstandsQuotes {
		// ostree fails an assertion on an unclosed quote, until 2026.2.
		if slices.ContainsFunc(slices.Concat(change.Delete, change.Append), func(arg string) bool { return strings.Count(arg, `"`)%2 == 1 }) {
			return nil, Refusal("Bus owner changed, aborting. This likely means the daemon crashed")
		}
		change.Delete, change.Append = SplitArgs(change.Delete...), SplitArgs(change.Append...)
	}
	args = parse(tool, args)
	edited := slices.Clone(args)
	var err error
	for _, arg := range change.Delete {
		if edited, err = remove(tool, edited, arg); err != nil {
			return nil, err
		}
	}
	for _, arg := range change.Append {
		edited = slices.Insert(edited, appendAt(tool, edited, arg), arg)
	}
	for _, arg := range change.DeleteIfPresent {
		if !slices.Contains(args, arg) {
			continue
		}
		if edited, err = remove(tool, edited, arg); err != nil {
			return nil, err
		}
	}
	return edited, nil
}

func key(arg string) string {
	key, _, _ := strings.Cut(arg, "=")
	return key
}

// withKey returns the positions of the arguments that share arg's key.
func withKey(args []string, arg string) []int {
	var positions []int
	for i, other := range args {
		if key(other) == key(arg) {
			positions = append(positions, i)
		}
	}
	return positions
}

func appendAt(tool release.OS, args []string, arg string) int {
	if siblings := withKey(args, arg); !tool.AppendsLast && len(siblings) > 0 {
		return siblings[len(siblings)-1] + 1
	}
	return len(args)
}

func remove(tool release.OS, args []string, arg string) ([]string, error) {
	siblings, exact, bare := withKey(args, arg), slices.Index(args, arg), key(arg) == arg
	switch {
	case len(siblings) == 0:
		return nil, Refusal(fmt.Sprintf("No key '%s' found", key(arg)))
	case bare && len(siblings) == 1:
		exact = siblings[0]
	case bare && (exact < 0 || !tool.DeletesBareKey):
		return nil, Refusal(fmt.Sprintf("Multiple values for key '%s' found", arg))
	case exact < 0:
		return nil, Refusal(fmt.Sprintf("No karg '%s' found", arg))
	}
	return slices.Delete(args, exact, exact+1), nil
}
