package report

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/mcosim/mcosim/harness/internal/result"
	"github.com/mcosim/mcosim/internal/exit"
	"github.com/mcosim/mcosim/internal/manifest"
)

// Merge joins the JSON reports of a run's shards into one, in the order of the
// cases' names. It refuses two results for one case, a set that lacks a shard,
// and a mix of runs and gates.
func Merge(files ...manifest.File) (result.Report, error) {
	type run struct {
		result.ID
		release, backend, nodes string
		subject                 result.Subject
		seed                    uint64
	}
	var merged result.Report
	var shards []shardID
	from := map[run]string{}
	for i, file := range files {
		path := file.Name
		shard, err := readShard(file)
		if err != nil {
			return result.Report{}, err
		}
		// A gate exits by its verdicts alone, so a run's failures would go unnoticed in it.
		if i > 0 && shard.IsGate() != merged.IsGate() {
			return result.Report{}, exit.BadInput.Errorf("of %s and %s, one is the report of a gate and the other of a run; merge each kind by itself", files[0].Name, path)
		}
		for _, r := range shard.Results {
			key := run{r.ID, r.Release, r.Backend, r.Nodes, r.Subject, r.Seed}
			// Each shard of a gate plays the plain install.
			if earlier, seen := from[key]; seen && (r.Scenario != result.PlainInstall || !shard.IsGate()) {
				return result.Report{}, exit.BadInput.Errorf("%s: has a result for %s, as %s does; give each shard once", path, r.ID, earlier)
			}
			from[key] = path
		}
		merged.Results = append(merged.Results, shard.Results...)
		merged.Skipped = append(merged.Skipped, shard.Skipped...)
		if shard.IsGate() {
			// The list must not become nil, even if it is empty.
			merged.Bugs = append([]result.Bug{}, result.FoldBugs(append(merged.Bugs, shard.Bugs...))...)
		}
		merged.Aborted = joinAborts(merged.Aborted, shard.Aborted)
		shards = append(shards, shardID{path, shard.Shard, shard.Selection})
	}
	if err := checkComplete(shards); err != nil {
		return result.Report{}, err
	}
	slices.SortStableFunc(merged.Results, func(a, b result.Result) int { return compareIDs(a.ID, b.ID) })
	slices.SortStableFunc(merged.Skipped, func(a, b result.Skipped) int { return cmp.Or(compareIDs(a.ID, b.ID), cmp.Compare(a.Reason, b.Reason)) })
	merged.Skipped = slices.Compact(merged.Skipped)
	return merged, nil
}

func joinAborts(a, b *result.Abort) *result.Abort {
	if a == nil || b == nil {
		return cmp.Or(a, b)
	}
	return &result.Abort{Message: a.Message + "\n" + b.Message, ExitCode: min(a.ExitCode, b.ExitCode), NotRun: a.NotRun + b.NotRun}
}

// shardID is what the report in a file says of its place in a run.
type shardID struct{ path, shard, selection string }

// checkComplete refuses a shard whose siblings are not all there.
func checkComplete(shards []shardID) error {
	for _, one := range shards {
		_, total, _ := strings.Cut(one.shard, "/")
		count, _ := strconv.Atoi(total)
		for i := range count {
			sibling := strconv.Itoa(i+1) + "/" + total
			if slices.ContainsFunc(shards, func(s shardID) bool { return s.shard == sibling && s.selection == one.selection }) {
				continue
			}
			if other := slices.IndexFunc(shards, func(s shardID) bool { return s.shard == sibling }); other >= 0 {
				return exit.BadInput.Errorf("%s and %s are shards of different runs: their scenarios, cases, releases, components or seeds differ",
					one.path, shards[other].path)
			}
			return exit.BadInput.Errorf("shard %s is missing, so its cases would go unreported", sibling)
		}
	}
	return nil
}

func compareIDs(a, b result.ID) int {
	return cmp.Or(cmp.Compare(a.Scenario, b.Scenario), cmp.Compare(a.Variant, b.Variant), cmp.Compare(a.Platform, b.Platform))
}

func readShard(file manifest.File) (result.Report, error) {
	shard, err := result.ReadJSON[result.Report](file)
	switch {
	case err != nil:
		return shard, exit.BadInput.Errorf("%s: not a report of mcosim run -o json: %w", file.Name, err)
	case shard.Results == nil || slices.ContainsFunc(shard.Results, func(r result.Result) bool { return r.Scenario == "" }):
		return shard, exit.BadInput.Errorf("%s: not a report of mcosim run -o json: it has no results with a scenario", file.Name)
	}
	for _, bug := range shard.Bugs {
		if !slices.Contains(result.BugVerdicts(), bug.Verdict) {
			return shard, exit.BadInput.Errorf("%s: %s has the unknown verdict %q", file.Name, bug.Scenario, bug.Verdict)
		}
	}
	return shard, nil
}
