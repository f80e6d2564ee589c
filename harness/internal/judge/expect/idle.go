package expect

import (
	"bytes"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"

	"github.com/mcosim/mcosim/harness/internal/record"
	"github.com/mcosim/mcosim/harness/internal/result"
	"github.com/mcosim/mcosim/harness/internal/scenario"
	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/sim/render"
)

// idleInputs returns a failure for each input or step that nothing read, selected or accepted, unless
// a check names it. A cluster is healthy without such an input, so a misspelt name would pass for a fix.
func idleInputs(c scenario.Case, rec *record.Record) (failures []result.Failure) {
	if rec.Bootstrap.Error != "" || len(rec.Mishaps) > 0 {
		return nil // the run has not come to all of them
	}
	u := usage{Case: c, record: rec, asked: c.Extras.Names(), onBuild: rec.OnBuild || c.Requires == scenario.RequiresMCO}
	u.objects = slices.Clone(rec.Bootstrap.Inputs)
	for _, entry := range rec.Timeline {
		if entry.After != nil {
			u.objects = append(u.objects, entry.After)
		}
	}
	named, reported := notAName.ReplaceAllString(checksOf(c), ""), map[string]bool{}
	for _, idle := range slices.Concat(rec.Idle, u.idleObjects(), u.idleNames(), u.idleTemplates(), u.idleBootImages()) {
		if u.isReadLater(idle) {
			continue
		}
		isNamed := idle.Name != "" && regexp.MustCompile(`(^|[^\w-])`+regexp.QuoteMeta(idle.Name)+`($|[^\w-])`).MatchString(named)
		if !isNamed && !reported[idle.Where+idle.What+idle.Why] {
			reported[idle.Where+idle.What+idle.Why] = true
			failures = append(failures, result.Failure{Where: idle.Where, Wanted: idle.What + " to have an effect", Got: idle.Why})
		}
	}
	return failures
}

// checksOf returns, as JSON, all in a case that can name an object or a file to allow it.
func checksOf(c scenario.Case) string {
	texts := []string{scenario.WithoutPositions(c.Checks())}
	for _, step := range c.Steps {
		texts = append(texts, scenario.WithoutPositions(step.ApplyFile))
	}
	return strings.Join(texts, " ")
}

// notAName is JSON's keys, the selectors of machines and pools, and a pattern's escapes.
var notAName = regexp.MustCompile(`"(?:pool|name)":"[^"/]*"|"\w+":|\\`)

// usage tells what became of a case's inputs.
type usage struct {
	scenario.Case
	record *record.Record
	// objects has each object of both sides, in every state that it had.
	objects mco.Objects
	asked   render.Names
	// onBuild says that a program may read more than the model does.
	onBuild bool
}

// isReadLater reports whether a template, a build or a config comes to a key or a file that was idle when it was written.
func (u usage) isReadLater(idle record.Idle) bool {
	if idle.IsKey {
		return u.onBuild || strings.Contains(scenario.WithoutPositions(u.Extras), idle.Name)
	}
	return path.IsAbs(idle.Name) && u.someConfigHas(idle.Name)
}

// someConfigHas reports whether a MachineConfig of either side has a file or a unit.
func (u usage) someConfigHas(name string) bool {
	configs := slices.AppendSeq(mco.All[*mcfgv1.MachineConfig](u.objects), maps.Values(u.record.Bootstrap.Rendered))
	return slices.ContainsFunc(configs, func(config *mcfgv1.MachineConfig) bool {
		return bytes.Contains(config.Spec.Config.Raw, []byte(strconv.Quote(name)))
	})
}

// idleBootImages finds the images from which no machine boots.
func (u usage) idleBootImages() (idle []record.Idle) {
	steps := u.AllSteps()
	for i, step := range steps {
		if step.BootImage != nil && !slices.ContainsFunc(steps[i:], func(later scenario.Step) bool { return later.AddMachine != nil }) {
			idle = append(idle, record.Idle{Where: step.Where(), What: "this bootImage", Why: "no machine is added after it"})
		}
	}
	return idle
}
