package explore

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/mcosim/mcosim/harness/internal/result"
	"github.com/mcosim/mcosim/internal/exit"
	"github.com/mcosim/mcosim/internal/manifest"
)

// Report is the outcome of a search in the shape of `mcosim explore -o json`.
// It has no timings and no paths, so that one seed gives the same bytes.
type Report struct {
	Release string `json:"release"`
	Seed    uint64 `json:"seed"`
	// Shard is set if this is a part of a search.
	Shard    *Shard     `json:"shard,omitempty"`
	Runs     int        `json:"runs"`
	Findings []Finding  `json:"findings"`
	Errors   []RunError `json:"errors,omitempty"`
	// Components and Disagreements are those of a search on a real build.
	Components    result.Components `json:"components,omitzero"`
	Disagreements []Disagreement    `json:"disagreements,omitempty"`
}

// Disagreement is a run that ended in one way on the model and in another on the build.
type Disagreement struct {
	Run         int      `json:"run"`
	Inputs      []string `json:"inputs"`
	Differences []string `json:"differences"`
}

// Shard says which part of a search a report covers.
type Shard struct {
	Index     int `json:"index"`
	Count     int `json:"count"`
	TotalRuns int `json:"totalRuns"`
}

// RunError is a run that has no verdict.
type RunError struct {
	Run    int      `json:"run"`
	Inputs []string `json:"inputs"`
	Error  string   `json:"error"`
}

// Code is the exit code that the report calls for.
func (r Report) Code() exit.Code {
	switch {
	case len(r.Errors) > 0:
		return exit.Environment
	case len(r.Findings)+len(r.Disagreements) > 0:
		return exit.Finding
	}
	return exit.OK
}

// absorb adds other runs. The order in which they come does not matter.
func (r *Report) absorb(other Report) {
	r.Runs += other.Runs
	for _, f := range other.Findings {
		i := slices.IndexFunc(r.Findings, f.sameCause)
		if i < 0 {
			r.Findings = append(r.Findings, f)
			continue
		}
		runs := r.Findings[i].Runs + f.Runs
		r.Findings[i] = slices.MinFunc([]Finding{r.Findings[i], f}, compareCases)
		r.Findings[i].Runs = runs
	}
	slices.SortFunc(r.Findings, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(len(a.Inputs), len(b.Inputs)), cmp.Compare(a.Invariant, b.Invariant), cmp.Compare(a.Name, b.Name))
	})
	r.Disagreements = append(r.Disagreements, other.Disagreements...)
	slices.SortFunc(r.Disagreements, func(a, b Disagreement) int { return cmp.Compare(a.Run, b.Run) })
	r.Errors = append(r.Errors, other.Errors...)
	slices.SortStableFunc(r.Errors, func(a, b RunError) int { return cmp.Compare(a.Run, b.Run) })
}

// Read reads a report from a JSON file.
func Read(file manifest.File) (Report, error) {
	r, err := result.ReadJSON[Report](file)
	if err != nil {
		return Report{}, exit.BadInput.Errorf("%s: %w", file.Name, err)
	}
	badName := func(f Finding) bool { return !filepath.IsLocal(f.Name) || filepath.Base(f.Name) != f.Name }
	if r.Release == "" || r.Findings == nil || slices.ContainsFunc(r.Findings, badName) {
		return Report{}, exit.BadInput.Errorf("%s: not a report of 'mcosim explore -o json'", file.Name)
	}
	return r, nil
}

// Merge joins all the shards of one search into the report that it would have given unsharded.
func Merge(shards ...Report) (Report, error) {
	if len(shards) == 0 {
		return Report{}, exit.BadInput.Errorf("there are no reports to merge")
	}
	first := shards[0].shard()
	whole := Report{Release: shards[0].Release, Seed: shards[0].Seed, Components: shards[0].Components, Findings: []Finding{}}
	seen := map[int]bool{}
	for _, r := range shards {
		shard := r.shard()
		switch {
		case r.Release != whole.Release || r.Seed != whole.Seed || r.Components != whole.Components ||
			shard.Count != first.Count || shard.TotalRuns != first.TotalRuns:
			return Report{}, exit.BadInput.Errorf("the reports are of different searches: release, components, seed, runs and the number of shards must be the same")
		case seen[shard.Index]:
			return Report{}, exit.BadInput.Errorf("shard %d/%d is given twice", shard.Index, shard.Count)
		}
		seen[shard.Index] = true
		whole.absorb(r)
	}
	for index := 1; index <= first.Count; index++ {
		if !seen[index] {
			return Report{}, exit.BadInput.Errorf("shard %d/%d is missing", index, first.Count)
		}
	}
	return whole, nil
}

func (r Report) shard() Shard { return *cmp.Or(r.Shard, &Shard{Index: 1, Count: 1, TotalRuns: r.Runs}) }

// WriteScenarios writes each finding's scenario file into dir, which it creates.
func (r Report) WriteScenarios(dir string) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	for _, f := range r.Findings {
		if err := os.WriteFile(f.fileIn(dir), []byte(f.Scenario), 0o644); err != nil {
			return err
		}
	}
	return nil
}

// fileIn passes over a file with other contents, which the user may have edited.
func (f Finding) fileIn(dir string) string {
	path := filepath.Join(dir, f.Name+".yaml")
	for n := 2; ; n++ {
		if data, err := os.ReadFile(path); err != nil || string(data) == f.Scenario {
			return path
		}
		path = filepath.Join(dir, fmt.Sprintf("%s.%d.yaml", f.Name, n))
	}
}
