// Package upstream plays components with a user's own build of the Machine Config Operator.
package upstream

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	configv1 "github.com/openshift/api/config/v1"

	"github.com/mcosim/mcosim/harness/internal/component"
	"github.com/mcosim/mcosim/harness/internal/component/model"
	"github.com/mcosim/mcosim/internal/exit"
	"github.com/mcosim/mcosim/internal/prose"
	"github.com/mcosim/mcosim/internal/release"
)

// Options name the builds under test. The zero value names none.
type Options struct {
	// Path is a folder of binaries with their templates. It may also be one
	// machine-config-controller, with Templates the folder of the same commit.
	Path, Templates string
	// Real names the components to take from the folder. The default is every one that it has.
	Real []string
	// Whole says that the folder must have all four programs, unless Real narrows the set.
	Whole bool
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
	// Patience is how long a program may have work pending and change nothing before
	// it counts as stalled.
	Patience time.Duration
}

// openers put a build's programs in a set.
var openers = map[string]func(ctx context.Context, from *folder, set *component.Set) error{
	component.OperatorName:   openOperator,
	component.ServerName:     openServer,
	component.ControllerName: openController,
	component.DaemonName:     openDaemon,
}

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
	wanted := options.Real
	if len(wanted) == 0 {
		wanted = slices.DeleteFunc(component.Names(), func(name string) bool {
			return from.binaries[name] == "" && !options.Whole || name == component.DaemonName && options.NoMachines
		})
	}
	// The model never takes a program's place unasked: that would pass a build that was not tested.
	withoutIt := func(name string) string {
		others := slices.DeleteFunc(slices.Clone(wanted), func(other string) bool { return other == name || from.binaries[other] == "" })
		return fmt.Sprintf("To let the model play the %s, name the other components with --real %s", name, strings.Join(others, ","))
	}
	for _, name := range wanted {
		if from.binaries[name] == "" {
			return set, exit.BadInput.Errorf("there is no %s in %s\n%s", binaryName(name), options.Path, withoutIt(name))
		}
	}
	for _, name := range wanted {
		if err := openers[name](ctx, from, &set); exit.CodeOf(err) == exit.Environment {
			return set, fmt.Errorf("%s cannot run here: %w\n%s", binaryName(name), err, withoutIt(name))
		} else if err != nil {
			return set, err
		}
	}
	if len(wanted) == 0 {
		return set, exit.BadInput.Errorf("%s has only a daemon, and no machine will boot", options.Path)
	}
	if len(from.crds.in(configv1.Default)) > 0 {
		set.CRDs = from.crds.in
	} else {
		set.Notes = append(set.Notes, "the folder has no CRDs, so no schema is enforced")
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
