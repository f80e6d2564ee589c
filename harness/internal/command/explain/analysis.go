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
	"github.com/mcosim/mcosim/internal/exit"
	"github.com/mcosim/mcosim/internal/mco"
)

// An analysis builds an Explanation.
type analysis struct {
	Explanation
	found *evidence.Evidence
	// cluster has the API server's objects, and those files that are copies of them.
	cluster mco.Objects
	configs map[string]*mcfgv1.MachineConfig
	// outside has the configs that came as files and are not the API server's.
	outside []evidence.Config
	// logs has the daemons' logs by node, and reached the config that a message says each pool has reached.
	logs    map[string][]evidence.DaemonLog
	reached map[string]string
	// alike has the indexes of the findings of each trouble.
	alike map[string][]int
	// drift says that some finding is certain.
	drift bool
}

func newAnalysis(found *evidence.Evidence) *analysis {
	a := &analysis{found: found, cluster: slices.Clone(found.Cluster), configs: map[string]*mcfgv1.MachineConfig{}}
	a.Findings, a.logs, a.reached, a.alike = []Finding{}, map[string][]evidence.DaemonLog{}, map[string]string{}, map[string][]int{}
	for _, log := range found.Logs {
		a.logs[log.Node] = append(a.logs[log.Node], log)
	}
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

// run compares two files if there is no cluster, and otherwise examines the cluster.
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
	for _, node := range nodes {
		a.examineNode(node)
	}
	a.examineReports(a.found.Reports, nodes)
	a.examineServed(slices.ContainsFunc(nodes, isMaster))
	slices.SortStableFunc(a.Findings, func(x, y Finding) int { return cmp.Compare(rank(x), rank(y)) })
	for i := range a.Findings {
		if err := a.trace(&a.Findings[i]); err != nil {
			return err
		}
	}
	onlySymptoms := !slices.ContainsFunc(a.Findings, func(f Finding) bool { return !f.Kind.IsSymptom() })
	switch {
	case onlySymptoms && len(a.Findings) > 0 && len(a.cluster) == 0:
		// There is no object whose health could be examined.
	case onlySymptoms || !a.drift && len(a.NotModelled) == 0:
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
	case f.Kind.IsSymptom():
		return 3 + slices.Index(symptoms, f.Kind)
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
		sides[i].Rendered = config.MachineConfig
		if evidence.PoolOf(config.Name) == "" {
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
		a.lack("these configs do not explain the message: "+a.found.Reports[0].Text, "")
	}
	// The comparison is the answer to a message about a config, and to no other.
	a.examineReports(slices.DeleteFunc(slices.Clone(a.found.Reports), func(r evidence.Report) bool {
		return r.Fault == evidence.MissingConfig || r.Fault == evidence.UnrenderedConfig
	}), nil)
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

// lack notes something that cannot be seen, and how to get it.
func (a *analysis) lack(what, cure string) {
	a.NotModelled = append(a.NotModelled, what)
	if cure != "" {
		a.Needed = append(a.Needed, cure)
	}
}
