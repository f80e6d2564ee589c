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

// causeOf picks from a real error what ours must say too.
var causeOf = regexp.MustCompile(`NOTHING`)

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
	p := profile(t, release)
	selected, err := Select(v.Pool, v.MachineConfigs)
	var rendered *mcfgv1.MachineConfig
	if err == nil {
		rendered, _, err = Merge(p, v.Pool.Name, &mcfgv1.ControllerConfig{Spec: v.ControllerConfig}, selected)
	}
	if v.WantError != "" {
		if cause := causeOf.FindString(v.WantError); err == nil || cause == "" || !strings.Contains(err.Error(), cause) {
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
