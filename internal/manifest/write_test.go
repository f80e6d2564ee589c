package manifest

import (
	"testing"

	"sigs.k8s.io/yaml"
)

func TestYAMLKeepsEveryCharacter(t *testing.T) {
	const text = "a\u0092\u0085\x7f\x1b\ufeff\uffff\u2028b\n"
	var back string
	data, err := YAML(text)
	if err != nil || yaml.Unmarshal(data, &back) != nil || back != text {
		t.Errorf("got %q by way of %q, %v", back, data, err)
	}
}
