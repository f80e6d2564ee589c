package render

import (
	"encoding/json"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/mcosim/mcosim/sim/release"
)

// profile loads a release, with overrides written as the YAML under "render".
func profile(t testing.TB, name string, overrides ...string) *release.Profile {
	t.Helper()
	var patches []json.RawMessage
	for _, override := range overrides {
		patch, err := yaml.YAMLToJSON([]byte("render: {" + override + "}"))
		if err != nil {
			t.Fatal(err)
		}
		patches = append(patches, patch)
	}
	p, err := release.Load(name, patches...)
	if err != nil {
		t.Fatal(err)
	}
	return p
}
