package report

import (
	"cmp"
	"slices"

	"github.com/mcosim/mcosim/harness/internal/result"
	"github.com/mcosim/mcosim/internal/mco"
)

// A matrix has a row for each variant of each scenario, and a column for each platform.
type matrix struct {
	Platforms []string
	Scenarios []*matrixScenario
}

type matrixScenario struct {
	Name     string
	Variants []*matrixRow
	// Bug is the gate's verdict, or nil.
	Bug *result.Bug
}

type matrixRow struct {
	Name string
	// Cells has, for each platform, the cases that ran on it: more than one in
	// a report that was merged from several backends or releases.
	Cells [][]matrixCase
}

type matrixCase struct {
	Status status
	// Index is the case's place in the results, unless it was skipped.
	Index int
	Title string
}

type status string

const (
	statusPassed     status = "passed"
	statusReproduced status = "reproduced"
	statusFailed     status = "failed"
	statusSkipped    status = "skipped"
)

func statusOf(r result.Result) status {
	switch {
	case !r.Passed:
		return statusFailed
	case showsBug(r):
		return statusReproduced
	}
	return statusPassed
}

// Symbol tells the statuses apart without colour.
func (s status) Symbol() string {
	return map[status]string{statusPassed: "✓", statusReproduced: "◆", statusFailed: "✗", statusSkipped: "–"}[s]
}

func newMatrix(report result.Report) matrix {
	m := matrix{Platforms: platformsOf(report)}
	scenarios, rows := map[string]*matrixScenario{}, map[result.ID]*matrixRow{}
	add := func(id result.ID, c matrixCase) {
		if scenarios[id.Scenario] == nil {
			scenarios[id.Scenario] = &matrixScenario{Name: id.Scenario, Bug: report.BugOf(id.Scenario)}
			m.Scenarios = append(m.Scenarios, scenarios[id.Scenario])
		}
		key := result.ID{Scenario: id.Scenario, Variant: id.Variant}
		if rows[key] == nil {
			rows[key] = &matrixRow{Name: id.Variant, Cells: make([][]matrixCase, len(m.Platforms))}
			scenarios[id.Scenario].Variants = append(scenarios[id.Scenario].Variants, rows[key])
		}
		cell := &rows[key].Cells[slices.Index(m.Platforms, id.Platform)]
		*cell = append(*cell, c)
	}
	for i, r := range report.Results {
		add(r.ID, matrixCase{statusOf(r), i, r.String() + ": " + describeRun(r)})
	}
	for _, skipped := range report.Skipped {
		add(skipped.ID, matrixCase{Status: statusSkipped, Title: skipped.Reason})
	}
	return m
}

// platformsOf returns the platforms that occur, in their usual order.
func platformsOf(report result.Report) []string {
	var platforms []string
	for _, r := range report.Results {
		platforms = append(platforms, r.Platform)
	}
	for _, skipped := range report.Skipped {
		platforms = append(platforms, skipped.Platform)
	}
	usual := mco.Platforms()
	slices.SortFunc(platforms, func(a, b string) int {
		return cmp.Or(cmp.Compare(slices.Index(usual, a), slices.Index(usual, b)), cmp.Compare(a, b))
	})
	return slices.Compact(platforms)
}
