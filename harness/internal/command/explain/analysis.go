package explain

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/mcosim/mcosim/harness/internal/command/evidence"
	"github.com/mcosim/mcosim/harness/internal/judge/diagnose"
	"github.com/mcosim/mcosim/harness/internal/result"
	"github.com/mcosim/mcosim/internal/exit"
	"github.com/mcosim/mcosim/internal/mask"
	"github.com/mcosim/mcosim/internal/mco"
)

// An analysis builds an Explanation.
type analysis struct {
	Explanation
	found *evidence.Evidence
	// cluster has the API server's objects, and those files that are copies of them.
	cluster mco.Objects
	configs map[string]*mcfgv1.MachineConfig
	// outside is the other configs that came as files.
	outside []evidence.Config
	// drift says that some finding is certain.
	drift bool
}

func newAnalysis(found *evidence.Evidence) *analysis {
	a := &analysis{found: found, cluster: slices.Clone(found.Cluster), configs: map[string]*mcfgv1.MachineConfig{}}
	a.Findings = []Finding{}
	targets := map[string]bool{}
	for _, pool := range mco.All[*mcfgv1.MachineConfigPool](found.Cluster) {
		targets[pool.Spec.Configuration.Name] = true
	}
	for _, config := range mco.All[*mcfgv1.MachineConfig](found.Cluster) {
		a.configs[config.Name] = config
	}
	for _, config := range found.Configs {
		isSource := evidence.PoolOf(config.Name) == "" && (len(found.Configs) > 2 || len(targets) > 0)
		if config.Given && a.configs[config.Name] == nil && (targets[config.Name] || isSource) {
			a.cluster, a.configs[config.Name] = append(a.cluster, config.MachineConfig), config.MachineConfig
		} else {
			a.outside = append(a.outside, config)
		}
	}
	return a
}

func (a *analysis) run() error {
	nodes := mco.All[*corev1.Node](a.cluster)
	rendered := slices.ContainsFunc(mco.All[*mcfgv1.MachineConfig](a.cluster), func(c *mcfgv1.MachineConfig) bool { return evidence.PoolOf(c.Name) != "" })
	given := slices.DeleteFunc(slices.Clone(a.outside), func(c evidence.Config) bool { return !c.Given })
	if len(nodes) == 0 && !rendered && len(given) > 1 {
		if len(given) > 2 {
			return exit.BadInput.Errorf("got %d rendered MachineConfigs and no cluster; name just two", len(given))
		}
		return a.comparePair(given[0], given[1])
	}
	a.examineNodes(slices.Concat(nodes, a.reportingNodes(nodes)))
	a.examineServed(slices.ContainsFunc(nodes, isMaster))
	slices.SortStableFunc(a.Findings, func(x, y Finding) int { return cmp.Compare(rank(x), rank(y)) })
	for i := range a.Findings {
		if err := a.trace(&a.Findings[i]); err != nil {
			return err
		}
	}
	if len(a.Findings) == 0 || !a.drift && len(a.NotModelled) == 0 {
		a.examineHealth(nodes)
	}
	return nil
}

// rank puts the masters' install first: all else may follow from it.
func rank(f Finding) int {
	switch {
	case f.Kind == InstallDrift && f.Pool == mco.Master:
		return 0
	case f.Kind == OtherFailure:
		return 2
	}
	return 1
}

func (a *analysis) comparePair(first, second evidence.Config) error {
	finding := Finding{
		Kind: Comparison, Pool: cmp.Or(evidence.PoolOf(second.Name), evidence.PoolOf(first.Name)),
		First: Side{first.File, first.Name}, Second: Side{second.File, second.Name},
	}
	var sides [2]diagnose.Side
	for i, config := range []evidence.Config{first, second} {
		if sides[i].Rendered = config.MachineConfig; evidence.PoolOf(config.Name) == "" {
			sides[i].Sources = []*mcfgv1.MachineConfig{config.MachineConfig}
		}
		if isStub(config) {
			a.lack(config.File+" is the first-boot stub, which has no files or units", fetchServed(nil))
			sides[i].Rendered = nil
		}
	}
	if len(a.cluster) > 0 {
		sides[1].Sources, sides[1].Inputs = diagnose.ClusterSide(a.cluster, finding.Pool).Sources, a.cluster
	}
	if pool := evidence.PoolOf(first.Name); pool != "" && pool != finding.Pool {
		a.Notes = append(a.Notes, fmt.Sprintf("the configs belong to two pools, %s and %s, which differ by design", pool, finding.Pool))
	}
	err := a.compare(&finding, sides[0], sides[1])
	a.Findings = append(a.Findings, finding)
	if len(a.found.Reports) > 0 && !a.drift {
		a.lack("these configs do not explain what a node reports: "+a.found.Reports[0].Reason, "")
	}
	return err
}

// isStub reports whether a node's file is the config that first boot leaves behind.
func isStub(config evidence.Config) bool {
	name, raw := path.Base(config.File), string(config.Spec.Config.Raw)
	return (strings.HasPrefix(name, "currentconfig") || strings.Contains(name, "encapsulated")) &&
		!strings.Contains(raw, `"path"`) && !strings.Contains(raw, `"name"`)
}

// examineServed adds the configs that were served and that no node complains of.
func (a *analysis) examineServed(sawMasters bool) {
	var served []string
	for _, config := range a.outside {
		if config.Given || !sawMasters {
			served = append(served, config.Name)
		}
	}
	if master := a.found.Bootstrap.Rendered[mco.Master]; master != nil && !sawMasters {
		served = append(served, master.Name)
	}
	add := func(kind Kind, name string) {
		if a.configs[name] == nil && !slices.ContainsFunc(a.Findings, func(f Finding) bool { return f.First.Config == name }) {
			a.Findings = append(a.Findings, Finding{Kind: kind, Pool: cmp.Or(evidence.PoolOf(name), mco.Master), First: Side{"served", name}})
		}
	}
	for _, diff := range a.found.Diffs {
		if !sawMasters {
			add(InstallDrift, diff.Bootstrap)
		}
	}
	for _, name := range served {
		if sawMasters || len(a.configs) == 0 {
			add(Comparison, name)
		} else {
			add(InstallDrift, name)
		}
	}
}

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
			a.lack(f.First.Config+" is in no API server, and not in this evidence", fetchServed(f.Nodes))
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
	whole := true
	for i, config := range []*mcfgv1.MachineConfig{first.Rendered, second.Rendered} {
		other := []*mcfgv1.MachineConfig{second.Rendered, first.Rendered}[i]
		fetch := []string{fetchServed(f.Nodes), a.fetchRendered(f.Pool, config.Name)}[i]
		if len(config.OwnerReferences) > 0 {
			fetch = a.fetchRendered(f.Pool, config.Name)
		}
		if a.found.EndsEarly[config] && other.Spec.OSImageURL != "" {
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
	f.Causes, f.Compared = causes, [2]*mcfgv1.MachineConfig{first.Rendered, second.Rendered}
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

// lack notes something that cannot be seen, and how to get it.
func (a *analysis) lack(what, cure string) {
	a.NotModelled = append(a.NotModelled, what)
	if cure != "" {
		a.Needed = append(a.Needed, cure)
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
