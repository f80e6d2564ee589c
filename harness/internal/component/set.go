package component

import (
	"cmp"
	"context"
	"slices"

	"github.com/mcosim/mcosim/harness/internal/result"
	"github.com/mcosim/mcosim/sim/release"
)

// Set is who plays each program. No field is nil.
type Set struct {
	Operator, Controller, Server Component
	Daemon                       Daemon
}

func (s Set) descriptions() []Description {
	return []Description{s.Operator.Describe(), s.Controller.Describe(), s.Server.Describe(), s.Daemon.Describe()}
}

// combined describes the four as one. Where they differ, the earliest program decides.
func (s Set) combined() (all Description) {
	for _, d := range s.descriptions() {
		all.Release = cmp.Or(all.Release, d.Release)
		all.Owns, all.Points = append(all.Owns, d.Owns...), append(all.Points, d.Points...)
		all.Needs = Needs{all.Needs.APIServer || d.Needs.APIServer, append(all.Needs.Kinds, d.Needs.Kinds...)}
		all.Bootstrap, all.Cluster = cmp.Or(all.Bootstrap, d.Bootstrap), cmp.Or(all.Cluster, d.Cluster)
	}
	return all
}

// Release returns the one release that the set can play, or "" if it can play any.
func (s Set) Release() string { return s.combined().Release }

// Needs returns what the components want of the control plane.
func (s Set) Needs() Needs { return s.combined().Needs }

// Owns reports whether a component decides this release value for itself.
func (s Set) Owns(value string) bool { return slices.Contains(s.combined().Owns, value) }

// Builds names the real binaries for people.
func (s Set) Builds() (builds []string) {
	for _, d := range s.descriptions() {
		if d.Build != "" {
			builds = append(builds, d.Build)
		}
	}
	return builds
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
	host.Profile = s.combined().Bootstrap.stamp(host.Profile)
	for _, c := range []Component{s.Operator, s.Controller, s.Server} {
		if err := c.Bootstrap(ctx, host); err != nil {
			return err
		}
	}
	return nil
}

// InCluster returns p with the versions of the builds in the cluster.
func (s Set) InCluster(p *release.Profile) *release.Profile { return s.combined().Cluster.stamp(p) }

func (v Version) stamp(p *release.Profile) *release.Profile {
	stamped := *p
	stamped.Payload.OperatorVersion = cmp.Or(v.Name, p.Payload.OperatorVersion)
	stamped.Payload.ControllerVersion = cmp.Or(v.Commit, p.Payload.ControllerVersion)
	return &stamped
}
