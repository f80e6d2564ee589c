// Package check predicts whether an install will drift: it plays the two renders
// of a user's own install-config and manifests, with no machines, and compares.
package check

import (
	"cmp"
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
	"github.com/mcosim/mcosim/sim/release"
)

// Report is the shape of `mcosim check -o json`. Its text is already masked.
type Report struct {
	Verdict  result.Verdict `json:"verdict"`
	Release  string         `json:"release"`
	Platform string         `json:"platform"`
	Subject  result.Subject `json:"subject"`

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
}

// Runner plays a plan.
type Runner func(context.Context, run.Plan) (*record.Record, error)

func inMemory(ctx context.Context, plan run.Plan) (*record.Record, error) {
	return run.Run(ctx, plan, run.InMemory())
}

// Check judges an install under a release. The verdict comes from the components,
// which runner plays. An install that cannot be rendered is bad input.
func Check(ctx context.Context, install *Install, p *release.Profile, components component.Set, runner Runner) (*Report, error) {
	report := &Report{Release: p.Name, Platform: install.Config.PlatformName(), Causes: []result.Cause{}}
	report.Subject = components.Implementations().Subject()
	played, err := play(ctx, install, p, runner)
	if err != nil {
		return nil, err
	}
	notModelled := slices.Concat(install.NotModelled, unreadSettings(install, p, components))
	switch {
	case played.Bootstrap.Error != "" && len(notModelled) == 0:
		return nil, exit.BadInput.Errorf("bootstrap cannot render this install: %s", mask.Text(played.Bootstrap.Error))
	case played.failure() != "":
		notModelled = append(notModelled, played.failure())
	case played.mismatch != nil:
		report.Verdict, report.Mismatch = result.Drift, played.mismatch
		report.Causes = append(report.Causes, install.locate(played.causes)...)
	case len(notModelled) == 0:
		report.Verdict = result.Match
	}
	report.Verdict = cmp.Or(report.Verdict, result.Unknown)
	report.NotModelled, report.Assumed = mask.Each(notModelled), mask.Each(install.Assumed)
	report.Ignored = mask.Each(slices.Concat(install.Ignored, ignoredFields(install, p)))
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

// firstReleaseThatMatches returns "" at once for a drift that the newest release
// still has, which spares trying them all.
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

// unreadSettings finds settings that matter in objects that the model otherwise handles.
func unreadSettings(install *Install, p *release.Profile, components component.Set) []string {
	var lines []string
	if infra, i := find[*configv1.Infrastructure](install.Manifests); infra != nil && infra.Status.CPUPartitioning == configv1.CPUPartitioningAllNodes {
		lines = append(lines, describeManifest(install.Manifests[i])+": the node tuning operator makes MachineConfigs from status.cpuPartitioning")
	}
	server, i := find[*configv1.APIServer](install.Manifests)
	read := components.Owns("render.producers") || slices.Contains(p.Render.Producers.KubeletConfig.Reads, "APIServer")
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
