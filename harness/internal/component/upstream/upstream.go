// Package upstream plays components with a user's own build of the Machine Config Operator.
package upstream

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/mcosim/mcosim/harness/internal/component"
	"github.com/mcosim/mcosim/harness/internal/component/model"
	"github.com/mcosim/mcosim/internal/exit"
	"github.com/mcosim/mcosim/internal/suggest"
	"github.com/mcosim/mcosim/sim/release"
)

// defaultPatience outlasts the controller's longest back-off, which is 82 s.
const defaultPatience = 100 * time.Second

// Options name the builds under test. The zero value names none.
type Options struct {
	// Binary is a machine-config-controller, and Templates the folder of that
	// name from the same commit.
	Binary, Templates string
	// BootstrapBinary and BootstrapTemplates give the bootstrap host another
	// build, as an installer that does not match the payload would.
	BootstrapBinary, BootstrapTemplates string
	// Release is the profile that the model's parts follow. The default is the binary's.
	Release string
	// Patience is how long the controller may have work pending and change nothing before
	// it counts as stalled.
	Patience time.Duration
}

// Open examines the builds that options name. The model plays the other components.
func Open(ctx context.Context, options Options) (set component.Set, err error) {
	set = model.Set()
	if err := options.validate(); err != nil || options.Binary == "" {
		return set, err
	}
	c := &controller{release: options.Release, patience: cmp.Or(options.Patience, defaultPatience)}
	if c.cluster, err = examine(ctx, options.Binary, options.Templates); err != nil {
		return set, err
	}
	c.bootstrap = c.cluster
	if options.BootstrapBinary != "" {
		if c.bootstrap, err = examine(ctx, options.BootstrapBinary, options.BootstrapTemplates); err != nil {
			return set, err
		}
	}
	if c.release == "" {
		c.release, c.basis, err = c.cluster.inferRelease()
	}
	set.Controller = c
	return set, err
}

func (o Options) validate() error {
	switch {
	case (o.Binary == "") != (o.Templates == ""):
		return exit.BadInput.Errorf("--mco and --mco-templates go together: a controller needs the templates folder of its own commit")
	case (o.BootstrapBinary == "") != (o.BootstrapTemplates == ""):
		return exit.BadInput.Errorf("--mco-bootstrap and --mco-bootstrap-templates go together: a controller needs the templates folder of its own commit")
	case o.BootstrapBinary != "" && o.Binary == "":
		return exit.BadInput.Errorf("--mco-bootstrap needs --mco, the build for the cluster")
	case o.Binary != "" && o.Release != "" && !slices.Contains(release.Names(), o.Release):
		return suggest.Unknown("release", o.Release, release.Names())
	}
	return nil
}
