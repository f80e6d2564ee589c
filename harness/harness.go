// Package harness runs mcosim scenarios from Go: [Test] runs a scenario file
// inside an ordinary test, and [Cases] with [Start] serves other test runners.
package harness

import (
	"context"
	"io"
	"io/fs"
	"strings"

	"github.com/mcosim/mcosim/harness/internal/component/upstream"
	"github.com/mcosim/mcosim/harness/internal/output/report"
	"github.com/mcosim/mcosim/harness/internal/scenario"
	"github.com/mcosim/mcosim/harness/internal/suite"
	"github.com/mcosim/mcosim/internal/exit"
	"github.com/mcosim/mcosim/internal/mask"
)

// Options mirror the flags of `mcosim run`. The zero value runs every variant
// on its own platform and release, on envtest.
type Options struct {
	// Variant, Platform and Release narrow or change what runs. Platform may be "all".
	Variant, Platform, Release string
	// Backend is "envtest", "kind" or "memory", which needs no binaries.
	Backend string
	// Nodes is "auto", "podman", "docker" or "process".
	Nodes string
	// MCO is a build to test in place of the model: a folder of binaries with their
	// templates, or one machine-config-controller with the folder MCOTemplates.
	MCO, MCOTemplates string
	// Real lists, with commas, the components to take from MCO. The default is all that it has.
	Real string
	// MCOBootstrap and MCOBootstrapTemplates give the bootstrap host another build.
	MCOBootstrap, MCOBootstrapTemplates string
	// Seed, unless 0, shuffles work that is due at the same moment.
	Seed uint64
	// Artifacts is a folder for the records of failed cases. The default is in the cache.
	Artifacts string
	// Progress gets a line for each slow step of the set-up.
	Progress io.Writer
}

func (o Options) forSuite(ctx context.Context) (suite.Options, error) {
	components, err := upstream.Open(ctx, upstream.Options{
		Path: o.MCO, Templates: o.MCOTemplates, BootstrapBinary: o.MCOBootstrap, BootstrapTemplates: o.MCOBootstrapTemplates, Release: o.Release,
		Nodes: o.Nodes, OnKind: o.Backend == suite.Kind, Real: strings.FieldsFunc(o.Real, func(r rune) bool { return r == ',' }),
	})
	if o.Progress != nil {
		o.Progress = mask.Writer(o.Progress)
	}
	return suite.Options{Backend: o.Backend, Nodes: o.Nodes, Seed: o.Seed, Components: components, Failures: o.Artifacts, Progress: o.Progress}, err
}

// Case is one variant of a scenario on one platform.
type Case struct {
	Scenario, Variant, Platform string
	// SkipReason says why the case does not apply, if it does not.
	SkipReason string

	written scenario.Case
}

// Cases reads scenarios and returns the cases that options select. Each name is
// the path of a file, or a NAME.yaml in catalog; no names stand for the whole
// catalog, which may be nil. It is an error if no case applies.
func Cases(catalog fs.FS, options Options, names ...string) (_ []Case, err error) {
	defer func() { err = mask.Error(err) }()
	if len(names) == 0 {
		names = suite.Catalog{FS: catalog}.Names()
	}
	if len(names) == 0 {
		return nil, exit.BadInput.Errorf("there are no scenarios")
	}
	scenarios, err := suite.Catalog{FS: catalog}.Load(names...)
	if err != nil {
		return nil, err
	}
	selected, err := suite.Selection{Variant: options.Variant, Platform: options.Platform, Release: options.Release}.Cases(scenarios)
	if err != nil {
		return nil, err
	}
	settings, err := options.forSuite(context.Background())
	if err != nil {
		return nil, err
	}
	if _, _, err := settings.Split(selected); err != nil {
		return nil, err
	}
	cases := make([]Case, len(selected))
	for i, c := range selected {
		cases[i] = Case{Scenario: c.Scenario, Variant: c.Variant, Platform: c.Platform, written: c}
		if skip := settings.Resolve(c).Skip; skip != nil {
			cases[i].SkipReason = mask.Text(skip.Reason)
		}
	}
	return cases, nil
}

// Harness is a running control plane and node runtime. It runs one case at a time.
type Harness struct{ suite *suite.Harness }

// Start brings a harness up, and gets kube-apiserver and etcd first if need be.
func Start(ctx context.Context, options Options) (*Harness, error) {
	settings, err := options.forSuite(ctx)
	if err != nil {
		return nil, mask.Error(err)
	}
	opened, err := suite.Open(ctx, settings)
	if err != nil {
		return nil, mask.Error(err)
	}
	return &Harness{opened}, nil
}

// Result is the verdict on one case.
type Result struct {
	Passed bool
	// Report is what `mcosim run` prints for the case. Secrets are masked.
	Report string
}

// Run plays a case and judges it. An error means that there is no verdict.
func (h *Harness) Run(ctx context.Context, c Case) (Result, error) {
	if c.SkipReason != "" {
		return Result{}, exit.BadInput.Errorf("%s does not apply: %s", c.written.ID, c.SkipReason)
	}
	r, err := h.suite.Run(ctx, c.written)
	if err != nil {
		return Result{}, mask.Error(err)
	}
	var text strings.Builder
	err = report.Text(&text, r, false)
	return Result{Passed: r.Passed, Report: text.String()}, err
}

// Close removes everything that Start started.
func (h *Harness) Close() error { return mask.Error(h.suite.Close()) }
