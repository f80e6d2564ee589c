package report

import (
	"cmp"
	"encoding/json"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/mcosim/mcosim/harness/internal/result"
	"github.com/mcosim/mcosim/internal/exit"
	"github.com/mcosim/mcosim/internal/manifest"
)

// Read merges the JSON reports of a run's shards into one, in the order of the
// cases' names. It refuses two results for one case, and a set that lacks a shard.
func Read(paths ...string) (result.Report, error) {
	type run struct {
		result.ID
		release, backend, nodes string
		subject                 result.Subject
		seed                    uint64
	}
	var merged result.Report
	var shards []string
	from := map[run]string{}
	for _, path := range paths {
		shard, err := readShard(path)
		if err != nil {
			return result.Report{}, err
		}
		for _, r := range shard.Results {
			key := run{r.ID, r.Release, r.Backend, r.Nodes, r.Subject, r.Seed}
			if earlier, seen := from[key]; seen {
				return result.Report{}, exit.BadInput.Errorf("%s: has a result for %s, as %s does; give each shard once", path, r.ID, earlier)
			}
			from[key] = path
		}
		merged.Results = append(merged.Results, shard.Results...)
		merged.Skipped = append(merged.Skipped, shard.Skipped...)
		merged.Aborted = joinAborts(merged.Aborted, shard.Aborted)
		shards = append(shards, shard.Shard)
	}
	if missing := missingShard(shards); missing != "" {
		return result.Report{}, exit.BadInput.Errorf("shard %s is missing, so its cases would go unreported", missing)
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

func missingShard(shards []string) string {
	for _, shard := range shards {
		_, total, _ := strings.Cut(shard, "/")
		count, _ := strconv.Atoi(total)
		for i := range count {
			if sibling := strconv.Itoa(i+1) + "/" + total; !slices.Contains(shards, sibling) {
				return sibling
			}
		}
	}
	return ""
}

func compareIDs(a, b result.ID) int {
	return cmp.Or(cmp.Compare(a.Scenario, b.Scenario), cmp.Compare(a.Variant, b.Variant), cmp.Compare(a.Platform, b.Platform))
}

func readShard(path string) (result.Report, error) {
	var shard result.Report
	data, err := os.ReadFile(path)
	if err == nil {
		data, err = manifest.Text(data)
	}
	if err == nil {
		err = json.Unmarshal(data, &shard)
	}
	switch {
	case err != nil:
		return shard, exit.BadInput.Errorf("%s: not a report of mcosim run -o json: %w", path, err)
	case shard.Results == nil || slices.ContainsFunc(shard.Results, func(r result.Result) bool { return r.Scenario == "" }):
		return shard, exit.BadInput.Errorf("%s: not a report of mcosim run -o json: it has no results with a scenario", path)
	}
	return shard, nil
}
