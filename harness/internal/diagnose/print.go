package diagnose

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mcosim/mcosim/harness/internal/result"
	"github.com/mcosim/mcosim/harness/internal/term"
)

// Limits that keep the causes on one screen. JSON has the rest.
const (
	shownLines = 12
	shownPaths = 6
)

// A Group is causes that are the same but for their paths.
type Group struct {
	Paths, MachineConfigs []string
	Change                result.Change
	Diff                  string
	Input                 *result.Input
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
			groups = append(groups, Group{Change: cause.Change, Diff: cause.Diff, Input: cause.Input})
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

// Print writes causes compactly, each line behind indent.
func Print(out *term.Printer, indent string, causes []result.Cause) {
	for _, group := range Groups(causes) {
		for i, path := range group.Paths {
			if i == shownPaths && len(group.Paths) > shownPaths+1 {
				out.Line(indent, term.Faint(fmt.Sprintf("… and %d more paths", len(group.Paths)-i)))
				break
			}
			if i == 0 {
				out.Line(indent, term.Bold(path), term.Faint("  "+DescribeChange(group.Change)))
			} else {
				out.Line(indent, term.Bold(path))
			}
		}
		printDiff(out, indent+"  ", group.Diff)
		if len(group.MachineConfigs) > 0 {
			out.Line(indent, term.Faint("  MachineConfig  "), term.Plain(strings.Join(group.MachineConfigs, ", ")))
		}
		if group.Input != nil {
			out.Line(indent, term.Faint("  input          "), term.Yellow(DescribeInput(*group.Input)))
		}
	}
}

func printDiff(out *term.Printer, indent, diff string) {
	lines := splitLines(diff)
	for i, line := range lines {
		if i == shownLines && len(lines) > shownLines+1 {
			out.Line(indent, term.Faint(fmt.Sprintf("  … and %d more lines (-o json has them)", len(lines)-i)))
			return
		}
		switch {
		case strings.HasPrefix(line, "-"):
			out.Line(indent, term.Red("- "+line[1:]))
		case strings.HasPrefix(line, "+"):
			out.Line(indent, term.Green("+ "+line[1:]))
		default:
			out.Line(indent, term.Faint(" "+line))
		}
	}
}

// PrintMismatch writes a pool's two names, which are also the key to the signs of a diff.
func PrintMismatch(out *term.Printer, indent string, mismatch result.Mismatch) {
	cluster := mismatch.Cluster
	if cluster == "" {
		cluster = "no config for pool " + mismatch.Pool
	}
	out.Line(indent, term.Red("- bootstrap  "), term.Plain(mismatch.Bootstrap))
	out.Line(indent, term.Green("+ cluster    "), term.Plain(cluster))
}
