package suite

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"github.com/mcosim/mcosim/harness/internal/component"
	"github.com/mcosim/mcosim/harness/internal/component/model"
	"github.com/mcosim/mcosim/harness/internal/judge/expect"
	"github.com/mcosim/mcosim/harness/internal/run"
	"github.com/mcosim/mcosim/harness/internal/scenario"
	"github.com/mcosim/mcosim/internal/mco"
)

// Lint returns the mistakes in a scenario file: those that reading it finds, or
// else those that playing its variants in memory does. An expectation that fails is none.
func Lint(ctx context.Context, file string) scenario.Problems {
	s, err := ReadFile(file)
	if err != nil {
		return problemsOf(file, err)
	}
	var found scenario.Problems
	for _, name := range s.VariantNames() {
		for _, platform := range namedPlatforms(s, name) {
			if problems := lintCase(ctx, s.Case(name, platform)); len(problems) > 0 {
				found = append(found, slices.DeleteFunc(problems, func(p scenario.Problem) bool { return slices.Contains(found, p) })...)
				break // the next platform would most likely say the same
			}
		}
	}
	return found
}

func lintCase(ctx context.Context, c scenario.Case) (found scenario.Problems) {
	plan, err := run.PlanOf(c)
	if err != nil {
		return problemsOf(c.Source.File, err)
	}
	if component.Resolve(c, model.Set(), Memory).Skip != nil {
		return nil
	}
	rec, err := run.Run(ctx, plan, run.InMemory())
	if err != nil {
		return problemsOf(c.Source.File, err)
	}
	for _, failure := range expect.Unearned(c, rec) {
		line, _ := strconv.Atoi(strings.TrimPrefix(failure.Where, c.Source.File+":"))
		found = append(found, scenario.Problem{File: c.Source.File, Line: line, Message: "wanted " + failure.Wanted + ", but " + failure.Got})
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
