package expect_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/mcosim/mcosim/harness/internal/judge/expect"
	"github.com/mcosim/mcosim/harness/internal/scenario"
)

// randomCheck draws a check from right, wrong and meaningless parts. onPath says that never and once can take it.
func randomCheck(rng *rand.Rand) (check string, onPath bool) {
	one := func(choices ...string) string { return choices[rng.IntN(len(choices))] }
	some := func(choices ...string) string {
		var chosen []string
		for _, choice := range choices {
			if rng.IntN(3) == 0 {
				chosen = append(chosen, choice)
			}
		}
		return strings.Join(chosen, ", ")
	}
	pool, truth, number := one("master", "worker"), one("true", "false"), one("0", "1", "3", "7")
	selector := some("pool: "+pool, "name: "+one("worker-0", "'master-*'"), one("count: "+number, "atLeast: 2"))
	isEmpty := func(part string) bool { return part == "" }
	fields := func(parts ...string) string { return "{" + strings.Join(slices.DeleteFunc(parts, isEmpty), ", ") + "}" }
	switch rng.IntN(8) {
	case 0:
		return "nodes: " + fields(selector, some("state: "+one("Done", "Degraded"), "cordoned: "+truth, "updated: "+truth)), true
	case 1:
		file := fields("path: "+one("/etc/extra", "/etc/nowhere", "/etc"), one("absent: true", "matches: hello", "lacks: hello"))
		return "nodes: " + fields(selector, one("file: "+file, "reboots: "+number, "args: [a, b]", "log: append")), false
	case 2:
		return "pool: " + fields("name: "+one(pool, "infra"), some("updated: "+number, "conditions: {Degraded: "+truth+"}")), true
	case 3:
		return "operator: {" + one("Available", "Degraded", "Upgradeable") + ": " + truth + "}", true
	case 4:
		name := one("MachineConfig/extra", "MachineConfig/other", "MachineConfig/$(pool.worker.previous)", "Node/worker-0")
		return "object: " + fields("name: "+name, one("", "absent: true", "field: .metadata.name, matches: ^e")), true
	case 5:
		return "log: " + fields("matches: "+one("targeting", "nonsense"), some("from: "+one("render", "node-config"), "count: "+number)), false
	case 6:
		return "drift: " + fields(some("pool: "+one(pool, "infra"), "change: "+one("content", "order"), "diff: Topology")), false
	}
	return one("healthy: true", "bootstrapFails: broken"), false
}

func TestACheckAndItsDenialNeverBothHold(t *testing.T) {
	for i, setup := range []string{rolledOut, drifted, tampered, unrenderable} {
		rec, rng := play(t, setup), rand.New(rand.NewPCG(uint64(i), 0))
		base := newCase(t, setup, "healthy")
		holds := func(e scenario.Expectation) bool {
			// A line of its own tells this failure from those that are always on.
			e.Line = 0
			base.Expect = []scenario.Expectation{e}
			for _, failure := range expect.Judge(base, rec) {
				if failure.Where == e.Where() {
					return false
				}
			}
			return true
		}
		seen := map[string]int{}
		for range 200 {
			text, onPath := randomCheck(rng)
			check := newCase(t, setup, text).Expect[0]
			denial := scenario.Expectation{Not: &check}
			is, isNot := holds(check), holds(denial)
			seen[fmt.Sprint(is, isNot)]++
			if is && isNot || is != holds(scenario.Expectation{Not: &denial}) {
				t.Errorf("%s holds: %t, and its denial: %t, for:%s", text, is, isNot, setup)
			}
			if !onPath {
				continue
			}
			once, never := holds(scenario.Expectation{Once: &check}), holds(scenario.Expectation{Never: &check})
			if once && never || is && never {
				t.Errorf("%s never held, yet held once: %t, or holds now: %t, for:%s", text, once, is, setup)
			}
		}
		if len(seen) != 3 {
			t.Errorf("want true, false and moot checks, got %v, for:%s", seen, setup)
		}
	}
}
