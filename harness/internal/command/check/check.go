// Package check predicts whether an install will drift: it plays the two renders
// of a user's own install-config and manifests, with no machines, and compares.
package check

import (
	"context"
	"fmt"
	"slices"

	configv1 "github.com/openshift/api/config/v1"

	"github.com/mcosim/mcosim/harness/internal/component"
	"github.com/mcosim/mcosim/harness/internal/record"
	"github.com/mcosim/mcosim/harness/internal/result"
	"github.com/mcosim/mcosim/harness/internal/run"
	"github.com/mcosim/mcosim/internal/exit"
	"github.com/mcosim/mcosim/internal/mask"
	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/internal/release"
	"github.com/mcosim/mcosim/sim/bootstrap"
)

// Report is the shape of `mcosim check -o json`. Its text is already masked.
type Report struct {
	Verdict  result.Verdict `json:"verdict"`
	Release  string         `json:"release"`
	Platform string         `json:"platform"`
	Subject  result.Subject `json:"subject"`

	// Stops are the files on which the install ends before there is a cluster. The verdict is then drift.
	Stops []bootstrap.Stop `json:"stops,omitempty"`
	// Mismatch and Causes are those of the master pool.
	Mismatch *result.Mismatch `json:"mismatch,omitempty"`
	Causes   []result.Cause   `json:"causes"`
	// StopsIn is the first later release in which the model sees no drift. It is
	// empty if the newest one still drifts.
	StopsIn string `json:"stopsIn,omitempty"`
	// Workaround lists changes that, taken together, stop the drift in the model.
	Workaround []string `json:"workaround,omitempty"`
	// Harmless names other pools that differ. Their nodes boot from the cluster's config.
	Harmless []string `json:"harmless,omitempty"`

	NotModelled []string `json:"notModelled"`
	Ignored     []string `json:"ignored"`
	Assumed     []string `json:"assumed,omitempty"`
	// LeftOut is what the real install passes over in silence.
	LeftOut []string `json:"leftOut,omitempty"`
}

// Runner plays a plan.
type Runner func(context.Context, run.Plan) (*record.Record, error)

func inMemory(ctx context.Context, plan run.Plan) (*record.Record, error) {
	return run.Run(ctx, plan, run.InMemory())
}

// Check judges an install under a release. The verdict comes from the components, which
// runner plays. What the installer refuses, or a config that cannot be merged, is bad input.
func Check(ctx context.Context, install *Install, p *release.Profile, components component.Set, runner Runner) (*Report, error) {
	if field, problem := install.Config.RefusedBy(p); problem != "" && install.configDocument != nil {
		return nil, install.configDocument.Errorf(field, "%s", problem)
	}
	played, err := play(ctx, install, p, runner)
	if err != nil {
		return nil, err
	}
	report := newReport(install, p, components)
	report.LeftOut = mask.Each(slices.Concat(install.LeftOut, played.overridden))
	stops := played.stops
	if len(stops) == 0 && played.Bootstrap.Error != "" {
		stops = refusalAsStop(ctx, install, p, played.Bootstrap.Error)
	}
	switch {
	case len(stops) > 0:
		report.Verdict, report.Stops = result.Drift, maskStops(stops)
		return report, nil
	case played.Bootstrap.Error != "" && len(report.NotModelled) == 0:
		return nil, exit.BadInput.Errorf("bootstrap cannot render this install: %s", mask.Text(played.Bootstrap.Error))
	case played.failure() != "":
		report.NotModelled = append(report.NotModelled, mask.Text(played.failure()))
	case played.mismatch != nil && !install.mayComeFromFallback(played.causes):
		report.Verdict, report.Mismatch = result.Drift, played.mismatch
		report.Causes = append(report.Causes, install.locate(played.causes)...)
	case len(report.NotModelled) == 0:
		report.Verdict = result.Match
	}
	if report.Verdict != result.Drift {
		report.Harmless = played.otherPools()
		return report, nil
	}
	// The advice comes from the model, and is worth giving only if that drifts too.
	if played, err = play(ctx, install, p, inMemory); err != nil || !played.drifts() {
		return report, err
	}
	report.StopsIn = firstReleaseThatMatches(ctx, install, p.Name)
	report.Workaround = mask.Each(workaround(ctx, install, p, played))
	return report, ctx.Err()
}

// newReport has all that is known before the install is played.
func newReport(install *Install, p *release.Profile, components component.Set) *Report {
	assumed := slices.Clone(install.Assumed)
	if install.Release != "" && install.Release != p.Name {
		assumed = append(assumed, fmt.Sprintf("the release is %s, although %s names %s", p.Name, install.ReleaseFile, install.Release))
	}
	return &Report{
		Verdict: result.Unknown, Release: p.Name, Platform: install.Config.PlatformName(), Subject: components.Implementations().Subject(),
		Causes:      []result.Cause{},
		NotModelled: mask.Each(slices.Concat(install.NotModelled, unreadSettings(install, p, components))),
		Ignored:     mask.Each(slices.Concat(install.Ignored, ignoredFields(install, p))),
		Assumed:     mask.Each(assumed),
	}
}

// refusalAsStop finds the file behind a refusal of the MCO's bootstrap. It asks the model, since a real one names none.
func refusalAsStop(ctx context.Context, install *Install, p *release.Profile, refusal string) []bootstrap.Stop {
	played, err := play(ctx, install, p, inMemory)
	if err != nil {
		return nil
	}
	m, found := install.refusedBy(played.Bootstrap.Error)
	if !found {
		return nil
	}
	return []bootstrap.Stop{{
		File: m.File, Program: bootstrap.MCOBootstrap, Reason: refusal,
		Cure: "Correct it, or leave it out of the install and apply it once the cluster is up.",
	}}
}

func maskStops(stops []bootstrap.Stop) []bootstrap.Stop {
	for i, stop := range stops {
		stops[i].File, stops[i].Reason, stops[i].Cure = mask.Text(stop.File), mask.Text(stop.Reason), mask.Text(stop.Cure)
	}
	return stops
}

// mayComeFromFallback reports whether a drift may be due only to checking an unknown
// platform as the fallback one, whose noProxy rules may not be the same.
func (install *Install) mayComeFromFallback(causes []result.Cause) bool {
	return install.otherPlatform && !slices.ContainsFunc(causes, func(c result.Cause) bool { return c.Input == nil || c.Input.Kind != "Proxy" })
}

// firstReleaseThatMatches returns the first later release with no drift, or "". It tries the
// newest first: if that still drifts, the others are not played.
func firstReleaseThatMatches(ctx context.Context, install *Install, after string) string {
	shows := func(name string, verdict func(outcome) bool) bool {
		p, err := release.Load(name)
		if err != nil {
			return false
		}
		played, err := play(ctx, install, p, inMemory)
		return err == nil && verdict(played)
	}
	names := release.Names()
	later := names[slices.Index(names, after)+1:]
	if len(later) == 0 || shows(later[len(later)-1], outcome.drifts) {
		return ""
	}
	for _, name := range later {
		if shows(name, outcome.matches) {
			return name
		}
	}
	return ""
}

// youngKinds are the inputs that older releases lack, or have only under a feature gate.
var youngKinds = []string{"ClusterImagePolicy", "ImagePolicy", "ImageDigestMirrorSet", "ImageTagMirrorSet", "Node.config"}

// unreadSettings finds settings that matter in objects that the model otherwise handles.
func unreadSettings(install *Install, p *release.Profile, components component.Set) []string {
	var lines []string
	producers := p.Render.Producers
	reads := slices.Concat(producers.Registries.Reads, producers.NodeConfig.Reads)
	for _, m := range install.Manifests {
		kind := mco.KindOf(m.Object).Name()
		if slices.Contains(youngKinds, kind) && !slices.Contains(reads, kind) {
			why := ": the model of " + p.Name + " does not read this kind, and the install waits for ever if the cluster does not serve it"
			lines = append(lines, describeManifest(m)+why)
		}
	}
	server, i := find[*configv1.APIServer](install.Manifests)
	read := components.IsReal(component.ControllerName) || slices.Contains(p.Render.Producers.KubeletConfig.Reads, "APIServer")
	if server != nil && server.Spec.TLSSecurityProfile != nil && !read {
		lines = append(lines, describeManifest(install.Manifests[i])+": the model does not read spec.tlsSecurityProfile in this release")
	}
	return lines
}

func ignoredFields(install *Install, p *release.Profile) []string {
	var lines []string
	for _, field := range install.Config.IgnoredBy(p) {
		lines = append(lines, fmt.Sprintf("%s (%s): the installer of %s has no such field", field, install.ConfigFile, p.Name))
	}
	return lines
}
