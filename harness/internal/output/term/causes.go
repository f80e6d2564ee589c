package term

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mcosim/mcosim/harness/internal/judge/diagnose"
	"github.com/mcosim/mcosim/harness/internal/result"
	"github.com/mcosim/mcosim/internal/mask"
)

// Limits that keep the causes on one screen. JSON has the rest.
const (
	shownLines = 12
	shownPaths = 6
)

// Causes adds causes compactly, each line behind indent.
func (p *Printer) Causes(indent string, causes []result.Cause) {
	for _, group := range diagnose.Groups(causes) {
		for i, path := range group.Paths {
			if i == shownPaths && len(group.Paths) > shownPaths+1 {
				p.Line(indent, Faint(fmt.Sprintf("… and %d more paths", len(group.Paths)-i)))
				break
			}
			if i == 0 {
				p.Line(indent, Bold(path), Faint("  "+diagnose.DescribeChange(group.Change)))
			} else {
				p.Line(indent, Bold(path))
			}
		}
		if !group.Revealed {
			group.Diff = mask.Text(group.Diff)
		}
		p.diff(indent+"  ", group.Diff)
		if len(group.MachineConfigs) > 0 {
			p.Line(indent, Faint("  MachineConfig  "), Plain(strings.Join(group.MachineConfigs, ", ")))
		}
		if group.Input != nil {
			p.Line(indent, Faint("  input          "), Yellow(diagnose.DescribeInput(*group.Input)))
		}
	}
}

func (p *Printer) diff(indent, diff string) {
	lines := slices.Collect(strings.Lines(diff))
	for i, line := range lines {
		if i == shownLines && len(lines) > shownLines+1 {
			p.Line(indent, Faint(fmt.Sprintf("  … and %d more lines (-o json has them)", len(lines)-i)))
			return
		}
		switch line = strings.TrimSuffix(line, "\n"); {
		case strings.HasPrefix(line, "-"):
			p.line(spellOut, indent, Red("- "+line[1:]))
		case strings.HasPrefix(line, "+"):
			p.line(spellOut, indent, Green("+ "+line[1:]))
		default:
			p.line(spellOut, indent, Faint(" "+line))
		}
	}
}

// Mismatch adds a pool's two names, which are also the key to the signs of a diff.
func (p *Printer) Mismatch(indent string, mismatch result.Mismatch) {
	cluster := mismatch.Cluster
	if cluster == "" {
		cluster = "no config for pool " + mismatch.Pool
	}
	p.Line(indent, Red("- bootstrap  "), Plain(mismatch.Bootstrap))
	p.Line(indent, Green("+ cluster    "), Plain(cluster))
}
