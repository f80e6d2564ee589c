package mask

import (
	"cmp"
	"encoding/json"
	"io/fs"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Source masks the text of a scenario file, and keeps each line at its number.
// A text that does not parse is masked whole.
func Source(text string) string {
	var root yaml.Node
	var tree, masked any
	if yaml.Unmarshal([]byte(text), &root) != nil || root.Decode(&tree) != nil {
		return value(text)
	}
	decoded, err := json.Marshal(tree)
	if err != nil || json.Unmarshal(decoded, &tree) != nil || json.Unmarshal(Scenario().JSON(decoded), &masked) != nil {
		return value(text)
	}
	// Going by value also finds a secret at its anchor, and wherever a check repeats it.
	found := secrets{}
	found.collect(tree, masked, "", func(_, s string) string { return s })
	lines, nodes := strings.Split(text, "\n"), inOrder(&root)
	for i, node := range slices.Backward(nodes) {
		replacement, isSecret := found[node.Value]
		if !isSecret || node.Kind != yaml.ScalarNode {
			continue
		}
		if node.Line > len(lines) {
			return value(text) // YAML knows more line breaks than the newline
		}
		line := []rune(lines[node.Line-1])
		start := min(node.Column-1, len(line))
		before, rest := string(line[:start]), string(line[start:])
		if strings.Contains(rest, node.Value) && node.Style&(yaml.LiteralStyle|yaml.FoldedStyle) == 0 {
			lines[node.Line-1] = before + strings.ReplaceAll(rest, node.Value, replacement)
			continue
		}
		// The value is escaped or has several lines, so all up to the next value goes.
		next := &yaml.Node{Line: len(lines) + 1}
		if i+1 < len(nodes) {
			next = nodes[i+1]
		}
		last := min(next.Line-1, len(lines))
		clear(lines[node.Line:max(node.Line, last)])
		if next.Line > node.Line && last < len(lines) {
			following := []rune(lines[last])
			if lead := min(next.Column-1, len(following)); strings.Trim(string(following[:lead]), " -{[") != "" {
				lines[last] = strings.Repeat(" ", lead) + string(following[lead:])
			}
		}
		lines[node.Line-1] = before + quote(replacement)
	}
	return strings.Join(lines, "\n")
}

func inOrder(node *yaml.Node) []*yaml.Node {
	nodes := []*yaml.Node{node}
	for _, child := range node.Content {
		nodes = append(nodes, inOrder(child)...)
	}
	return nodes
}

// secrets maps each value that holds a secret to its masked form.
type secrets map[string]string

// collect notes the strings of a tree that differ in its masked copy, or that hide would change.
func (found secrets) collect(node, masked any, key string, hide func(key, s string) string) {
	switch node := node.(type) {
	case string:
		shown, _ := masked.(string)
		if shown = hide(key, cmp.Or(shown, value(node))); shown != node {
			found[node] = shown
		}
	case float64:
		found.collect(jsonText(node), jsonText(node), key, hide)
	case []any:
		items, _ := masked.([]any)
		for i, item := range node[:min(len(node), len(items))] {
			found.collect(item, items[i], key, hide)
		}
	case map[string]any:
		members, _ := masked.(map[string]any)
		for name, member := range node {
			found.collect(member, members[name], name, hiderOf(node, key, name, hide))
		}
	}
}

// hiderOf returns the mask for one member of a mapping that lies under key. It knows what is no
// Ignition: the data of a Secret or a ConfigMap, and a file that a step or a template writes.
func hiderOf(mapping map[string]any, key, member string, outer func(key, s string) string) func(key, s string) string {
	text := func(name string) string {
		s, _ := mapping[name].(string)
		return s
	}
	_, isIgnition := mapping["contents"].(map[string]any)
	kind, _, _ := strings.Cut(cmp.Or(text("kind"), text("object"), text("name")), "/")
	switch isData := slices.Contains([]string{"data", "stringData", "binaryData", "merge", "equals", "matches"}, member); {
	case isData && kind == "Secret":
		return secretEntry
	case isData && kind == "ConfigMap":
		return File
	case member == "contents" && !isIgnition:
		mode, isSet := mapping["mode"].(float64)
		if !isSet {
			mode = 0o644
		}
		return func(_, s string) string {
			return FileWithMode(cmp.Or(text("path"), key), fs.FileMode(mode)&fs.ModePerm, s)
		}
	}
	return outer
}
