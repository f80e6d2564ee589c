package scenario

import (
	"cmp"
	"errors"
	"path"
	"slices"
	"strings"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	sigsjson "sigs.k8s.io/json"

	"github.com/mcosim/mcosim/internal/ignition"
	"github.com/mcosim/mcosim/internal/machine"
	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/internal/prose"
	"github.com/mcosim/mcosim/internal/release"
	"github.com/mcosim/mcosim/sim/installer"
	"github.com/mcosim/mcosim/sim/render"
)

// validate finds the mistakes that the types alone do not rule out.
func validate(s *Scenario, p *problems) {
	if s.Name != "" && len(validation.IsDNS1123Label(s.Name)) > 0 {
		p.add(p.lines[fieldAt{s.Line, "name"}], "name %q must be at most 63 lower-case letters, digits and dashes", s.Name)
	}
	if s.Variants != nil && len(s.Variants) == 0 {
		p.add(s.Line, "there are no variants, so nothing would run")
	}
	if _, fixed := s.Variants[FixedVariant]; fixed && s.Open {
		p.add(p.lines[fieldAt{s.Line, "open"}], "an open bug has no fixed variant; remove one or the other")
	}
	for _, name := range s.VariantNames() {
		v := caseValidator{problems: p, Case: s.Case(name, "")}
		v.Line = max(v.Line, s.Line)
		if len(validation.IsDNS1123Subdomain(name)) > 0 {
			p.add(v.Line, "variant name %q must be lower-case letters, digits, dots and dashes", name)
		}
		v.validate()
	}
}

type caseValidator struct {
	*problems
	Case
	machines []string
	// snapshots and stepNames are those that came before the step in hand.
	snapshots, stepNames []string
}

func (v *caseValidator) check(line int, err error) {
	if err != nil {
		v.add(line, "%v", err)
	}
}

// lineOf returns where a field of the setup is written: in the variant, or else in the scenario.
func (v *caseValidator) lineOf(field string) int {
	return cmp.Or(v.lines[fieldAt{v.Line, field}], v.lines[fieldAt{v.Source.Line, field}], v.Line)
}

func (v *caseValidator) validate() {
	v.validateSetup()
	steps := v.AllSteps()
	for _, step := range steps {
		if step.AddMachine != nil {
			v.validateNewMachine(step)
		}
	}
	for _, step := range v.Install.Steps {
		if step.Expect != nil || step.Wait != nil {
			v.add(step.Line, "nothing has run yet in install.steps, so expect and wait belong in steps")
		}
		if step.Upgrade != nil && step.At == nil {
			v.add(step.Line, "nothing is installed yet in install.steps, so upgrade belongs in steps")
		}
	}
	for _, step := range steps {
		v.validateExpectations(step.Expect)
		v.validateStep(step)
	}
	v.validateExpectations(v.Expect)
	for _, foreign := range v.ForeignRefs() {
		if v.Requires != RequiresMCO {
			v.add(foreign.Line, "the model has no kind %s; correct it, or add requires: mco for a kind that only a real build has", foreign.Kind.Name())
		}
	}
	for _, platform := range v.Platforms {
		if !v.misspelt[v.Line] && !slices.ContainsFunc(v.Checks(), func(e Expectation) bool { return e.AppliesOn(platform) }) {
			v.add(v.Line, "variant %s expects nothing on %s, so it could not fail", v.Variant, platform)
			break
		}
	}
}

func (v *caseValidator) validateSetup() {
	v.validatePlatforms(v.lineOf("platform"), []string{cmp.Or(v.Source.Variants[v.Variant].Platform, v.Source.Platform)})
	v.validatePlatforms(v.lineOf("platforms"), v.Platforms)
	if slices.Contains(mco.Platforms(), v.Platform) && !slices.Contains(v.Platforms, v.Platform) {
		v.add(v.lineOf("platform"), "variant %s would be skipped on its own platform; add %s to platforms", v.Variant, v.Platform)
	}
	for _, view := range []*View{v.Install.Bootstrap, v.Install.Cluster} {
		if view != nil {
			for _, patch := range view.Patch {
				v.validatePatch(patch)
			}
		}
	}
	v.validateObjects(v.lineOf("install"), v.Install.Manifests)
	for _, objects := range v.Install.Files {
		v.validateObjects(v.lineOf("install"), objects)
	}
	if view := v.Install.Cluster; view != nil {
		v.validateObjects(v.lineOf("install"), view.Apply)
	}
	if v.Install.RegistrySigner != "" && v.Requires != RequiresMCO {
		v.add(v.lineOf("install"), "only a real build asks the registry, so registrySigner would have no effect; add requires: mco")
	}
	v.validateConfigFields()
	if slices.Contains(mco.Platforms(), v.Platform) {
		v.Shrunk = v.Smallest != nil // a step may name only the machines that both clusters have
		config, err := v.InstallConfig()
		v.check(v.lineOf("install"), err)
		if err == nil {
			masters, workers := config.Replicas()
			v.machines = slices.Concat(MachineNames(mco.Master, masters), MachineNames(mco.Worker, workers))
		}
	}
	for field, name := range map[string]string{"since": v.Since, "until": v.Until} {
		if name != "" && !slices.Contains(release.Names(), name) {
			v.check(v.lineOf(field), prose.Unknown("release", name, release.Names()))
		}
	}
	if v.Release == "" {
		v.add(v.Line, "variant %s has no release; set one on it or on the scenario", v.Variant)
		return
	}
	profile, err := v.Profile()
	if v.check(v.lineOf("release"), err); err != nil {
		return
	}
	_, err = render.Producers(profile, render.Extras{Templates: v.Extras.Templates})
	v.check(v.lineOf("templates"), err)
	_, err = render.Producers(profile, render.Extras{Producers: v.Extras.Producers})
	v.check(v.lineOf("producers"), err)
	_, err = v.BootImage.Load(v.Release)
	v.check(v.lineOf("bootImage"), err)
}

// validateConfigFields refuses a field that would be dropped unread, and so leave the sample as it is.
func (v *caseValidator) validateConfigFields() {
	for _, patch := range v.Config {
		unknown, _ := sigsjson.UnmarshalStrict(patch, &installer.Config{}) // InstallConfig reports the rest
		for _, err := range unknown {
			if field, ok := errors.AsType[sigsjson.FieldError](err); ok && !strings.HasPrefix(field.FieldPath(), "platform.") {
				v.add(v.lineOf("install"), "install.config: the model reads no field %s; correct it or leave it out", field.FieldPath())
			}
		}
	}
}

func (v *caseValidator) validatePlatforms(line int, platforms []string) {
	for _, platform := range platforms {
		if platform != "" && !slices.Contains(mco.Platforms(), platform) {
			v.check(line, prose.Unknown("platform", platform, mco.Platforms()))
		}
	}
}

func (v *caseValidator) validateObjects(line int, objects []Object) {
	for _, object := range objects {
		if _, budget := object.Object.(*policyv1.PodDisruptionBudget); budget && v.Requires != RequiresKind {
			v.add(line, "only kind enforces a PodDisruptionBudget; add requires: kind")
		}
		// Any other fault in a config is for the run to show.
		if config, ok := object.Object.(*mcfgv1.MachineConfig); ok {
			if _, err := machine.LayoutOf(config.Spec.Config.Raw); errors.Is(err, ignition.ErrTooLarge) {
				v.add(line, "MachineConfig/%s: %v", config.Name, err)
			}
		}
	}
}

func (v *caseValidator) validatePatch(patch Patch) {
	if ref, err := patch.Object.Parse(); err == nil && patch.Merge != nil && !ref.Kind.Foreign() {
		_, err = patch.ApplyTo(ref.New())
		v.check(patch.Line, err)
	}
}

func (v *caseValidator) validateNewMachine(step Step) {
	name := step.AddMachine.Name
	if len(validation.IsDNS1123Label(name)) > 0 {
		v.add(step.Line, "machine name %q must be at most 63 lower-case letters, digits and dashes", name)
	}
	if slices.Contains(v.machines, name) || slices.Contains(v.controllers(), name) {
		v.add(step.Line, "the name %s is taken", name)
	}
	v.machines = append(v.machines, name)
}

func (v *caseValidator) validateStep(step Step) {
	line := step.Line
	all, set := choices(step)
	switch {
	case len(set) > 1:
		v.add(line, "a step does one thing, not %s; give each its own list item", strings.Join(set, " and "))
	case len(set) == 0 && (step.Wait == nil || step.At != nil) && !v.misspelt[line]:
		v.add(line, "this step does nothing; give it one of %s", strings.Join(all, ", "))
	}
	if step.Wait != nil && (step.Wait.Duration < 0 || step.At != nil || step.Expect != nil) {
		v.add(line, "wait must not be negative, and does not go with at or expect")
	}
	if step.At != nil {
		v.validatePoint(step)
	}
	if slices.Contains(v.stepNames, step.Name) {
		v.add(line, "an earlier step has the name %s", step.Name)
	} else if step.Name != "" {
		v.stepNames = append(v.stepNames, step.Name)
	}
	v.validateObjects(line, step.Apply)
	v.validateNames(line, "machine", v.machines, step.Reboot, step.PowerOff)
	v.validateNames(line, "controller or machine", slices.Concat(v.controllers(), v.machines), step.Hold, step.Resume, step.Restart)

	switch {
	case step.Patch != nil:
		v.validatePatch(*step.Patch)
	case step.ApplyFile != nil:
		v.validateNames(line, "machine", v.machines, step.ApplyFile.Node)
	case step.Edit != nil:
		v.validateNames(line, "machine", v.machines, step.Edit.Node)
	case step.Fail != nil:
		v.validateNames(line, "machine", v.machines, step.Fail.Node)
		if !slices.Contains(machine.Steps(), step.Fail.Step) {
			v.check(line, prose.Unknown("machine step", step.Fail.Step, machine.Steps()))
		}
	case step.Refuse != nil:
		v.validateRequests(line, step.Refuse.Requests)
	case step.Upgrade != nil:
		_, err := release.Load(step.Upgrade.Release, Raw(step.Upgrade.Values))
		v.check(line, err)
	case step.BootImage != nil && v.Release != "":
		_, err := step.BootImage.Load(v.Release)
		v.check(line, err)
	case step.Snapshot != "":
		v.snapshots = append(v.snapshots, step.Snapshot)
	case step.Restore != "" && !slices.Contains(v.snapshots, step.Restore):
		v.check(line, prose.Unknown("snapshot", step.Restore, v.snapshots))
	}
}

func (v *caseValidator) validatePoint(step Step) {
	at := step.At
	points := slices.Concat(v.controllers(), machine.Steps())
	switch {
	case (at.Before == "") == (at.After == ""):
		v.add(step.Line, "at needs either before or after")
	case !slices.Contains(points, at.Name()):
		v.check(step.Line, prose.Unknown("point", at.Name(), points))
	case at.Node != "" && !slices.Contains(machine.Steps(), at.Name()):
		v.add(step.Line, "node goes with a machine step, and %s is a controller", at.Name())
	case at.Pool != "" && at.Name() != mco.RenderController && at.Name() != mco.RolloutController:
		v.add(step.Line, "pool goes with render and rollout only")
	case at.Nth < 0:
		v.add(step.Line, "nth counts from 1")
	case step.Expect != nil:
		v.add(step.Line, "expect does not go with at; use once or never for what happens on the way")
	}
	v.validateNames(step.Line, "machine", v.machines, at.Node)
}

// validateNames wants each pattern that is given to match one of the names.
func (v *caseValidator) validateNames(line int, what string, names []string, patterns ...string) {
	for _, pattern := range patterns {
		known := pattern == "" || v.machines == nil // an install-config error has been reported
		if !known && !slices.ContainsFunc(names, func(name string) bool { return Matches(pattern, name) }) {
			v.check(line, prose.Unknown(what, pattern, names))
		}
	}
}

// Matches reports whether a name or shell pattern selects name. The empty pattern selects all.
func Matches(pattern, name string) bool {
	matched, _ := path.Match(pattern, name)
	return matched || pattern == ""
}
