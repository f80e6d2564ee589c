// Package upstream makes a user's own machine-config-controller the subject of a
// run. Its `bootstrap` takes the place of the model's bootstrap renderer, and its
// `start` that of the producers and of the render, rollout and drain controllers.
package upstream

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/mcosim/mcosim/harness/internal/infra/owner"
	"github.com/mcosim/mcosim/harness/internal/run"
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
	// Patience is how long the controller may owe work and change nothing before
	// it counts as stalled.
	Patience time.Duration
}

// Subject is the builds under test, examined and found usable.
type Subject struct {
	bootstrap, cluster *build
	release            string
	// basis says how the release was inferred. It is empty if it was given.
	basis    string
	patience time.Duration
}

// Open examines the builds that options name. It returns nil if they name none.
func Open(ctx context.Context, options Options) (_ *Subject, err error) {
	if err := options.validate(); err != nil || options.Binary == "" {
		return nil, err
	}
	s := &Subject{release: options.Release, patience: cmp.Or(options.Patience, defaultPatience)}
	if s.cluster, err = examine(ctx, options.Binary, options.Templates); err != nil {
		return nil, err
	}
	s.bootstrap = s.cluster
	if options.BootstrapBinary != "" {
		if s.bootstrap, err = examine(ctx, options.BootstrapBinary, options.BootstrapTemplates); err != nil {
			return nil, err
		}
	}
	if s.release == "" {
		if s.release, s.basis, err = s.cluster.inferRelease(); err != nil {
			return nil, err
		}
	}
	return s, nil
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

// Release names the profile that the model's parts follow beside this subject.
func (s *Subject) Release() string { return s.release }

// String says which builds these are, and how the release was chosen.
func (s *Subject) String() string {
	builds := s.cluster.String()
	if s.bootstrap != s.cluster {
		builds += ", bootstrap " + s.bootstrap.String()
	}
	return fmt.Sprintf("machine-config-controller %s, as release %s (%s)", builds, s.release, cmp.Or(s.basis, "given"))
}

// OwnedBy returns the subject ready to run. Its files and processes end with o.
func (s *Subject) OwnedBy(o *owner.Owner) run.Subject { return ownedSubject{s, o} }

type ownedSubject struct {
	*Subject
	owner *owner.Owner
}

// Stamp implements run.Subject.
func (s ownedSubject) Stamp(p *release.Profile) *release.Profile { return s.cluster.stamp(p) }
