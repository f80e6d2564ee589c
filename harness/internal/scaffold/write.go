package scaffold

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/mcosim/mcosim/harness/internal/scenario"
	"github.com/mcosim/mcosim/harness/internal/term"
	"github.com/mcosim/mcosim/internal/mco"
)

// commented returns a scenario as YAML for a person to carry on with.
func commented(s *scenario.Scenario, notes []string) ([]byte, error) {
	plain, err := scenario.Marshal(s)
	if err != nil {
		return nil, err
	}
	var document yaml.Node
	if err := yaml.Unmarshal(plain, &document); err != nil {
		return nil, err
	}
	heading := []string{"Written by `mcosim new --from`, with secrets replaced. Names and addresses are as they were."}
	for _, note := range notes {
		heading = append(heading, term.Escape(note))
	}
	comments := map[string]string{
		"apiVersion": strings.Join(heading, "\n"),
		"summary":    "Say what goes wrong, and add mechanism, cause, fix and sources. The format is in docs/scenarios.md.",
		"install":    "config is merged into a sample install-config. Remove whatever the bug does not need.",
		"variants":   "What was observed is what is expected.",
	}
	for entry := range slices.Chunk(document.Content[0].Content, 2) {
		entry[0].HeadComment = comments[entry[0].Value]
	}
	if err := trimObjects(&document); err != nil {
		return nil, err
	}
	var out bytes.Buffer
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	err = encoder.Encode(&document)
	return out.Bytes(), err
}

// trimObjects drops the fields that Go writes of a Kubernetes object even if they are unset.
func trimObjects(node *yaml.Node) error {
	apiVersion, kindName := field(node, "apiVersion"), field(node, "kind")
	if apiVersion != nil && kindName != nil {
		if kind := mco.KindFor(schema.FromAPIVersionAndKind(apiVersion.Value, kindName.Value).GroupKind()); kind != nil {
			return trimObject(node, kind)
		}
	}
	for _, child := range node.Content {
		if err := trimObjects(child); err != nil {
			return err
		}
	}
	return nil
}

func trimObject(node *yaml.Node, kind *mco.Kind) error {
	empty := kind.New()
	empty.GetObjectKind().SetGroupVersionKind(schema.GroupVersionKind{})
	data, err := json.Marshal(empty)
	if err != nil {
		return err
	}
	var unset yaml.Node
	if err := yaml.Unmarshal(data, &unset); err != nil {
		return err
	}
	subtract(node, unset.Content[0])
	// Go puts kind first, and people apiVersion.
	if first := node.Content; len(first) >= 4 && first[2].Value == "apiVersion" {
		node.Content = slices.Concat(first[2:4], first[:2], first[4:])
	}
	return nil
}

// subtract removes from a mapping what it shares with unset, and reports whether nothing is left.
func subtract(node, unset *yaml.Node) bool {
	if unset == nil || node.Kind != unset.Kind {
		return false
	}
	if node.Kind != yaml.MappingNode {
		return node.Value == unset.Value && len(node.Content) == 0
	}
	var kept []*yaml.Node
	for entry := range slices.Chunk(node.Content, 2) {
		if !subtract(entry[1], field(unset, entry[0].Value)) {
			kept = append(kept, entry...)
		}
	}
	node.Content = kept
	return len(kept) == 0
}

func field(node *yaml.Node, name string) *yaml.Node {
	if node.Kind == yaml.MappingNode {
		for entry := range slices.Chunk(node.Content, 2) {
			if entry[0].Value == name {
				return entry[1]
			}
		}
	}
	return nil
}
