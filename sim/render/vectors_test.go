package render

import (
	"encoding/json"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
)

// vector is an input and what the release's real renderer made of it.
type vector struct {
	Name             string
	Pool             *mcfgv1.MachineConfigPool
	ControllerConfig mcfgv1.ControllerConfigSpec
	MachineConfigs   []*mcfgv1.MachineConfig
	Want             struct{ RenderedName, HashedYAML string }
	WantError        string
}

// cause is what our error must share with the real one: all but its position and framing.
func (v vector) cause() string {
	if strings.Contains(v.WantError, "Supported spec versions") {
		return "version"
	}
	return strings.TrimRight(position.ReplaceAllString(v.WantError, ""), ".\n")
}

var position = regexp.MustCompile(`(?s)^.*line \d+ col \d+: `)

func TestVectors(t *testing.T) {
	for _, name := range []string{"4.6", "4.20"} {
		data, err := os.ReadFile("testdata/render-" + name + ".json")
		if err != nil {
			t.Fatal(err)
		}
		var vectors []vector
		if err := json.Unmarshal(data, &vectors); err != nil || len(vectors) == 0 {
			t.Fatalf("read %d vectors: %v", len(vectors), err)
		}
		for _, v := range vectors {
			t.Run(name+"/"+v.Name, func(t *testing.T) { v.check(t, name) })
		}
	}
}

func (v vector) check(t *testing.T, release string) {
	p := profile(release)
	selected, err := Select(v.Pool, v.MachineConfigs)
	var rendered *mcfgv1.MachineConfig
	if err == nil {
		rendered, _, err = Merge(p, v.Pool.Name, &mcfgv1.ControllerConfig{Spec: v.ControllerConfig}, selected)
	}
	if v.WantError != "" {
		if err == nil || !strings.Contains(err.Error(), v.cause()) {
			t.Fatalf("got  %v\nwant %s", err, v.WantError)
		}
		return
	}
	if err != nil {
		t.Fatal(err)
	}
	if rendered.Name != v.Want.RenderedName {
		text, err := hashedYAML(&p.Render.Merge, &rendered.Spec)
		t.Errorf("got %s, want %s (%v):\n%s", rendered.Name, v.Want.RenderedName, err, cmp.Diff(v.Want.HashedYAML, string(text)))
	}
}
