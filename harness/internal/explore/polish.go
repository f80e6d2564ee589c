package explore

import (
	"bytes"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/mcosim/mcosim/harness/internal/scenario"
)

// inlineWidth is the most text that a flat mapping or list may hold to stand on one line.
const inlineWidth = 70

// marshal writes a scenario as a person would: without what Go's types add to
// an object, and with short things on one line.
func marshal(s *scenario.Scenario) (string, error) {
	plain, err := scenario.Marshal(s)
	if err != nil {
		return "", err
	}
	var document yaml.Node
	if err := yaml.Unmarshal(plain, &document); err != nil {
		return "", err
	}
	polish(document.Content[0])
	var out bytes.Buffer
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	err = encoder.Encode(&document)
	return out.String(), err
}

func polish(node *yaml.Node) {
	// Only a Kubernetes object starts with its kind.
	if c := node.Content; node.Kind == yaml.MappingNode && len(c) >= 4 && c[0].Value == "kind" && c[2].Value == "apiVersion" {
		c[0], c[1], c[2], c[3] = c[2], c[3], c[0], c[1]
		dropEntries(node, func(key string, value *yaml.Node) bool {
			if key == "spec" {
				dropEntries(value, isUnset)
			}
			return key == "status"
		})
	}
	flat, width := true, 0
	for _, child := range node.Content {
		polish(child)
		flat, width = flat && child.Kind == yaml.ScalarNode && child.Style != yaml.LiteralStyle, width+len(child.Value)
	}
	if node.Kind != yaml.ScalarNode && flat && width <= inlineWidth {
		node.Style = yaml.FlowStyle
	}
}

// isUnset holds for the specs that the generator writes, in which no zero is meant. An
// empty string is meant as a label's value, so only fields of the spec itself are looked at.
func isUnset(_ string, value *yaml.Node) bool {
	return len(value.Content) == 0 && slices.Contains([]string{"", "null", "false"}, value.Value)
}

func dropEntries(mapping *yaml.Node, drop func(key string, value *yaml.Node) bool) {
	var kept []*yaml.Node
	for entry := range slices.Chunk(mapping.Content, 2) {
		if !drop(entry[0].Value, entry[1]) {
			kept = append(kept, entry...)
		}
	}
	mapping.Content = kept
}
