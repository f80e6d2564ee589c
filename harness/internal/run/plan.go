package run

import (
	"cmp"
	"crypto/tls"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/mcosim/mcosim/harness/internal/record"
	"github.com/mcosim/mcosim/harness/internal/scenario"
	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/internal/release"
	"github.com/mcosim/mcosim/sim/installer"
	"github.com/mcosim/mcosim/sim/render"
)

// Plan is the inputs of one run. It says nothing of what is expected.
type Plan struct {
	// FromScenario says that a scenario spelt out all input.
	FromScenario bool

	Profile *release.Profile
	Extras  render.Extras
	Assets  installer.Assets
	// RegistrySigner is nil for a public CA.
	RegistrySigner *tls.Certificate

	// Masters and Workers are the machines of the install. With none, only the
	// two renders happen.
	Masters, Workers int
	EarlyWorkers     bool
	BootImage        scenario.BootImage

	InstallSteps, Steps []scenario.Step

	// Foreign are the objects of kinds that the model lacks, and that the record must have.
	Foreign []scenario.ForeignRef
	// Idle are the patches of the install that did nothing.
	Idle []record.Idle
	// Seed draws UIDs and, unless it is 0, the order of simultaneous work.
	Seed uint64
}

// PlanOf is PlanFor under the case's own profile.
func PlanOf(c scenario.Case) (Plan, error) {
	profile, err := c.Profile()
	if err != nil {
		return Plan{}, err
	}
	return PlanFor(c, profile)
}

// PlanFor runs the installer for a case, under the given profile. Its error wraps scenario.Problems.
func PlanFor(c scenario.Case, profile *release.Profile) (Plan, error) {
	plan := Plan{
		FromScenario: true,
		Profile:      profile,
		Extras:       c.Extras,
		EarlyWorkers: ptr.Deref(c.Install.EarlyWorkers, false),
		BootImage:    c.BootImage,
		InstallSteps: c.Install.Steps,
		Steps:        c.Steps,
		Foreign:      c.ForeignRefs(),
	}
	config, err := c.InstallConfig()
	if err == nil {
		plan.Masters, plan.Workers = config.Replicas()
		plan.RegistrySigner = config.ChooseRegistrySigner(c.Install.RegistrySigner)
		plan.Assets, err = installer.Generate(profile, config, userManifests(c.Install))
	}
	if err != nil {
		return Plan{}, c.Problemf("%v", err)
	}
	err = plan.applyViews(c)
	return plan, err
}

func userManifests(install scenario.Install) []installer.Manifest {
	var manifests []installer.Manifest
	for _, object := range install.Manifests {
		manifests = append(manifests, ownFile(object.Object))
	}
	for _, file := range slices.Sorted(maps.Keys(install.Files)) {
		for _, object := range install.Files[file] {
			manifests = append(manifests, installer.Manifest{File: file, Object: mco.Copy(object.Object), Beside: true})
		}
	}
	return manifests
}

func ownFile(object client.Object) installer.Manifest {
	name := strings.ToLower(strings.ReplaceAll(mco.RefOf(object).String(), "/", "-"))
	return installer.Manifest{File: "manifests/" + name + ".yaml", Object: mco.Copy(object)}
}

func (p *Plan) applyViews(c scenario.Case) (err error) {
	assets := &p.Assets
	refuse := func(side string, view *scenario.View, err error) error {
		return cmp.Or(view.Position, c.Position).Problemf("install.%s, for variant %s on %s: %v", side, c.Variant, c.Platform, err)
	}
	if assets.Bootstrap, err = p.applyView(assets.Bootstrap, c.Install.Bootstrap); err != nil {
		return refuse("bootstrap", c.Install.Bootstrap, err)
	}
	assets.Handover(p.Profile)

	var cluster []installer.Manifest
	for _, object := range assets.Cluster {
		cluster = append(cluster, installer.Manifest{Object: object})
	}
	if cluster, err = p.applyView(cluster, c.Install.Cluster); err != nil {
		return refuse("cluster", c.Install.Cluster, err)
	}
	assets.Cluster = nil
	for _, m := range cluster {
		assets.Cluster = append(assets.Cluster, m.Object)
	}
	return nil
}

func (p *Plan) applyView(side []installer.Manifest, view *scenario.View) ([]installer.Manifest, error) {
	if view == nil {
		return side, nil
	}
	for _, hidden := range view.Hide {
		i, err := locate(side, hidden)
		if err != nil {
			return nil, err
		}
		side = slices.Delete(side, i, i+1)
	}
	for _, object := range view.Apply {
		added := ownFile(object.Object)
		if i, err := locate(side, scenario.Reference(mco.RefOf(added.Object).String())); err == nil {
			side[i].Object = added.Object
		} else {
			side = append(side, added)
		}
	}
	for _, patch := range view.Patch {
		i, err := locate(side, patch.Object)
		if err != nil {
			return nil, err
		}
		before := side[i].Object
		if side[i].Object, err = patch.ApplyTo(before); err != nil {
			return nil, err
		}
		p.Idle = append(p.Idle, idlePatch(patch.Position, before, side[i].Object)...)
	}
	return side, nil
}

func locate(side []installer.Manifest, name scenario.Reference) (int, error) {
	var names []string
	for i, m := range side {
		names = append(names, mco.RefOf(m.Object).String())
		if names[i] == string(name) {
			return i, nil
		}
	}
	return 0, fmt.Errorf("this side has no %s; it has %s", name, strings.Join(names, ", "))
}
