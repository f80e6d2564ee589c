// Package diagnose says why two rendered MachineConfigs differ: every path, the
// decoded lines, the MachineConfig that brought them and the input behind it.
// It reads objects only, so it serves the model, a real controller and evidence
// from a real cluster alike.
package diagnose

import (
	"slices"
	"strings"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/mcosim/mcosim/harness/internal/record"
	"github.com/mcosim/mcosim/harness/internal/result"
	"github.com/mcosim/mcosim/internal/exit"
	"github.com/mcosim/mcosim/internal/mask"
	"github.com/mcosim/mcosim/internal/mco"
)

// Side is a rendered config and whatever is known of how it was made. All but
// Rendered is optional.
type Side struct {
	Rendered *mcfgv1.MachineConfig
	// Sources is the MachineConfigs that were merged, in that order.
	Sources []*mcfgv1.MachineConfig
	Inputs  mco.Objects
	// Files names the file that an input came from.
	Files map[mco.Ref]string
}

// Compare returns every difference between the two specs, and withholds the lines of what may be a
// user's own file. It returns none only if they are equal, as far as they are not Redacted.
func Compare(first, second Side) ([]result.Cause, error) {
	return comparer{Origins(first, second)}.compare(first, second)
}

// Origins tells the operator's files from a user's, by all the MachineConfigs that the sides know of.
func Origins(sides ...Side) mask.Origins {
	var own, others []*mcfgv1.MachineConfig
	for _, side := range sides {
		others = append(others, side.Sources...)
		if side.Rendered != nil {
			others = append(others, side.Rendered)
		}
		for _, config := range mco.All[*mcfgv1.MachineConfig](side.Inputs) {
			if side.Files[mco.RefOf(config)] != "" {
				own = append(own, config)
			} else {
				others = append(others, config)
			}
		}
	}
	return mask.OriginsOf(own, others)
}

func (c comparer) compare(first, second Side) ([]result.Cause, error) {
	if first.Rendered == nil || second.Rendered == nil {
		return nil, exit.CannotTell.Errorf("one of the two rendered configs is missing")
	}
	a, err := parseSpec(first.Rendered)
	if err != nil {
		return nil, err
	}
	b, err := parseSpec(second.Rendered)
	if err != nil {
		return nil, err
	}
	causes := []result.Cause{}
	tracer := newTracer(first, second)
	for _, difference := range c.compareSpecs(a, b) {
		cause := result.Cause{Path: difference.path, Change: difference.change, Diff: diffText(difference.shown(), mask.Text)}
		if unmasked := diffText(difference.lines, strings.Clone); unmasked != cause.Diff {
			cause.Unmasked = unmasked
		}
		cause.MachineConfig, cause.Input = tracer.trace(difference)
		causes = append(causes, cause)
	}
	return causes, nil
}

// Install compares what bootstrap rendered for a pool with what the pool targeted when
// the install ended, so that no day-2 change counts as a cause. The mismatch is nil if the cluster ever had the bootstrap config, and
// has no cluster name or causes if the cluster rendered nothing for the pool.
func Install(rec *record.Record, state record.State, pool string) (*result.Mismatch, []result.Cause, error) {
	served := rec.Bootstrap.Rendered[pool]
	if served == nil || rec.EverHad(served.Name, state) {
		return nil, nil, nil
	}
	mismatch := &result.Mismatch{Pool: pool, Bootstrap: served.Name}
	cluster := ClusterSide(state.Objects, pool)
	if installed := ClusterSide(rec.Installed.Objects, pool); installed.Rendered != nil && rec.Installed.Entries <= state.Entries {
		cluster = installed
	}
	if cluster.Rendered == nil {
		return mismatch, nil, nil
	}
	mismatch.Cluster = cluster.Rendered.Name
	compare := Compare
	if rec.FromScenario {
		compare = comparer{mask.Scenario()}.compare
	}
	causes, err := compare(BootstrapSide(rec.Bootstrap, pool), cluster)
	return mismatch, causes, err
}

// BootstrapSide is what the bootstrap host knew of a pool.
func BootstrapSide(bootstrap record.Bootstrap, pool string) Side {
	configs := slices.Concat(bootstrap.Sources, mco.All[*mcfgv1.MachineConfig](bootstrap.Inputs))
	return Side{
		Rendered: bootstrap.Rendered[pool],
		Sources:  selected(configs, bootstrap.Inputs, pool),
		Inputs:   bootstrap.Inputs,
		Files:    bootstrap.Files,
	}
}

// ClusterSide is what a cluster knows of the config that a pool targets.
func ClusterSide(objects mco.Objects, pool string) Side {
	side := Side{Inputs: objects}
	configs := mco.All[*mcfgv1.MachineConfig](objects)
	if p := mco.Find[*mcfgv1.MachineConfigPool](objects, pool); p != nil {
		byName := map[string]*mcfgv1.MachineConfig{}
		for _, config := range configs {
			byName[config.Name] = config
		}
		side.Rendered = byName[p.Spec.Configuration.Name]
		for _, source := range p.Spec.Configuration.Source {
			if config := byName[source.Name]; config != nil {
				side.Sources = append(side.Sources, config)
			}
		}
	}
	if len(side.Sources) == 0 {
		side.Sources = selected(configs, objects, pool)
	}
	return side
}

// selected returns the configs of a pool by name, going by their role if the
// pool is not among the objects.
func selected(configs []*mcfgv1.MachineConfig, objects mco.Objects, pool string) []*mcfgv1.MachineConfig {
	selector := labels.SelectorFromSet(labels.Set{mco.RoleLabel: pool})
	if p := mco.Find[*mcfgv1.MachineConfigPool](objects, pool); p != nil && p.Spec.MachineConfigSelector != nil {
		if own, err := metav1.LabelSelectorAsSelector(p.Spec.MachineConfigSelector); err == nil {
			selector = own
		}
	}
	var found []*mcfgv1.MachineConfig
	for _, config := range configs {
		if selector.Matches(labels.Set(config.Labels)) {
			found = append(found, config)
		}
	}
	slices.SortStableFunc(found, func(a, b *mcfgv1.MachineConfig) int { return mco.CompareNames(a, b) })
	return slices.CompactFunc(found, func(a, b *mcfgv1.MachineConfig) bool { return a.Name == b.Name })
}
