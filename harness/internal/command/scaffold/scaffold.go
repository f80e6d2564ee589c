// Package scaffold starts scenario files: a blank one, or one that replays an
// installer directory or the evidence of a failed install.
package scaffold

import (
	"cmp"
	"context"
	_ "embed"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/mcosim/mcosim/harness/internal/result"
	"github.com/mcosim/mcosim/harness/internal/scenario"
	"github.com/mcosim/mcosim/internal/exit"
	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/internal/prose"
	"github.com/mcosim/mcosim/internal/release"
)

//go:embed blank.yaml
var blank string

// Request says which scenario to start.
type Request struct {
	Name string
	// Release defaults to the one in the evidence, or else to the newest.
	Release string
	// From is an installer directory, or files and folders of evidence.
	From []string
	// Known are scenarios whose release values may be what the evidence needs.
	Known []*scenario.Scenario
}

// Draft is a new scenario. Its YAML is masked.
type Draft struct {
	YAML     []byte   `json:"-"`
	Release  string   `json:"release"`
	Variants []string `json:"variants"`
	// Failures are the expectations that the model does not meet.
	Failures []result.Failure `json:"failures"`
	// Notes say what was assumed, borrowed or left out.
	Notes []string `json:"notes"`
}

// New writes a scenario and runs it in memory.
func New(ctx context.Context, request Request) (*Draft, error) {
	if len(validation.IsDNS1123Label(request.Name)) > 0 {
		return nil, exit.BadInput.Errorf("name %q must be at most 63 lower-case letters, digits and dashes", request.Name)
	}
	if request.Release != "" && !slices.Contains(release.Names(), request.Release) {
		return nil, prose.Unknown("release", request.Release, release.Names())
	}
	d := &Draft{Release: cmp.Or(request.Release, newestRelease()), Failures: []result.Failure{}, Notes: []string{}}
	if len(request.From) == 0 {
		d.YAML = []byte(strings.NewReplacer("NAME", request.Name, "RELEASE", d.Release).Replace(blank))
	} else if err := d.replay(ctx, request); err != nil {
		return nil, err
	}
	return d, d.verify(ctx, request.Name+".yaml")
}

// verify runs the very text that the user gets.
func (d *Draft) verify(ctx context.Context, file string) error {
	s, err := scenario.Parse(file, d.YAML)
	if err != nil {
		return fmt.Errorf("these inputs do not make a valid scenario: %w", err)
	}
	d.Variants = s.VariantNames()
	for _, variant := range d.Variants {
		t, err := try(ctx, s.Case(variant, ""), mco.Master)
		if err != nil {
			return err
		}
		d.Failures = append(d.Failures, t.failures()...)
	}
	return nil
}

func (d *Draft) note(format string, args ...any) {
	d.Notes = append(d.Notes, fmt.Sprintf(format, args...))
}

func newestRelease() string {
	names := release.Names()
	return names[len(names)-1]
}
