package explain

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"

	"github.com/mcosim/mcosim/harness/internal/command/evidence"
	"github.com/mcosim/mcosim/harness/internal/judge/diagnose"
	"github.com/mcosim/mcosim/harness/internal/result"
	"github.com/mcosim/mcosim/internal/mask"
	"github.com/mcosim/mcosim/internal/mco"
)

// trace finds the causes of a finding that is about two configs.
func (a *analysis) trace(f *Finding) error {
	cluster := a.clusterSide(f.Pool)
	switch f.Kind {
	case InstallDrift, Comparison:
		bootstrap := diagnose.BootstrapSide(a.found.Bootstrap, f.Pool)
		bootstrap.Rendered = a.served(f.First.Config)
		f.Second.From = "cluster"
		if pool := mco.Find[*mcfgv1.MachineConfigPool](a.cluster, f.Pool); pool != nil {
			f.Second.Config = pool.Spec.Configuration.Name
		}
		if cluster.Rendered != nil {
			f.Second.Config = cluster.Rendered.Name
		}
		i := slices.IndexFunc(a.found.Diffs, func(diff evidence.Diff) bool { return diff.Bootstrap == f.First.Config })
		if i >= 0 && (bootstrap.Rendered == nil || cluster.Rendered == nil) {
			return a.followDiff(f, a.found.Diffs[i], cluster)
		}
		if bootstrap.Rendered == nil {
			a.lack(cmp.Or(f.First.Config, "the config that bootstrap served")+" is in no API server, and not in this evidence", fetchServed(f.Nodes))
		}
		if cluster.Rendered == nil {
			a.lack(fmt.Sprintf("the config that the cluster rendered for pool %s is not in this evidence", f.Pool), a.fetchRendered(f.Pool, f.Second.Config))
		}
		return a.compare(f, bootstrap, cluster)
	case Unreconcilable:
		cluster.Rendered = a.configs[f.Second.Config]
		return a.compare(f, diagnose.Side{Rendered: a.configs[f.First.Config]}, cluster)
	case DiskDrift, KargsFailure:
		for i, cause := range f.Causes {
			f.Causes[i].MachineConfig = diagnose.Writer(cluster.Sources, cause)
		}
	}
	return nil
}

// followDiff takes the causes from the daemon's own comparison, for want of the two configs.
func (a *analysis) followDiff(f *Finding, diff evidence.Diff, cluster diagnose.Side) (err error) {
	f.Second.Config, f.Compared = diff.Cluster, [2]*mcfgv1.MachineConfig{{Spec: diff.Specs[0]}, {Spec: diff.Specs[1]}}
	cluster.Rendered = f.Compared[1]
	f.Causes, err = diagnose.Compare(diagnose.Side{Rendered: f.Compared[0]}, cluster)
	if diff.IgnitionDiffers {
		f.Causes = append(f.Causes, result.Cause{Path: "config", Change: result.Content, Diff: " the files or units differ"})
	}
	a.drift = a.drift || len(f.Causes) > 0
	a.lack("the files and units of "+diff.Bootstrap+", which bootstrapconfigdiff does not show", fetchServed(f.Nodes))
	return err
}

// clusterSide falls back on the pool's newest config if the pool itself is missing.
func (a *analysis) clusterSide(pool string) diagnose.Side {
	side := diagnose.ClusterSide(a.cluster, pool)
	if p := mco.Find[*mcfgv1.MachineConfigPool](a.cluster, pool); p != nil && p.Spec.Configuration.Name != "" {
		return side
	}
	for _, config := range mco.All[*mcfgv1.MachineConfig](a.cluster) {
		if evidence.PoolOf(config.Name) == pool && (side.Rendered == nil || side.Rendered.CreationTimestamp.Before(&config.CreationTimestamp)) {
			side.Rendered = config
		}
	}
	return side
}

// served returns the config of this name from outside the cluster, or nil.
func (a *analysis) served(name string) *mcfgv1.MachineConfig {
	var best *mcfgv1.MachineConfig
	if config := a.found.Bootstrap.Rendered[evidence.PoolOf(name)]; config != nil && config.Name == name {
		best = config
	}
	for _, config := range a.outside {
		if config.Name == name && !isStub(config) && (best == nil || config.Given) {
			best = config.MachineConfig
		}
	}
	return best
}

// compare fills in a finding's causes, as far as both configs can be seen.
func (a *analysis) compare(f *Finding, first, second diagnose.Side) error {
	if first.Rendered == nil || second.Rendered == nil {
		return nil
	}
	pair, whole := [2]*mcfgv1.MachineConfig{first.Rendered, second.Rendered}, true
	for i, config := range pair {
		fetch := a.fetchRendered(f.Pool, config.Name)
		// A config that has an owner has been in the API server.
		if i == 0 && len(config.OwnerReferences) == 0 {
			fetch = fetchServed(f.Nodes)
		}
		if a.found.EndsEarly[config] && pair[1-i].Spec.OSImageURL != "" {
			a.lack(config.Name+" is cut short: its file ends before kernelArguments and osImageURL", fetch)
			return nil
		}
		parts, err := diagnose.Redacted(config)
		if err != nil {
			return err
		}
		if len(parts) > 0 {
			a.lack(fmt.Sprintf("redacted in %s: %s", config.Name, strings.Join(parts, ", ")), fetch)
			whole = false
		}
	}
	causes, err := diagnose.Compare(first, second)
	f.Causes, f.Compared = causes, pair
	a.drift = a.drift || whole && len(causes) > 0
	if whole && len(causes) == 0 && first.Rendered.Name != second.Rendered.Name {
		a.explainEqualSpecs(f, first.Rendered)
	}
	return err
}

func (a *analysis) explainEqualSpecs(f *Finding, config *mcfgv1.MachineConfig) {
	const note = "the specs are equal, although the names differ"
	if f.Kind == InstallDrift || mask.Holds(string(config.Spec.Config.Raw)) {
		a.lack(note+": the difference was masked or edited away, or two builds hash the same spec differently", fetchServed(f.Nodes))
	} else {
		a.Notes = append(a.Notes, note)
	}
}

func fetchServed(nodes []string) string {
	node := "a master"
	if len(nodes) > 0 {
		node = "node " + nodes[0]
	}
	return fmt.Sprintf("%s from %s (4.4 and later), or /etc/mcs/bootstrap/machine-configs/ from the bootstrap host", mco.ServedConfigPath, node)
}

func (a *analysis) fetchRendered(pool, name string) string {
	if len(a.found.Removed) > 0 {
		return "machineconfigs.json from the artifacts of the job's gather-extra step"
	}
	if name == "" {
		return fmt.Sprintf("the MachineConfig that spec.configuration.name of pool %s names: oc get machineconfig NAME -o yaml", cmp.Or(pool, mco.Master))
	}
	return fmt.Sprintf("the whole config from the cluster: oc get machineconfig %s -o yaml", name)
}
