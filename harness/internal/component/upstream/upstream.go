// Package upstream plays components with a user's own build of the Machine Config Operator.
package upstream

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/mcosim/mcosim/harness/internal/component"
	"github.com/mcosim/mcosim/harness/internal/component/model"
	"github.com/mcosim/mcosim/internal/exit"
	"github.com/mcosim/mcosim/internal/prose"
	"github.com/mcosim/mcosim/internal/release"
)

// defaultPatience outlasts the controller's longest back-off, which is 82 s.
const defaultPatience = 100 * time.Second

// Options name the builds under test. The zero value names none.
type Options struct {
	// Path is a folder of binaries with their templates. It may also be one
	// machine-config-controller, with Templates the folder of the same commit.
	Path, Templates string
	// Real names the components to take from the folder. The default is every one that can run here.
	Real []string
	// Nodes is the node runtime, on which it depends whether a daemon can run.
	Nodes string
	// NoMachines says that none will boot, so that a daemon has nothing to do.
	NoMachines bool
	// BootstrapBinary and BootstrapTemplates give the bootstrap host another
	// build, as an installer that does not match the payload would.
	BootstrapBinary, BootstrapTemplates string
	// Release is the profile that the model's parts follow. The default is the binary's.
	Release string
	// OnKind says that the cluster has a real node, on which a real operator would start real pods.
	OnKind bool
	// Patience is how long the controller may have work pending and change nothing before
	// it counts as stalled.
	Patience time.Duration
}

// openers put a build's programs in a set. Their error wraps errCannotRun if the host is at fault.
var openers = map[string]func(ctx context.Context, from *folder, set *component.Set) error{
	component.OperatorName:   openOperator,
	component.ServerName:     openServer,
	component.ControllerName: openController,
	component.DaemonName:     openDaemon,
}

var errCannotRun = errors.New("cannot run here")

// Open examines the builds that options name. The model plays the other components.
func Open(ctx context.Context, options Options) (component.Set, error) {
	set := model.Set()
	if err := options.validate(); err != nil || options.Path == "" {
		return set, err
	}
	from, err := openFolder(ctx, options)
	if err != nil {
		return set, err
	}
	for _, name := range component.Names() {
		named, present := slices.Contains(options.Real, name), from.binaries[name] != ""
		if named && !present {
			return set, exit.BadInput.Errorf("--real %s: there is no %s in %s", name, binaryName(name), options.Path)
		}
		if !present || !named && (len(options.Real) > 0 || options.NoMachines && name == component.DaemonName) {
			continue
		}
		switch err := openers[name](ctx, from, &set); {
		case errors.Is(err, errCannotRun) && named:
			return set, exit.Environment.Errorf("%s %w", binaryName(name), err)
		case errors.Is(err, errCannotRun):
			set.Fallbacks = append(set.Fallbacks, fmt.Sprintf("the %s is the model's, since %s %v", name, binaryName(name), err))
		case err != nil:
			return set, err
		}
	}
	if set.Release() == "" {
		return set, exit.Environment.Errorf("nothing in %s can be tested: %s", options.Path, strings.Join(set.Fallbacks, "; "))
	}
	err = from.bringValues(&set)
	return set, err
}

func (o Options) validate() error {
	for _, name := range o.Real {
		if !slices.Contains(component.Names(), name) {
			return prose.Unknown("component", name, component.Names())
		}
	}
	switch {
	case o.Path == "" && (o.Templates != "" || len(o.Real) > 0):
		return exit.BadInput.Errorf("--mco-templates and --real need --mco, the build to test")
	case (o.BootstrapBinary == "") != (o.BootstrapTemplates == ""):
		return exit.BadInput.Errorf("--mco-bootstrap and --mco-bootstrap-templates go together: a controller needs the templates folder of its own commit")
	case o.BootstrapBinary != "" && o.Path == "":
		return exit.BadInput.Errorf("--mco-bootstrap needs --mco, the build for the cluster")
	case o.Path != "" && o.Release != "" && !slices.Contains(release.Names(), o.Release):
		return prose.Unknown("release", o.Release, release.Names())
	}
	return nil
}
