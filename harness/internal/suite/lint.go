package suite

import (
	"errors"
	"io/fs"
	"slices"

	"github.com/mcosim/mcosim/harness/internal/run"
	"github.com/mcosim/mcosim/harness/internal/scenario"
	"github.com/mcosim/mcosim/internal/mco"
)

// Lint returns the mistakes in a scenario file: those that reading it finds, or
// else those that running the installer for its variants does.
func Lint(file string) scenario.Problems {
	s, err := ReadFile(file)
	if err != nil {
		return problemsOf(file, err)
	}
	var found scenario.Problems
	for _, name := range s.VariantNames() {
		for _, platform := range namedPlatforms(s, name) {
			if _, err := run.PlanOf(s.Case(name, platform)); err != nil {
				found = append(found, problemsOf(file, err)...)
				break // the next platform would most likely say the same
			}
		}
	}
	return found
}

// namedPlatforms leaves out the platforms that a variant applies on only by
// default, since its author may never run it there.
func namedPlatforms(s *scenario.Scenario, variant string) []string {
	c := s.Case(variant, "")
	if slices.Equal(c.Platforms, mco.Platforms()) {
		return []string{c.Platform}
	}
	return c.Platforms
}

func problemsOf(file string, err error) scenario.Problems {
	if problems, ok := errors.AsType[scenario.Problems](err); ok {
		return problems
	}
	if unreadable, ok := errors.AsType[*fs.PathError](err); ok {
		err = unreadable.Err
	}
	return scenario.Problems{{File: file, Message: err.Error()}}
}
