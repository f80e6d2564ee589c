package upstream

import (
	"embed"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"

	configv1 "github.com/openshift/api/config/v1"
	"sigs.k8s.io/yaml"

	"github.com/mcosim/mcosim/harness/internal/component"
	"github.com/mcosim/mcosim/harness/internal/infra/registry"
	"github.com/mcosim/mcosim/internal/release"
)

// featureTable is where a checkout lists its gates.
const featureTable = "vendor/github.com/openshift/api/features.md"

// streamsGate makes the build ask a registry for the release's OS images.
const streamsGate = "OSStreams"

// statusReportingGate makes a pool read its nodes' state from their MachineConfigNodes.
const statusReportingGate = "ImageModeStatusReporting"

// needOf says what a gate needs and this run lacks, or is empty.
func (f *folder) needOf(gate string, set *component.Set) string {
	switch {
	case gate == streamsGate && !set.IsReal(component.ControllerName):
		return "a real controller"
	case gate == statusReportingGate && !set.IsReal(component.DaemonName):
		return "a real daemon"
	case gate == "ValidatingAdmissionPolicy" && release.Before(f.release, "4.17") && set.IsReal(component.OperatorName):
		return "an API server that still has the v1beta1 of admission policies"
	}
	return ""
}

//go:embed gates/*.yaml
var gateFiles embed.FS

// gates are all the feature gates of a release. A profile has only a selection.
type gates struct {
	Default     []string `json:"default"`
	TechPreview []string `json:"techPreview"`
	DevPreview  []string `json:"devPreview"`
	InNoSet     []string `json:"inNoSet"`
}

// loadGates prefers a checkout's own table to that of its release. Old releases have neither.
func loadGates(folder, releaseName string) (g gates, err error) {
	if table, err := os.ReadFile(filepath.Join(folder, featureTable)); err == nil {
		if g = parseFeatureTable(string(table)); len(g.Default) > 0 {
			return g, nil
		}
	}
	data, _ := gateFiles.ReadFile("gates/" + releaseName + ".yaml")
	return g, yaml.UnmarshalStrict(data, &g)
}

func parseFeatureTable(table string) (g gates) {
	var header []string
	for line := range strings.Lines(table) {
		cells := strings.Split(strings.Trim(strings.TrimSpace(line), "|"), "|")
		for i := range cells {
			cells[i] = strings.TrimSpace(cells[i])
		}
		if header == nil {
			header = cells
			continue
		}
		if len(cells) != len(header) || strings.HasPrefix(cells[0], "-") {
			continue
		}
		inSome := false
		for set, list := range map[string]*[]string{"Default": &g.Default, "TechPreviewNoUpgrade": &g.TechPreview, "DevPreviewNoUpgrade": &g.DevPreview} {
			if i := slices.Index(header, set+" on SelfManagedHA"); i >= 0 && strings.Contains(cells[i], "Enabled") {
				*list, inSome = append(*list, cells[0]), true
			}
		}
		if !inSome {
			g.InNoSet = append(g.InNoSet, cells[0])
		}
	}
	return g
}

func (g gates) inSomeSet(name string) bool {
	return slices.Contains(slices.Concat(g.Default, g.TechPreview, g.DevPreview), name)
}

// bringValues has the set play with the build's own gates and, if it asks a registry, with the images that are there.
func (f *folder) bringValues(set *component.Set) error {
	if len(f.gates.Default) == 0 {
		return nil
	}
	profile, err := release.Load(f.release)
	if err != nil {
		return err
	}
	works := func(gate string) bool { return f.needOf(gate, set) == "" }
	for _, gate := range f.gates.Default {
		if !works(gate) {
			set.Notes = append(set.Notes, "the gate "+gate+" is off, since it needs "+f.needOf(gate, set))
		}
	}
	// patch is a merge patch, in which nil removes a gate of the profile's selection.
	patch := func(selection map[string]bool, on, off []string) map[string]*bool {
		gates := map[string]*bool{}
		for name := range selection {
			gates[name] = nil
		}
		for _, name := range slices.Concat(on, off) {
			gates[name] = new(slices.Contains(on, name) && works(name))
		}
		return gates
	}
	var values struct {
		Payload registry.References `json:"payload,omitzero"`
		Render  struct {
			Gates struct {
				Default map[string]*bool            `json:"default"`
				Sets    map[string]map[string]*bool `json:"sets"`
			} `json:"gates"`
		} `json:"render"`
	}
	selection, all := profile.Render.Gates, &values.Render.Gates
	all.Default, all.Sets = patch(selection.Default, f.gates.Default, f.gates.InNoSet), map[string]map[string]*bool{}
	for name, on := range map[configv1.FeatureSet][]string{
		configv1.TechPreviewNoUpgrade: f.gates.TechPreview, configv1.DevPreviewNoUpgrade: f.gates.DevPreview,
	} {
		all.Sets[string(name)] = patch(selection.Sets[string(name)], on, nil)
	}
	if f.registry != nil {
		values.Payload = f.registry.References
	}
	set.Values, err = json.Marshal(values)
	return err
}
