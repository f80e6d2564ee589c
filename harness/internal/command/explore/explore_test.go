package explore

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/mcosim/mcosim/harness/internal/judge/expect"
	"github.com/mcosim/mcosim/harness/internal/record"
	"github.com/mcosim/mcosim/harness/internal/result"
	"github.com/mcosim/mcosim/harness/internal/run"
	"github.com/mcosim/mcosim/harness/internal/scenario"
	"github.com/mcosim/mcosim/internal/exit"
	"github.com/mcosim/mcosim/internal/manifest"
	"github.com/mcosim/mcosim/internal/must"
	"github.com/mcosim/mcosim/internal/release"
	"github.com/mcosim/mcosim/sim/bootstrap"
	"github.com/mcosim/mcosim/sim/installer"
)

func TestRediscoversKnownBugs(t *testing.T) {
	const budget = 500
	tests := []struct {
		release   string
		invariant expect.Invariant
		classes   []string
		path      string
	}{
		{"4.6", expect.MastersConfigExists, []string{"day-0 FeatureGate"}, "/etc/kubernetes/kubelet.conf"},
		{"4.6", expect.MastersConfigExists, []string{"day-0 KubeletConfig"}, "/etc/kubernetes/kubelet.conf"},
		{"4.2", expect.DoneMatchesConfig, []string{"MachineConfig with kernel arguments", "scale-up"}, "kernelArguments"},
	}
	for _, test := range tests {
		name := nameFor(test.release, test.invariant, test.classes)
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := must.Get(newSearch(Options{Release: test.release, Seed: 1, Runs: budget}))
			for number := 1; number <= budget; number++ {
				// To be quick, pass over the runs that lack the last ingredient.
				if !slices.Contains(generate(s.profile, s.Seed, number, maxEpisodes).classes(), test.classes[len(test.classes)-1]) {
					continue
				}
				report := s.one(t.Context(), number, s.onModel)
				if len(report.Errors) > 0 {
					t.Fatalf("%+v", report.Errors)
				}
				if i := slices.IndexFunc(report.Findings, Finding{Name: name}.sameCause); i >= 0 {
					f := report.Findings[i]
					if len(f.Inputs) != len(test.classes) || f.Causes[0].Path != test.path || f.ReplaySeed != 0 {
						t.Errorf("got %+v", f)
					}
					return
				}
			}
			t.Errorf("not found in %d runs", budget)
		})
	}
}

func TestNeitherCoresNorShardsChangeAReport(t *testing.T) {
	options := Options{Release: "4.6", Seed: 1, Runs: 13}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(4))
	whole := must.Get(Search(t.Context(), options))
	if len(whole.Findings) < 2 || len(whole.Errors) > 0 {
		t.Fatalf("this search shows too little: %+v", whole)
	}

	runtime.GOMAXPROCS(1)
	var shards []Report
	for index, runs := range []int{5, 4, 4} {
		options.Shard = result.Shard{Index: index + 1, Count: 3}
		file := manifest.File{Data: mustJSON(must.Get(Search(t.Context(), options)))}
		if shards = slices.Insert(shards, 0, must.Get(Read(file))); shards[0].Runs != runs {
			t.Errorf("shard %d has %d runs, want %d", index+1, shards[0].Runs, runs)
		}
	}
	if diff := cmp.Diff(string(mustJSON(whole)), string(mustJSON(must.Get(Merge(shards...))))); diff != "" {
		t.Error(diff)
	}
}

func TestMergeWantsAllShardsOfOneSearch(t *testing.T) {
	shard := func(seed uint64, index int) Report {
		return Report{Release: "4.6", Seed: seed, Runs: 5, Shard: &Shard{Index: index, Count: 2, TotalRuns: 10}}
	}
	for want, shards := range map[string][]Report{
		"no reports":               nil,
		"shard 1/2 is missing":     {shard(1, 2)},
		"shard 2/2 is given twice": {shard(1, 2), shard(1, 1), shard(1, 2)},
		"different searches":       {shard(1, 1), shard(2, 2)},
	} {
		if _, err := Merge(shards...); exit.CodeOf(err) != exit.BadInput || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestReadRefusesWhatIsNoReport(t *testing.T) {
	for _, text := range []string{`{"results":[]}`, `[`, `{"release":"4.6","findings":[{"name":"../x"}]}`} {
		_, err := Read(manifest.File{Name: "report.json", Data: []byte(text)})
		if exit.CodeOf(err) != exit.BadInput || !strings.Contains(err.Error(), "report.json") {
			t.Errorf("%s: got %v", text, err)
		}
	}
}

func TestARunThatGoesWrongIsNamed(t *testing.T) {
	for want, breakDown := range map[string]func() error{
		"panic: out of cheese": func() error { panic("out of cheese") },
		"disk on fire":         func() error { return errors.New("disk on fire") },
	} {
		s := must.Get(newSearch(Options{Release: "4.20", Seed: 3, Runs: 4, Shard: result.Shard{Index: 2, Count: 2}}))
		s.model.play = func(context.Context, scenario.Case, uint64) (*record.Record, error) { return nil, breakDown() }
		report := must.Get(s.all(t.Context()))
		var text strings.Builder
		if err := report.Text(&text, "", false); err != nil || report.Code() != exit.Environment {
			t.Fatalf("got %v and exit code %d", err, report.Code())
		}
		for _, part := range []string{want, "ERROR run 2", "ERROR run 4", "--seed 3 --runs 4 --shard 4/4"} {
			if !strings.Contains(text.String(), part) {
				t.Errorf("no %q in\n%s", part, text.String())
			}
		}
	}
}

func TestTrialsAreValidScenariosOfEveryRelease(t *testing.T) {
	for _, name := range release.Names() {
		profile := must.Get(release.Load(name))
		for number := range 25 {
			written := &scenario.Scenario{
				APIVersion: scenario.APIVersion, Kind: scenario.Kind, Name: "trial",
				Setup:    generate(profile, 1, number, maxEpisodes).setup(name),
				Variants: map[string]scenario.Variant{"bug": {Expect: []scenario.Expectation{{Healthy: true}}}},
			}
			text := string(must.Get(scenario.Marshal(written)))
			read, err := scenario.Parse("trial.yaml", []byte(text))
			if err != nil || strings.Contains(text, "null") || strings.Contains(text, "status:") {
				t.Fatalf("%v in\n%s", err, text)
			}
			if diff := cmp.Diff(objectsOf(written), objectsOf(read)); diff != "" {
				t.Fatalf("writing changed an object: %s", diff)
			}
			for _, object := range read.Install.Manifests {
				if name := object.GetName(); name == "master-b" || name == "worker-b" {
					t.Fatalf("bootstrap would refuse a second config for a pool in\n%s", text)
				}
			}
			plan, err := run.PlanFor(read.Case("bug", ""), profile)
			if err != nil || len(plan.Assets.Log) > 0 {
				t.Fatalf("the installer says %v %q to\n%s", err, plan.Assets.Log, text)
			}
			if stops := bootstrap.Admit(profile, must.Get(installer.Files(plan.Assets.Bootstrap))); len(stops) > 0 {
				t.Fatalf("the bootstrap host says %v to\n%s", stops, text)
			}
		}
	}
}

// objectsOf returns the objects as values in which the order of keys is lost.
func objectsOf(s *scenario.Scenario) (values []any) {
	objects := slices.Clone(s.Install.Manifests)
	for _, file := range slices.Sorted(maps.Keys(s.Install.Files)) {
		objects = append(objects, s.Install.Files[file]...)
	}
	for _, step := range s.Steps {
		objects = append(objects, step.Apply...)
	}
	if err := json.Unmarshal(mustJSON(objects), &values); err != nil {
		panic(err)
	}
	return values
}

func TestAFindingNeedNotBlameOneObject(t *testing.T) {
	policy := func(name, file string) piece {
		return imagePolicy("ImagePolicy", name, "apps.example.com/shared").atInstall().inFile(file)
	}
	s := must.Get(newSearch(Options{Release: "5.0", Runs: 1}))
	findings, _, err := s.onModel(t.Context(), trial{policy("b", "manifests/1.yaml"), policy("a", "manifests/2.yaml")})
	if err != nil || len(findings) != 1 || !strings.Contains(findings[0].Scenario, "/etc/crio/policies/apps.json") {
		t.Errorf("got %+v, %v", findings, err)
	}
}

func TestShrinkFindsWhatItTakes(t *testing.T) {
	step := func(text string, simpler ...piece) piece {
		return piece{text: text, steps: []scenario.Step{{}}, simpler: simpler}
	}
	big := trial{{text: "proxy"}, step("a"), step("b+c", step("b"), step("c")), step("d"), step("e"), step("f")}
	// "d" matters only for as long as "b" is there, so dropping has to follow simplifying.
	fails := func(t trial) bool {
		has := func(text string) bool { return slices.Contains(t.texts(), text) }
		return has("f") && (has("c") || has("b+c") && has("d"))
	}
	if got := shrink(big, fails).texts(); !slices.Equal(got, []string{"c", "f"}) {
		t.Errorf("got %q", got)
	}
}
