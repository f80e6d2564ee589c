package component

import (
	"cmp"
	"context"
	"slices"
	"strings"

	configv1 "github.com/openshift/api/config/v1"
	apiextv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/mcosim/mcosim/harness/internal/result"
	"github.com/mcosim/mcosim/harness/internal/scenario"
	"github.com/mcosim/mcosim/internal/release"
)

// The names of the components.
const (
	OperatorName   = "operator"
	ControllerName = "controller"
	ServerName     = "server"
	DaemonName     = "daemon"
)

// Names returns them all.
func Names() []string { return []string{OperatorName, ControllerName, ServerName, DaemonName} }

// Set is who plays each program. No component is nil.
type Set struct {
	Operator, Controller, Server Component
	Daemon                       Daemon
	// Notes say what of the build is switched off or missing, and why.
	Notes []string
	// Values are release values that the build brings along, such as its feature gates.
	Values scenario.Raw
	// CRDs returns the build's CRDs for a feature set by name, with nil for those that only other sets have.
	// It is nil if the build brings none.
	CRDs func(configv1.FeatureSet) map[string]*apiextv1.CustomResourceDefinition
}

func (s Set) descriptions() []Description {
	return []Description{s.Operator.Describe(), s.Controller.Describe(), s.Server.Describe(), s.Daemon.Describe()}
}

// Describe describes the four as one. Where they differ, the earliest program decides.
func (s Set) Describe() (all Description) {
	for i, d := range s.descriptions() {
		if d.Build != "" {
			all.Real = append(all.Real, Names()[i])
		}
		if d.PointLines != nil {
			all.PointLines = d.PointLines
		}
		all.Release = cmp.Or(all.Release, d.Release)
		all.Owns, all.Points = append(all.Owns, d.Owns...), append(all.Points, d.Points...)
		all.Faults, all.Needs.NodeBinary = append(all.Faults, d.Faults...), cmp.Or(all.Needs.NodeBinary, d.Needs.NodeBinary)
		all.Needs.Workloads = all.Needs.Workloads || d.Needs.Workloads
		if d.Needs.Kinds != nil {
			all.Needs.Kinds = d.Needs.Kinds
		}
		all.Bootstrap, all.Cluster = cmp.Or(all.Bootstrap, d.Bootstrap), cmp.Or(all.Cluster, d.Cluster)
	}
	return all
}

// IsReal reports whether a real build plays a component.
func (s Set) IsReal(name string) bool { return slices.Contains(s.Describe().Real, name) }

// Summary says in one line what is real. It is empty for the model.
func (s Set) Summary() string {
	var builds, parts []string
	names := map[string][]string{}
	for i, d := range s.descriptions() {
		if d.Build != "" && names[d.Build] == nil {
			builds = append(builds, d.Build)
		}
		names[d.Build] = append(names[d.Build], Names()[i])
	}
	for _, build := range builds {
		parts = append(parts, "the real "+strings.Join(names[build], ", ")+" of "+build)
	}
	return strings.Join(append(parts, s.Notes...), "; ")
}

// Implementations says who plays what, for a result.
func (s Set) Implementations() result.Components {
	of := func(d Description) result.Implementation {
		if d.Build == "" {
			return result.Model
		}
		return result.Real
	}
	d := s.descriptions()
	return result.Components{Operator: of(d[0]), Controller: of(d[1]), Server: of(d[2]), Daemon: of(d[3])}
}

// Bootstrap runs the bootstrap host's programs in upstream's order.
func (s Set) Bootstrap(ctx context.Context, host *BootstrapHost) error {
	host.Profile = s.Describe().Bootstrap.stamp(host.Profile)
	for _, c := range []Component{s.Operator, s.Controller, s.Server} {
		if err := c.Bootstrap(ctx, host); err != nil {
			return err
		}
	}
	return nil
}

// InCluster returns p with the versions of the builds in the cluster.
func (s Set) InCluster(p *release.Profile) *release.Profile { return s.Describe().Cluster.stamp(p) }

func (v Version) stamp(p *release.Profile) *release.Profile {
	stamped := *p
	stamped.Payload.OperatorVersion = cmp.Or(v.Name, p.Payload.OperatorVersion)
	stamped.Payload.ControllerVersion = cmp.Or(v.Commit, p.Payload.ControllerVersion)
	return &stamped
}
