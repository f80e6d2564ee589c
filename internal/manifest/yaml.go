package manifest

import (
	"encoding/json"
	"slices"
	"strconv"

	"go.yaml.in/yaml/v3"
)

const (
	nullTag  = "!!null"
	mergeTag = "!!merge"

	// nodeCost is what an aliased node counts for against MaxExpansion, besides its text.
	nodeCost = 16
)

// converter turns YAML into JSON the way Kubernetes reads it. The usual library
// does so too, but loses the lines, quotes values in errors and has no limits.
type converter struct {
	file     string
	out      []byte
	expanded int
}

// position is where a conversion stands in the tree.
type position struct {
	depth int
	// alias is the outermost alias being expanded, if any.
	alias *yaml.Node
}

type field struct {
	key, value *yaml.Node
	at         position
}

func (c *converter) toJSON(node *yaml.Node) ([]byte, error) {
	c.out = nil
	err := c.value(node, position{})
	return c.out, err
}

// enter follows an alias and holds the node to the limits.
func (c *converter) enter(node *yaml.Node, at position) (*yaml.Node, position, error) {
	if node.Kind == yaml.AliasNode && at.alias == nil {
		at.alias = node
	}
	node = resolve(node)
	if at.alias != nil {
		if c.expanded += nodeCost*(1+len(node.Content)) + len(node.Value); c.expanded > MaxExpansion {
			return nil, at, errorAt(c.file, at.alias.Line, "aliases expand to more than the limit of %d MiB", MaxExpansion>>20)
		}
	}
	if node.Kind != yaml.ScalarNode {
		if at.depth++; at.depth > MaxDepth {
			return nil, at, errorAt(c.file, node.Line, "nested deeper than the limit of %d levels", MaxDepth)
		}
	}
	return node, at, nil
}

func (c *converter) value(node *yaml.Node, at position) error {
	node, at, err := c.enter(node, at)
	switch {
	case err != nil:
		return err
	case node.Kind == yaml.MappingNode:
		return c.mapping(node, at)
	case node.Kind == yaml.SequenceNode:
		return c.sequence(node, at)
	}
	return c.scalar(node)
}

func (c *converter) sequence(node *yaml.Node, at position) error {
	c.out = append(c.out, '[')
	for i, item := range node.Content {
		if i > 0 {
			c.out = append(c.out, ',')
		}
		if err := c.value(item, at); err != nil {
			return err
		}
	}
	c.out = append(c.out, ']')
	return nil
}

func (c *converter) mapping(node *yaml.Node, at position) error {
	fields, err := c.fields(node, at)
	if err != nil {
		return err
	}
	c.out = append(c.out, '{')
	for i, f := range fields {
		if i > 0 {
			c.out = append(c.out, ',')
		}
		c.quote(f.key.Value)
		c.out = append(c.out, ':')
		if err := c.value(f.value, f.at); err != nil {
			return err
		}
	}
	c.out = append(c.out, '}')
	return nil
}

// fields returns a mapping's own fields, then those that "<<" adds.
func (c *converter) fields(node *yaml.Node, at position) ([]field, error) {
	var fields, merged []field
	lines := map[string]int{}
	for pair := range slices.Chunk(node.Content, 2) {
		key, _, err := c.enter(pair[0], at)
		if err != nil {
			return nil, err
		}
		switch first, repeated := lines[key.Value]; {
		case key.Kind != yaml.ScalarNode:
			return nil, errorAt(c.file, key.Line, "a field name must be plain text; is this an unexpanded template?")
		case key.Tag == mergeTag:
			more, err := c.merged(pair[1], at)
			if err != nil {
				return nil, err
			}
			merged = append(merged, more...)
		case repeated:
			return nil, errorAt(c.file, key.Line, "this field is already set on line %d; is a --- missing?", first)
		default:
			lines[key.Value] = key.Line
			fields = append(fields, field{key, pair[1], at})
		}
	}
	for _, f := range merged {
		if _, set := lines[f.key.Value]; !set {
			lines[f.key.Value] = f.key.Line
			fields = append(fields, f)
		}
	}
	return fields, nil
}

func (c *converter) merged(node *yaml.Node, at position) ([]field, error) {
	node, at, err := c.enter(node, at)
	switch {
	case err != nil:
		return nil, err
	case node.Kind == yaml.MappingNode:
		return c.fields(node, at)
	case node.Kind != yaml.SequenceNode:
		return nil, errorAt(c.file, node.Line, "<< takes an object or a list of objects")
	}
	var fields []field
	for _, item := range node.Content {
		more, err := c.merged(item, at)
		if err != nil {
			return nil, err
		}
		fields = append(fields, more...)
	}
	return fields, nil
}

func (c *converter) scalar(node *yaml.Node) error {
	switch node.ShortTag() {
	case nullTag, "!!bool", "!!int", "!!float", "!!binary":
		var value any
		if node.Decode(&value) == nil {
			if data, err := json.Marshal(value); err == nil {
				c.out = append(c.out, data...)
				return nil
			}
		}
		return errorAt(c.file, node.Line, "this value has no JSON form; quote it if it is text")
	}
	// Kubernetes reads YAML 1.1, in which a bare yes or off is a boolean.
	var truth bool
	if node.Style == 0 && len(node.Value) <= len("yes") && node.Decode(&truth) == nil {
		c.out = strconv.AppendBool(c.out, truth)
		return nil
	}
	c.quote(node.Value)
	return nil
}

func (c *converter) quote(text string) {
	quoted, _ := json.Marshal(text) // a string always encodes
	c.out = append(c.out, quoted...)
}

func resolve(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

// child returns the value of a mapping's own field, or nil.
func child(node *yaml.Node, name string) *yaml.Node {
	if node == nil || resolve(node).Kind != yaml.MappingNode {
		return nil
	}
	for pair := range slices.Chunk(resolve(node).Content, 2) {
		if pair[0].Value == name {
			return pair[1]
		}
	}
	return nil
}
