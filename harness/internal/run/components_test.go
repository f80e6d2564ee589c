package run

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/mcosim/mcosim/harness/internal/component"
	"github.com/mcosim/mcosim/harness/internal/component/model"
	"github.com/mcosim/mcosim/harness/internal/judge/expect"
	"github.com/mcosim/mcosim/harness/internal/record"
	"github.com/mcosim/mcosim/harness/internal/result"
	"github.com/mcosim/mcosim/harness/internal/scenario"
	"github.com/mcosim/mcosim/internal/machine"
	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/internal/release"
)

// standIn does a component's job with the model's code, and says in the record that it did.
type standIn struct {
	component.Component
	name string
}

func (s standIn) Describe() component.Description {
	d := s.Component.Describe()
	d.Build = "a stand-in"
	return d
}

func (s standIn) Bootstrap(ctx context.Context, host *component.BootstrapHost) error {
	host.Logger(s.name)("stand-in at bootstrap")
	return s.Component.Bootstrap(ctx, host)
}

func (s standIn) Deploy(ctx context.Context, cluster *component.Cluster) error {
	cluster.Logger(s.name)("stand-in in the cluster")
	return s.Component.Deploy(ctx, cluster)
}

type standInDaemon struct{ model.Daemon }

func (standInDaemon) Describe() component.Description {
	return component.Description{Build: "a stand-in"}
}

func (d standInDaemon) Program(cluster *component.Cluster) *machine.Program {
	program := d.Daemon.Program(cluster)
	program.Release.Payload.Version = "stand-in"
	return program
}

const rollout = `
steps:
  - apply:
      - apiVersion: machineconfiguration.openshift.io/v1
        kind: MachineConfig
        metadata: {name: 50-nosmt, labels: {machineconfiguration.openshift.io/role: worker}}
        spec: {kernelArguments: [nosmt]}
variants:
  only: {expect: [healthy, nodes: {pool: worker, cmdline: nosmt, reboots: 1}]}
`

func caseOf(t *testing.T, body string) (scenario.Case, Plan) {
	t.Helper()
	s, err := scenario.Parse("test.yaml", []byte("apiVersion: mcosim/v1\nkind: Scenario\nname: test\nrelease: '4.12'"+body))
	if err != nil {
		t.Fatal(err)
	}
	c := s.Case("only", "")
	plan, err := PlanOf(c)
	if err != nil {
		t.Fatal(err)
	}
	return c, plan
}

func logged(rec *record.Record, actor, text string) (count int) {
	for _, entry := range rec.Timeline {
		if entry.Actor == actor && strings.Contains(entry.Message, text) {
			count++
		}
	}
	return count
}

func TestAnyComponentCanBeReplaced(t *testing.T) {
	c, plan := caseOf(t, rollout)
	for _, replaced := range []string{"operator", "controller", "server", "daemon", "operator controller server daemon"} {
		env := InMemory()
		set := &env.Components
		for name, slot := range map[string]*component.Component{"operator": &set.Operator, "controller": &set.Controller, "server": &set.Server} {
			if strings.Contains(replaced, name) {
				*slot = standIn{*slot, name}
			}
		}
		if strings.Contains(replaced, "daemon") {
			set.Daemon = standInDaemon{}
		}
		rec, err := Run(t.Context(), plan, env)
		if err != nil {
			t.Fatal(err)
		}
		if failures := expect.Judge(c, rec); failures != nil {
			t.Errorf("with %s: %+v", replaced, failures)
		}
		reported := set.Implementations()
		for name, part := range map[string]struct {
			actor string
			as    result.Implementation
		}{
			"operator": {"operator", reported.Operator}, "controller": {"controller", reported.Controller},
			"server": {"server", reported.Server}, "daemon": {"worker-0", reported.Daemon},
		} {
			// The daemon starts twice, and each of the others runs on both sides.
			want := strings.Contains(replaced, name)
			if ran := logged(rec, part.actor, "stand-in"); (ran == 2) != want || (part.as == result.Real) != want {
				t.Errorf("with %s: the %s's stand-in ran %d times, and is reported as %s", replaced, name, ran, part.as)
			}
		}
	}
}

func TestTheModelDeclaresTheControllersThatItBuilds(t *testing.T) {
	var built []string
	for _, name := range release.Names() {
		p, err := release.Load(name)
		if err != nil {
			t.Fatal(err)
		}
		c := New(Plan{Profile: p}, InMemory())
		if err := errors.Join(c.connect(t.Context()), c.deploy(t.Context(), p)); err != nil {
			t.Fatal(err)
		}
		for _, k := range c.controllers.all {
			built = append(built, k.actor.Name)
		}
	}
	if got, want := slices.Compact(slices.Sorted(slices.Values(built))), slices.Sorted(slices.Values(mco.Controllers())); !slices.Equal(got, want) {
		t.Errorf("the releases build %q, and scenarios may name %q", got, want)
	}
}
