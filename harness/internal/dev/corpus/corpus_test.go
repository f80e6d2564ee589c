package corpus

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/mcosim/mcosim/harness/internal/infra/nodes"
	"github.com/mcosim/mcosim/harness/internal/judge/expect"
	"github.com/mcosim/mcosim/harness/internal/record"
	"github.com/mcosim/mcosim/harness/internal/result"
	"github.com/mcosim/mcosim/harness/internal/run"
	"github.com/mcosim/mcosim/harness/internal/scenario"
	"github.com/mcosim/mcosim/harness/internal/suite"
	"github.com/mcosim/mcosim/internal/must"
	"github.com/mcosim/mcosim/scenarios"
)

var everyVariant = flag.Bool("every-variant", false, "compare the backends on every variant of every scenario")

// `make soak` raises these.
var (
	memorySeeds  = flag.Uint64("memory-seeds", 2, "seeds for each race on the memory backend")
	envtestSeeds = flag.Uint64("envtest-seeds", 0, "seeds for each race on envtest")
	rounds       = flag.Int("rounds", 0, "times to run the whole corpus on envtest in search of flakes and leaks")
)

// shipped returns every variant on its own platform, but for those that need kind.
func shipped(t *testing.T, names ...string) []scenario.Case {
	t.Helper()
	catalog := suite.Catalog{FS: scenarios.FS()}
	if len(names) == 0 {
		names = catalog.Names()
	}
	loaded, err := catalog.Load(names...)
	must.Do(t, err)
	cases, err := suite.Selection{}.Cases(loaded)
	must.Do(t, err)
	cases, _, err = (&suite.Options{}).Split(cases)
	must.Do(t, err)
	return cases
}

func openHarness(t *testing.T, backend string, seed uint64) *suite.Harness {
	t.Helper()
	harness, err := suite.Open(t.Context(), suite.Options{Backend: backend, Nodes: nodes.Process, Seed: seed, Timelines: true})
	must.Do(t, err)
	t.Cleanup(func() { must.Do(t, harness.Close()) })
	return harness
}

func pass(t testing.TB, harness *suite.Harness, c scenario.Case) result.Result {
	t.Helper()
	r, err := harness.Run(t.Context(), c)
	must.Do(t, err)
	if !r.Passed {
		t.Errorf("%s on %s with seed %d: %+v", c.ID, r.Backend, r.Seed, r.Failures)
	}
	return r
}

func inMemory(t *testing.T, c scenario.Case, seed uint64) *record.Record {
	t.Helper()
	plan, err := run.PlanOf(c)
	must.Do(t, err)
	plan.Seed = seed
	rec, err := run.Run(t.Context(), plan, run.InMemory())
	must.Do(t, err)
	return rec
}

func TestBackendsAgreeOnTheFoundingBugs(t *testing.T) {
	cases := shipped(t, "featuregate-day0", "installer-ca-skew", "proxy-noproxy-skew", "techpreview-node-config", "kargs-scaleup")
	compareBackends(t, slices.DeleteFunc(cases, func(c scenario.Case) bool { return c.Variant != scenario.BugVariant }))
}

func TestBackendsAgreeOnEveryVariant(t *testing.T) {
	if !*everyVariant {
		t.Skip("this takes minutes; .ci/run passes -every-variant")
	}
	// A case keeps one core busy.
	cases := shipped(t)
	for half := range slices.Chunk(cases, len(cases)/2+1) {
		t.Run("from "+half[0].Scenario, func(t *testing.T) {
			t.Parallel()
			compareBackends(t, half)
		})
	}
}

func compareBackends(t *testing.T, cases []scenario.Case) {
	type verdict struct {
		Outcome result.Outcome
		Reboots int
		Paths   []string
		Events  []result.Event
	}
	verdictOf := func(r result.Result) verdict {
		v := verdict{Outcome: r.Outcome, Reboots: r.Reboots}
		for _, cause := range r.Causes {
			v.Paths = append(v.Paths, cause.Path)
		}
		for _, event := range r.Timeline {
			event.Message = "" // it may hold a UID, or a hash of one
			v.Events = append(v.Events, event)
		}
		return v
	}
	memory, envtest := openHarness(t, suite.Memory, 0), openHarness(t, suite.Envtest, 0)
	for _, c := range cases {
		if diff := cmp.Diff(verdictOf(pass(t, memory, c)), verdictOf(pass(t, envtest, c))); diff != "" {
			t.Errorf("%s (-memory +envtest):\n%s", c.ID, diff)
		}
	}
}

// A bug's signature that also holds once it is fixed would prove nothing.
func TestBugsAreToldFromTheirFixes(t *testing.T) {
	for _, fixed := range shipped(t) {
		if _, hasBug := fixed.Source.Variants[scenario.BugVariant]; !hasBug || fixed.Variant != scenario.FixedVariant {
			continue
		}
		if len(fixed.Source.Sources) == 0 || fixed.Source.Cause == "" || fixed.Source.Fix == "" || len(fixed.Source.Components) == 0 {
			t.Errorf("%s lacks its sources, cause, fix or components", fixed.Scenario)
		}
		bug := fixed.Source.Case(scenario.BugVariant, fixed.Platform)
		if len(expect.Judge(bug, inMemory(t, fixed, 0))) == 0 {
			t.Errorf("%s: the expectations of bug hold on the run of fixed", fixed.Scenario)
		}
	}
}

func TestTheSmallestClusterStillShowsTheBug(t *testing.T) {
	for _, c := range shipped(t) {
		if c.Smallest == nil || c.Requires != "" {
			continue
		}
		c.Shrunk = true
		if failures := expect.Failures(c, inMemory(t, c, 0)); len(failures) > 0 {
			t.Errorf("%s fails in its smallest cluster: %+v", c.ID, failures)
		}
		if bug, _ := c.Source.Bug(); c.Role.ShowsFix() {
			bug.Smallest, bug.Shrunk = c.Smallest, true
			rec := inMemory(t, bug, 0)
			if bug.Expect = c.Expect; len(expect.Judge(bug, rec)) == 0 {
				t.Errorf("%s: its expectations hold on the run of bug in the smallest cluster", c.ID)
			}
		}
	}
}

func TestHostsBehaveAsRealOnes(t *testing.T) {
	s, err := suite.ReadFile("testdata/hosts.yaml")
	must.Do(t, err)
	harness := openHarness(t, suite.Memory, 0)
	for _, variant := range s.VariantNames() {
		pass(t, harness, s.Case(variant, ""))
	}
}

func isRace(c scenario.Case) bool {
	return slices.ContainsFunc(c.AllSteps(), func(step scenario.Step) bool {
		return step.At != nil || step.Hold != "" || step.Wait != nil
	})
}

func TestRacesHoldUnderEverySeed(t *testing.T) {
	races := slices.DeleteFunc(shipped(t), func(c scenario.Case) bool { return !isRace(c) })
	if len(races) == 0 {
		t.Fatal("the corpus has no races")
	}
	t.Logf("%d variants are races", len(races))
	for backend, seeds := range map[string]uint64{suite.Memory: *memorySeeds, suite.Envtest: *envtestSeeds} {
		for seed := range seeds {
			t.Run(fmt.Sprint(backend, "/", seed+1), func(t *testing.T) {
				t.Parallel()
				harness := openHarness(t, backend, seed+1)
				for _, c := range races {
					pass(t, harness, c)
				}
			})
		}
	}
}

func TestOneSeedGivesOneTrace(t *testing.T) {
	for _, c := range shipped(t, "featuregate-day0", "kargs-scaleup") {
		trace := func(seed uint64) string {
			var text strings.Builder
			rec := inMemory(t, c, seed)
			must.Do(t, json.NewEncoder(&text).Encode(rec.Timeline))
			must.Do(t, json.NewEncoder(&text).Encode(rec.Final))
			return text.String()
		}
		order := func(seed uint64) (actors []string) {
			for _, entry := range inMemory(t, c, seed).Timeline {
				actors = append(actors, entry.Actor)
			}
			return actors
		}
		if first, again := trace(7), trace(7); first != again {
			t.Errorf("%s: seed 7 gave two traces", c.ID)
		}
		if slices.Equal(order(7), order(8)) {
			t.Errorf("%s: seeds 7 and 8 gave the same order", c.ID)
		}
	}
}

type usage struct{ Goroutines, Descriptors, HeapMiB int }

func measure(t *testing.T) usage {
	descriptors, err := os.ReadDir("/dev/fd")
	must.Do(t, err)
	runtime.GC()
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	return usage{runtime.NumGoroutine(), len(descriptors), int(memory.HeapAlloc >> 20)}
}

func TestRoundsNeitherFlakeNorLeak(t *testing.T) {
	if *rounds < 2 {
		t.Skip("this takes minutes for each round; run make soak")
	}
	harness, cases := openHarness(t, suite.Envtest, 0), shipped(t)
	var warm usage
	for round := range *rounds {
		for _, c := range cases {
			pass(t, harness, c)
		}
		now := measure(t)
		t.Logf("round %d of %d cases: %+v", round+1, len(cases), now)
		if round == 0 {
			warm = now
		}
		// The bounded caches take many rounds to fill.
		if round < *rounds/2 {
			warm.HeapMiB = now.HeapMiB
		}
		// The slack is for connections that are still closing; a leak for each case is far above it.
		if now.Goroutines > warm.Goroutines+10 || now.Descriptors > warm.Descriptors+10 || now.HeapMiB > warm.HeapMiB+10 {
			t.Errorf("usage grew from %+v to %+v", warm, now)
		}
	}
}
