package scenario

import (
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// maxNodes bounds what aliases may expand to. The largest shipped scenario has
// about a thousand nodes.
const maxNodes = 1_000_000

// maxDepth bounds nesting, which an alias of its own anchor would make endless.
const maxDepth = 100

// enter counts a node against the limits, and reports whether they still hold.
func (d *decoder) enter(node *yaml.Node) bool {
	d.nodes += 1 + len(node.Content)
	d.depth++
	if !d.overflowed && (d.nodes > maxNodes || d.depth > maxDepth) {
		d.overflowed = true
		d.add(node.Line, "the document is too large or too deeply nested once its aliases are expanded")
	}
	return !d.overflowed
}

func (d *decoder) leave() { d.depth-- }

type pair struct{ key, value *yaml.Node }

// pairs returns a mapping's entries, with those of `<<` where it has none of its own.
func (d *decoder) pairs(node *yaml.Node) []pair {
	var own, merged []pair
	seen := map[string]int{}
	for entry := range slices.Chunk(node.Content, 2) {
		key, value := resolveAlias(entry[0]), entry[1]
		if key.ShortTag() == "!!merge" {
			merged = append(merged, d.mergedPairs(resolveAlias(value))...)
			continue
		}
		if line, twice := seen[key.Value]; twice {
			d.add(key.Line, "%q is given twice; the first is on line %d", key.Value, line)
		}
		seen[key.Value] = key.Line
		own = append(own, pair{key, value})
	}
	for _, pair := range merged {
		if _, overridden := seen[pair.key.Value]; !overridden {
			seen[pair.key.Value] = pair.key.Line
			own = append(own, pair)
		}
	}
	return own
}

func (d *decoder) mergedPairs(node *yaml.Node) []pair {
	defer d.leave()
	if !d.enter(node) {
		return nil
	}
	if node.Kind != yaml.SequenceNode {
		if !d.is(node, yaml.MappingNode, "a mapping") {
			return nil
		}
		return d.pairs(node)
	}
	var pairs []pair
	for _, item := range node.Content {
		pairs = append(pairs, d.mergedPairs(resolveAlias(item))...)
	}
	return pairs
}

func resolveAlias(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

// expandShorthand rewrites the two bare words that the format allows as mappings.
func expandShorthand(node *yaml.Node, t reflect.Type) *yaml.Node {
	if node.Kind != yaml.ScalarNode {
		return node
	}
	var key, value string
	switch t {
	case reflect.TypeFor[Expectation]():
		key, value = node.Value, "true"
	case reflect.TypeFor[ConditionCheck]():
		key, value = "status", node.Value
		if node.ShortTag() == "!!bool" && value != "" {
			value = strings.ToUpper(value[:1]) + strings.ToLower(value[1:])
		}
	default:
		return node
	}
	return &yaml.Node{Kind: yaml.MappingNode, Line: node.Line, Content: []*yaml.Node{
		{Kind: yaml.ScalarNode, Line: node.Line, Value: key},
		{Kind: yaml.ScalarNode, Line: node.Line, Value: value},
	}}
}
