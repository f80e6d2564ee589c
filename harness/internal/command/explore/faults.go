package explore

import (
	"fmt"
	"maps"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/mcosim/mcosim/harness/internal/scenario"
	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/internal/release"
)

// replicas is the size of each pool in the sample install-config.
const replicas = 3

// producers returns, by controller name, those that the release runs besides the templates.
func (g *generator) producers() map[string]release.Producer {
	p := g.profile.Render.Producers
	all := map[string]release.Producer{
		mco.RegistriesProducer:       p.Registries,
		mco.ContainerRuntimeProducer: p.ContainerRuntime,
		mco.FeatureGateProducer:      p.FeatureGate,
		mco.NodeConfigProducer:       p.NodeConfig,
		mco.KubeletConfigProducer:    p.KubeletConfig,
	}
	maps.DeleteFunc(all, func(_ string, producer release.Producer) bool { return producer.Runs == release.RunsNowhere })
	return all
}

func (g *generator) producer() string { return pick(g, slices.Sorted(maps.Keys(g.producers()))...) }

func (g *generator) controller() string {
	names := []string{"operator", "render", "rollout", g.producer()}
	if g.profile.Node.Update.Drain == release.DrainByController {
		names = append(names, "drain-controller")
	}
	return pick(g, names...)
}

func (g *generator) node(pool string) string {
	return pick(g, scenario.MachineNames(pool, replicas)...)
}

// lateController loses the race against the first render.
func (g *generator) lateController() piece {
	name := pick(g, g.producer(), g.producer(), "network")
	return piece{
		class:         "late " + name,
		text:          name + " starts after the first render",
		duringInstall: []scenario.Step{{Hold: name}, {At: &scenario.Point{After: "render", Pool: "master"}, Resume: name}},
	}
}

func (g *generator) firstBootPowerCut() piece {
	node, step := g.node(g.pool()), "ignition"
	if steps := g.profile.Node.FirstBoot.Steps; len(steps) > 0 && g.chance(80) {
		step = string(pick(g, steps...))
	}
	return piece{
		class:         "power cut in first boot",
		text:          fmt.Sprintf("cut the power of %s after %s in its first boot", node, step),
		duringInstall: []scenario.Step{{At: &scenario.Point{After: step, Node: node, Optional: true}, PowerOff: node}},
	}
}

// delay keeps something from seeing the next change until that has settled.
func (g *generator) delay(pool string) piece {
	if g.chance(50) {
		return piece{
			class: "pause", text: "pause " + pool + " over the next change",
			steps: patchPool(pool, `"paused":true`), undo: patchPool(pool, `"paused":false`),
		}
	}
	name := pick(g, g.controller(), g.controller(), g.node(pool))
	return piece{
		class: "hold", text: "hold " + name + " over the next change",
		steps: []scenario.Step{{Hold: name}}, undo: []scenario.Step{{Resume: name}},
	}
}

func (g *generator) overlap() piece {
	wait := pick(g, 0, 7*time.Second, 20*time.Second, time.Minute, 2*time.Minute, 4*time.Minute)
	return piece{class: "overlap", text: fmt.Sprintf("go on after %s", wait), wait: &metav1.Duration{Duration: wait}}
}

// fault strikes a node's next update, a limited number of times.
func (g *generator) fault(pool string) piece {
	steps := []string{"prepare", "reboot", "finalize", "complete"}
	for _, step := range g.profile.Node.Update.Steps {
		steps = append(steps, string(step))
	}
	node, step := g.node(pool), pick(g, steps...)
	after := func(class, text string, action scenario.Step) piece {
		action.At = &scenario.Point{After: step, Node: node, Optional: true}
		return piece{class: class, text: fmt.Sprintf("%s after %s of %s", text, step, node), steps: []scenario.Step{action}}
	}
	switch roll := g.IntN(100); {
	case roll < 30:
		return after("power cut", "cut the power", scenario.Step{PowerOff: node})
	case roll < 45:
		return after("daemon restart", "restart the daemon", scenario.Step{Restart: node})
	case roll < 55:
		return after("reboot", "reboot", scenario.Step{Reboot: node})
	case roll < 70:
		name := g.controller()
		return after("controller restart", "restart "+name, scenario.Step{Restart: name})
	}
	once := piece{
		class: "failed " + step, text: fmt.Sprintf("fail %s of %s once", step, node),
		steps: []scenario.Step{{Fail: &scenario.Fault{Node: node, Step: step, Optional: true}}},
	}
	if g.chance(70) {
		return once
	}
	return piece{
		class: once.class, text: fmt.Sprintf("fail %s of %s three times", step, node), simpler: []piece{once},
		steps: []scenario.Step{{Fail: &scenario.Fault{Node: node, Step: step, Times: 3, Optional: true}}},
	}
}
