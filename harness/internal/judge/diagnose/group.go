package diagnose

import (
	"slices"
	"strings"

	"github.com/mcosim/mcosim/harness/internal/result"
)

// A Group is causes that are the same but for their paths.
type Group struct {
	Paths, MachineConfigs []string
	Change                result.Change
	Diff                  string
	Input                 *result.Input
	// Revealed says that the user asked to see the secrets in Diff.
	Revealed bool
}

// Groups joins the causes that have the same lines and the same input.
func Groups(causes []result.Cause) []Group {
	type identity struct {
		change result.Change
		edits  string
		input  result.Input
	}
	var groups []Group
	index := map[identity]int{}
	for _, cause := range causes {
		id := identity{change: cause.Change, edits: withoutHeadings(cause.Diff)}
		if cause.Input != nil {
			id.input = *cause.Input
		}
		i, seen := index[id]
		if !seen {
			i, index[id] = len(groups), len(groups)
			groups = append(groups, Group{Change: cause.Change, Diff: cause.Diff, Input: cause.Input, Revealed: cause.Revealed})
		}
		group := &groups[i]
		group.Paths = append(group.Paths, cause.Path)
		if group.Diff != cause.Diff {
			group.Diff = id.edits
		}
		if cause.MachineConfig != "" && !slices.Contains(group.MachineConfigs, cause.MachineConfig) {
			group.MachineConfigs = append(group.MachineConfigs, cause.MachineConfig)
		}
	}
	return groups
}

func withoutHeadings(diff string) string {
	return strings.Join(slices.DeleteFunc(splitLines(diff), func(line string) bool {
		return strings.HasPrefix(line, " drop-in ")
	}), "\n")
}

// DescribeInput spells an input as "Proxy/cluster status.noProxy (file)".
func DescribeInput(input result.Input) string {
	text := strings.TrimSpace(strings.TrimSuffix(input.Kind+"/"+input.Name, "/") + " " + input.Field)
	if input.File != "" {
		text += " (" + input.File + ")"
	}
	return text
}

// DescribeChange spells a change for people.
func DescribeChange(change result.Change) string {
	switch change {
	case result.Content:
		return "content differs"
	case result.Added, result.Removed:
		return string(change)
	}
	return "only the " + string(change) + " differs"
}
