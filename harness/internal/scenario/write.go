package scenario

import (
	"bytes"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/mcosim/mcosim/internal/manifest"
)

// inlineWidth is the most text that a flat mapping or list may hold to stand on one line.
const inlineWidth = 70

// Marshal returns a scenario as YAML that Parse reads back.
func Marshal(s *Scenario) ([]byte, error) { return MarshalCommented(s, nil) }

// MarshalCommented is Marshal with a comment above some top-level fields, by name.
func MarshalCommented(s *Scenario, comments map[string]string) ([]byte, error) {
	root, err := toYAML(s)
	if err != nil {
		return nil, err
	}
	for entry := range slices.Chunk(root.Content, 2) {
		entry[0].HeadComment = comments[entry[0].Value]
	}
	var out bytes.Buffer
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	if err := encoder.Encode(root); err != nil {
		return nil, err
	}
	return out.Bytes(), nil
}

// OneLine returns an expectation as YAML on one line.
func OneLine(e Expectation) string {
	root, err := toYAML(e)
	if err != nil {
		return err.Error()
	}
	root.Style = yaml.FlowStyle
	text, err := yaml.Marshal(root)
	if err != nil {
		return err.Error()
	}
	return strings.TrimSuffix(strings.TrimPrefix(string(text), "{"), "}\n")
}

// toYAML goes by way of JSON, which keeps the fields in the order of the types.
func toYAML[T *Scenario | Expectation](value T) (*yaml.Node, error) {
	data, err := manifest.FlowYAML(value)
	if err != nil {
		return nil, err
	}
	var document yaml.Node
	if err := yaml.Unmarshal(data, &document); err != nil {
		return nil, err
	}
	tidy(document.Content[0])
	return document.Content[0], nil
}

// tidy drops the positions that the reader added, and JSON's quotes and braces
// except around what is short and flat.
func tidy(node *yaml.Node) {
	node.Style = 0
	if node.Kind == yaml.MappingNode {
		var kept []*yaml.Node
		for entry := range slices.Chunk(node.Content, 2) {
			if key := entry[0].Value; key != "$file" && key != "$line" {
				kept = append(kept, entry...)
			}
		}
		node.Content = kept
	}
	flat, width := node.Kind != yaml.ScalarNode, 0
	for _, child := range node.Content {
		tidy(child)
		flat = flat && child.Kind == yaml.ScalarNode && !strings.Contains(child.Value, "\n")
		width += len(child.Value)
	}
	if flat && width <= inlineWidth {
		node.Style = yaml.FlowStyle
	}
}
