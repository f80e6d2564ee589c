package suite

import (
	"cmp"
	"io"
	"log"
	"slices"
	"time"

	"github.com/mcosim/mcosim/harness/internal/component"
	"github.com/mcosim/mcosim/harness/internal/component/model"
	"github.com/mcosim/mcosim/harness/internal/infra/nodes"
	"github.com/mcosim/mcosim/harness/internal/result"
	"github.com/mcosim/mcosim/harness/internal/run"
	"github.com/mcosim/mcosim/harness/internal/scenario"
	"github.com/mcosim/mcosim/internal/exit"
	"github.com/mcosim/mcosim/internal/prose"
)

// The backends.
const (
	Envtest = "envtest"
	Kind    = "kind"
	Memory  = "memory"
)

// Backends returns the names of the backends, the default first.
func Backends() []string { return []string{Envtest, Kind, Memory} }

// Options say where and how cases run. The zero value is envtest, with nodes
// in containers if an engine works.
type Options struct {
	Backend, Nodes string
	KindImage      string
	Seed           uint64
	Timeout        time.Duration
	// Components are what is put to the test. The default is the model.
	Components component.Set
	// Artifacts is a folder for the record of every case. Without it only those
	// of failures are kept: in Failures, or else in the cache.
	Artifacts, Failures string
	// NoRecords drops the records of failures too.
	NoRecords bool
	// Timelines fills in Result.Timeline and Result.Source.
	Timelines bool
	// Keep leaves a case's cluster up after its run, for Stand.
	Keep bool
	// Progress gets a line for each slow step. It may be nil.
	Progress io.Writer
	// Stages gets a line as a real build begins each stage of a case. It may be nil.
	Stages *log.Logger
}

// realBuildTimeout allows for a real daemon, which takes half a minute for each update of a node.
const realBuildTimeout = 20 * time.Minute

// Validate fills in the defaults, and refuses what cannot work.
func (o *Options) Validate() error {
	o.Backend, o.Nodes = cmp.Or(o.Backend, Envtest), cmp.Or(o.Nodes, nodes.Auto)
	if o.Components.Operator == nil {
		o.Components = model.Set()
	}
	if o.Components.Describe().Real != nil {
		o.Timeout = cmp.Or(o.Timeout, realBuildTimeout)
	}
	o.Timeout = cmp.Or(o.Timeout, run.DefaultTimeout)
	if o.Progress == nil {
		o.Progress = io.Discard
	}
	switch {
	case !slices.Contains(Backends(), o.Backend):
		return prose.Unknown("backend", o.Backend, Backends())
	case !slices.Contains(nodes.Names(), o.Nodes):
		return prose.Unknown("node runtime", o.Nodes, nodes.Names())
	case o.Backend == Memory && o.Nodes != nodes.Auto && o.Nodes != nodes.Process:
		return exit.BadInput.Errorf("%s nodes need an API server, which the memory backend does not have", o.Nodes)
	case o.Backend == Memory && o.Components.Describe().Needs.Kinds != nil:
		return exit.BadInput.Errorf("a real build needs an API server, which the memory backend does not have")
	case o.Backend == Memory && o.Keep:
		return exit.BadInput.Errorf("the memory backend has no API server to keep")
	}
	return nil
}

// Resolve returns what becomes of a case under these options.
func (o *Options) Resolve(c scenario.Case) component.Resolution {
	return component.Resolve(c, o.Components, o.Backend)
}

// Split sorts cases into those that apply and those that do not. It is an
// error if none applies.
func (o *Options) Split(cases []scenario.Case) (apply []scenario.Case, skipped []result.Skipped, err error) {
	if err := o.Validate(); err != nil {
		return nil, nil, err
	}
	for _, c := range cases {
		if skip := o.Resolve(c).Skip; skip != nil {
			skipped = append(skipped, *skip)
		} else {
			apply = append(apply, c)
		}
	}
	if len(apply) == 0 {
		err = exit.BadInput.Errorf("nothing to run: every selected case is skipped, %s because %s", skipped[0].ID, skipped[0].Reason)
	}
	return apply, skipped, err
}
