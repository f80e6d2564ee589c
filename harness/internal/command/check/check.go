// Package check predicts how an install ends: it plays a user's own install-config
// and manifests, compares the two renders, and looks at the cluster's health.
package check

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	configv1 "github.com/openshift/api/config/v1"

	"github.com/mcosim/mcosim/harness/internal/component"
	"github.com/mcosim/mcosim/harness/internal/record"
	"github.com/mcosim/mcosim/harness/internal/result"
	"github.com/mcosim/mcosim/harness/internal/run"
	"github.com/mcosim/mcosim/harness/internal/run/api"
	"github.com/mcosim/mcosim/internal/exit"
	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/internal/release"
	"github.com/mcosim/mcosim/sim/bootstrap"
)

// Report is the shape of `mcosim check -o json`.
type Report struct {
	Verdict  result.Verdict `json:"verdict"`
	Release  string         `json:"release"`
	Platform string         `json:"platform"`
	Subject  result.Subject `json:"subject"`

	// Stops are the files on which the install ends before there is a cluster. The verdict is then drift.
	Stops []bootstrap.Stop `json:"stops,omitempty"`
	// Unhealthy is set if the install gets past the bootstrap host, does not drift, and still fails. The verdict is then drift.
	Unhealthy *Failure `json:"unhealthy,omitempty"`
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
	// DependsOn lists the settings of a missing install-config with which the install ends otherwise.
	DependsOn []string `json:"dependsOn,omitempty"`
	// LeftOut is what the real install passes over in silence.
	LeftOut []string `json:"leftOut,omitempty"`
}

// Failure is why an install does not end healthy.
type Failure struct {
	// Files are the fewest with which it fails so. There are none if only a real build fails.
	Files  []string `json:"files,omitempty"`
	Reason string   `json:"reason"`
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
	if err != nil && exit.CodeOf(err) != exit.BadInput {
		return nil, err
	}
	report := newReport(install, p, components)
	report.LeftOut = slices.Concat(install.LeftOut, played.overridden)
	switch {
	case len(played.stops) > 0:
		report.Verdict, report.Stops = result.Drift, played.stops
	case played.reason != "":
		if err := report.addFailure(ctx, install, p, played); err != nil {
			return nil, err
		}
	case played.ending == drifted && !install.mayComeFromFallback(played.causes):
		report.Verdict, report.Mismatch = result.Drift, played.mismatch
		report.Causes = append(report.Causes, install.locate(played.causes)...)
		report.addAdvice(ctx, install, p)
	default:
		report.Harmless = played.otherPools()
		if !components.IsReal(component.ControllerName) {
			report.NotModelled = append(report.NotModelled, nearlyTooLarge(played)...)
		}
		if len(report.NotModelled) == 0 {
			report.Verdict = result.Match
		}
	}
	if install.ConfigFile == "" {
		var likely bool
		if report.DependsOn, likely = dependsOn(ctx, install, p); likely && report.Verdict == result.Match {
			report.Verdict = result.Unknown
			report.NotModelled = append(report.NotModelled, "the install-config: it is missing, and the usual one gives another verdict; put it beside the manifests")
		}
	}
	return report, ctx.Err()
}

// addFailure reports an install that fails after its files were admitted, with the files behind the failure.
func (r *Report) addFailure(ctx context.Context, install *Install, p *release.Profile, played outcome) error {
	failure, blamed := Failure{Reason: played.reason}, culprits(ctx, install, p)
	if blamed != nil {
		failure.Files = blamed.fileNames()
		failure.Reason = strings.TrimPrefix(failure.Reason, install.places[failure.Files[0]]+": ")
	}
	files := strings.Join(failure.Files, ", ")
	line := cmp.Or(files, "the build refuses this install") + ": " + failure.Reason
	incomplete := len(r.NotModelled) > 0 || install.ConfigFile == ""
	switch {
	case played.ending == refused, played.ending == stopped && (blamed == nil || blamed.has("MachineConfig")):
		return exit.BadInput.Errorf("%s", line)
	case incomplete && blamed != nil && blamed.has("MachineConfigPool", "Proxy", "Infrastructure"):
		// These kinds refer to other objects, which may be among what is missing.
		r.NotModelled = append(r.NotModelled, line)
	case played.ending == stopped:
		const cure = "Correct it, or leave it out of the install and apply it once the cluster is up."
		r.Verdict, r.Stops = result.Drift, []bootstrap.Stop{{File: files, Program: bootstrap.MCOBootstrap, Reason: failure.Reason, Cure: cure}}
	default:
		r.Verdict, r.Unhealthy = result.Drift, &failure
	}
	return nil
}

// addAdvice asks the model, whose advice is worth giving only if it drifts too.
func (r *Report) addAdvice(ctx context.Context, install *Install, p *release.Profile) {
	if played, _ := play(ctx, install, p, inMemory); played.ending == drifted {
		r.StopsIn, r.Workaround = firstReleaseThatMatches(ctx, install, p.Name), workaround(ctx, install, p, played)
	}
}

// realTemplates bounds what a real controller's templates add to a rendered config, beyond the model's short ones.
const realTemplates = 256 << 10

// nearlyTooLarge finds the rendered configs that fit into etcd only with the model's templates.
func nearlyTooLarge(played outcome) (lines []string) {
	for _, pool := range slices.Sorted(maps.Keys(played.Bootstrap.Rendered)) {
		if size := len(played.Bootstrap.Rendered[pool].Spec.Config.Raw); size+realTemplates > api.MaxObjectSize {
			lines = append(lines, fmt.Sprintf("the size of pool %s's config: it has %d KiB, and a real build's templates may take it past etcd's %d KiB; --mco tells",
				pool, size>>10, api.MaxObjectSize>>10))
		}
	}
	return lines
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
		NotModelled: append([]string{}, slices.Concat(install.NotModelled, unreadSettings(install, p, components))...),
		Ignored:     append([]string{}, slices.Concat(install.Ignored, ignoredFields(install, p))...),
		Assumed:     assumed,
	}
}

// mayComeFromFallback reports whether a drift may be due only to checking an unknown
// platform as the fallback one, whose noProxy rules may not be the same.
func (install *Install) mayComeFromFallback(causes []result.Cause) bool {
	return install.otherPlatform && !slices.ContainsFunc(causes, func(c result.Cause) bool { return c.Input == nil || c.Input.Kind != "Proxy" })
}

// firstReleaseThatMatches returns the first later release with no drift, or "". It tries the
// newest first: if that still drifts, the others are not played.
func firstReleaseThatMatches(ctx context.Context, install *Install, after string) string {
	ends := func(name string, want ending) bool {
		p, err := release.Load(name)
		if err != nil {
			return false
		}
		played, _ := play(ctx, install, p, inMemory)
		return played.ending == want
	}
	names := release.Names()
	later := names[slices.Index(names, after)+1:]
	if len(later) == 0 || ends(later[len(later)-1], drifted) {
		return ""
	}
	for _, name := range later {
		if ends(name, healthy) {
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
