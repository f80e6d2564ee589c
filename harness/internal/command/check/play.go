package check

import (
	"cmp"
	"context"
	"slices"

	configv1 "github.com/openshift/api/config/v1"
	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/mcosim/mcosim/harness/internal/judge/diagnose"
	"github.com/mcosim/mcosim/harness/internal/judge/expect"
	"github.com/mcosim/mcosim/harness/internal/record"
	"github.com/mcosim/mcosim/harness/internal/result"
	"github.com/mcosim/mcosim/harness/internal/run"
	"github.com/mcosim/mcosim/harness/internal/scenario"
	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/internal/release"
	"github.com/mcosim/mcosim/sim/bootstrap"
	"github.com/mcosim/mcosim/sim/installer"
)

// An ending is how far an install gets.
type ending int

const (
	// refused is for an input that the installer or the API server does not take.
	refused ending = iota
	stopped
	drifted
	unhealthy
	healthy
)

// outcome is one play of an install.
type outcome struct {
	ending ending
	// reason says what went wrong, unless the install is healthy or has drifted.
	reason string
	// stops end the install before anything is rendered. With any, there is no record.
	stops []bootstrap.Stop
	*record.Record
	// overridden is what the install passes over for another file or object.
	overridden []string
	// mismatch and causes are those of the master pool.
	mismatch *result.Mismatch
	causes   []result.Cause
}

// play installs a cluster with one machine of each role that it has. An error comes with the ending refused.
func play(ctx context.Context, install *Install, p *release.Profile, runner Runner) (o outcome, err error) {
	defer func() {
		if err != nil {
			o = outcome{ending: refused, reason: err.Error()}
		}
	}()
	assets, err := installer.Generate(p, install.Config, install.Placed())
	if err != nil {
		return o, err
	}
	if o.stops, err = install.stops(p, assets); err != nil {
		return o, err
	} else if len(o.stops) > 0 {
		o.ending, o.reason = stopped, o.stops[0].Error()
		return o, nil
	}
	_, workers := install.Config.Replicas()
	if o.Record, err = runner(ctx, run.Plan{Profile: p, Assets: assets, Masters: 1, Workers: min(workers, 1)}); err != nil {
		return o, err
	}
	o.overridden = install.overridden(assets, o.Final.Objects)
	o.mismatch, o.causes, err = diagnose.Install(o.Record, o.Final, mco.Master)
	install.blameTwin(o.causes, o.Final.Objects)
	o.ending, o.reason = o.judge()
	return o, err
}

func (o outcome) judge() (_ ending, reason string) {
	switch {
	case o.Bootstrap.Error != "":
		return stopped, o.Bootstrap.Error
	case o.mismatch != nil && o.mismatch.Cluster != "":
		return drifted, ""
	}
	var wantsHealth scenario.Case
	wantsHealth.Expect = []scenario.Expectation{{Healthy: true}}
	for _, failure := range expect.Judge(wantsHealth, o.Record) {
		if failure.Wanted == "healthy" {
			return unhealthy, cmp.Or(o.complaint(), failure.Got)
		}
	}
	return healthy, ""
}

func (o outcome) summary() string {
	switch o.ending {
	case healthy:
		return "the install ends healthy"
	case drifted:
		return "the install drifts"
	}
	return "the install fails: " + o.reason
}

// complaint is the cluster's own account of the first thing that went wrong, or "".
func (o outcome) complaint() string {
	for _, pool := range mco.All[*mcfgv1.MachineConfigPool](o.Final.Objects) {
		for _, c := range pool.Status.Conditions {
			if c.Type == mcfgv1.MachineConfigPoolRenderDegraded && c.Message != "" {
				return c.Message
			}
		}
	}
	for _, machine := range o.Final.Machines {
		if len(o.Targets(machine.Pool, o.Final)) == 0 {
			break // the machine is not at fault
		}
		if node := mco.Find[*corev1.Node](o.Final.Objects, machine.Name); node == nil {
			return machine.Name + " never joins: " + o.lastWords(machine.Name)
		} else if reason := node.Annotations[mco.Reason]; reason != "" {
			return machine.Name + " is " + node.Annotations[mco.State] + ": " + reason
		}
	}
	if operator := mco.Find[*configv1.ClusterOperator](o.Final.Objects, mco.ClusterOperatorName); operator != nil {
		for _, c := range operator.Status.Conditions {
			if c.Type == configv1.OperatorDegraded && c.Status == configv1.ConditionTrue {
				return c.Message
			}
		}
	}
	return ""
}

// lastWords is a machine's last log line, with the config server's reason if it has just refused the machine.
func (o outcome) lastWords(machine string) string {
	for i, entry := range slices.Backward(o.Timeline) {
		if entry.Actor != machine || entry.Type != record.Log {
			continue
		}
		if i > 0 && o.Timeline[i-1].Actor == record.ActorServer {
			return entry.Message + ": " + o.Timeline[i-1].Message
		}
		return entry.Message
	}
	return "it logs nothing"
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
