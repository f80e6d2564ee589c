package scenario

import (
	"cmp"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/mcosim/mcosim/internal/exit"
	"github.com/mcosim/mcosim/internal/manifest"
)

// MaxFileSize is the size of the largest scenario file that is read.
const MaxFileSize = 16 << 20

// Problem is one mistake in a scenario file.
type Problem struct {
	File    string `json:"file"`
	Line    int    `json:"line"`
	Message string `json:"message"`
}

// Problems is the error of Parse: every mistake in the file, in order.
type Problems []Problem

func (ps Problems) Error() string {
	lines := make([]string, len(ps))
	for i, p := range ps {
		lines[i] = fmt.Sprintf("%s:%d: %s", p.File, p.Line, p.Message)
	}
	return strings.Join(lines, "\n")
}

// Problemf is the error for a mistake that shows only when a case is set up.
func (p Position) Problemf(format string, args ...any) error {
	found := problems{file: p.File}
	found.add(p.Line, format, args...)
	return found.err()
}

// problems collects the mistakes of one file.
type problems struct {
	file  string
	found Problems
	// lines has the line of each field, and misspelt the lines of the mappings
	// that have an unknown one.
	lines    map[fieldAt]int
	misspelt map[int]bool
}

// fieldAt is a field of the mapping that starts on a line.
type fieldAt struct {
	line int
	name string
}

func (p *problems) add(line int, format string, args ...any) {
	p.found = append(p.found, Problem{p.file, line, fmt.Sprintf(format, args...)})
}

func (p *problems) err() error {
	if len(p.found) == 0 {
		return nil
	}
	// An anchor, or a scenario's own setup, is looked at once for each use.
	slices.SortFunc(p.found, func(a, b Problem) int {
		return cmp.Or(cmp.Compare(a.Line, b.Line), cmp.Compare(a.Message, b.Message))
	})
	return exit.BadInput.Wrap(slices.Compact(p.found))
}

// Parse reads one scenario from YAML or JSON. Its error wraps Problems.
func Parse(file string, data []byte) (*Scenario, error) {
	d := &decoder{problems: problems{file: file, lines: map[fieldAt]int{}, misspelt: map[int]bool{}}}
	root := d.document(data)
	if root == nil {
		return nil, d.err()
	}
	var s Scenario
	values, err := json.Marshal(d.value(root, reflect.TypeFor[Scenario]()))
	if err == nil {
		err = json.Unmarshal(values, &s)
	}
	if err != nil {
		d.add(root.Line, "%v", err)
	} else {
		validate(&s, &d.problems)
	}
	if err := d.err(); err != nil {
		return nil, err
	}
	text, _ := manifest.Text(data) // the document was read from it
	s.text = string(text)
	return &s, nil
}

// document returns the root of the file's only YAML document.
func (d *decoder) document(data []byte) *yaml.Node {
	if len(data) > MaxFileSize {
		d.add(1, "the file is larger than %d MiB", MaxFileSize>>20)
		return nil
	}
	text, err := manifest.Text(data)
	if err != nil {
		d.add(1, "%v", err)
		return nil
	}
	roots, flaws := manifest.Trees(text)
	for _, flaw := range flaws {
		d.add(flaw.Line, "%s", flaw.Cause)
	}
	switch {
	case len(roots) == 0 && len(flaws) > 0:
	case len(roots) == 0:
		d.add(1, "the file is empty")
	case len(roots) > 1:
		d.add(roots[1].Line, "a second document starts here; a file holds one scenario")
	case d.is(roots[0], yaml.MappingNode, "a mapping that starts with apiVersion: "+APIVersion):
		return roots[0]
	}
	return nil
}
