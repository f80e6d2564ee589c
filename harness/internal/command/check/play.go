package check

import (
	"cmp"
	"context"
	"slices"

	configv1 "github.com/openshift/api/config/v1"
	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"

	"github.com/mcosim/mcosim/harness/internal/judge/diagnose"
	"github.com/mcosim/mcosim/harness/internal/record"
	"github.com/mcosim/mcosim/harness/internal/result"
	"github.com/mcosim/mcosim/harness/internal/run"
	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/internal/release"
	"github.com/mcosim/mcosim/sim/bootstrap"
	"github.com/mcosim/mcosim/sim/installer"
)

// outcome is one play of an install, judged for the masters.
type outcome struct {
	// stops end the install before anything is rendered. With any, there is no record.
	stops []bootstrap.Stop
	*record.Record
	// overridden is what the install passes over for another file or object.
	overridden []string
	mismatch   *result.Mismatch
	causes     []result.Cause
}

func play(ctx context.Context, install *Install, p *release.Profile, runner Runner) (outcome, error) {
	assets, err := installer.Generate(p, install.Config, install.Placed())
	if err != nil {
		return outcome{}, err
	}
	var o outcome
	if o.stops, err = install.stops(p, assets); err != nil || len(o.stops) > 0 {
		return o, err
	}
	o.overridden = install.overridden(assets)
	if o.Record, err = runner(ctx, run.Plan{Profile: p, Assets: assets}); err != nil {
		return outcome{}, err
	}
	o.mismatch, o.causes, err = diagnose.Install(o.Record, o.Final, mco.Master)
	install.blameTwin(o.causes)
	return o, err
}

func (o outcome) matches() bool { return o.failure() == "" && o.mismatch == nil }
func (o outcome) drifts() bool  { return o.failure() == "" && o.mismatch != nil }

// failure says why there are not two configs to compare, if there are not.
func (o outcome) failure() string {
	switch {
	case len(o.stops) > 0:
		return o.stops[0].Error()
	case o.Bootstrap.Rendered[mco.Master] == nil || o.Bootstrap.Error != "":
		return "bootstrap rendered no config for the masters: " + cmp.Or(o.Bootstrap.Error, "it has no such pool")
	case o.mismatch != nil && o.mismatch.Cluster == "":
		return "the cluster rendered no config for the masters: " + o.complaint()
	}
	return ""
}

// complaint is the cluster's own account of what is wrong.
func (o outcome) complaint() string {
	if pool := mco.Find[*mcfgv1.MachineConfigPool](o.Final.Objects, mco.Master); pool != nil {
		for _, c := range pool.Status.Conditions {
			if c.Type == mcfgv1.MachineConfigPoolRenderDegraded && c.Message != "" {
				return c.Message
			}
		}
	}
	if operator := mco.Find[*configv1.ClusterOperator](o.Final.Objects, mco.ClusterOperatorName); operator != nil {
		for _, c := range operator.Status.Conditions {
			if c.Type == configv1.OperatorDegraded && c.Message != "" {
				return c.Message
			}
		}
	}
	return "it gave no reason"
}

func (o outcome) otherPools() []string {
	var names []string
	for name, served := range o.Bootstrap.Rendered {
		if name != mco.Master && mco.Find[*mcfgv1.MachineConfig](o.Final.Objects, served.Name) == nil {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}
