package manifest

import (
	"bytes"
	"encoding/json"
	"slices"
	"strconv"

	"go.yaml.in/yaml/v3"
)

const nullTag = "!!null"

// appendJSON converts a tree the way Kubernetes reads it. The usual library does
// so too, but loses the lines, quotes values in errors and has no limits.
func appendJSON(out []byte, file string, node *yaml.Node) (_ []byte, err error) {
	if node.Kind == yaml.ScalarNode {
		return appendScalar(out, file, node)
	}
	brackets, isMapping := "[]", node.Kind == yaml.MappingNode
	if isMapping {
		brackets = "{}"
	}
	out = append(out, brackets[0])
	for i, item := range node.Content {
		isKey := isMapping && i%2 == 0
		if i > 0 && (isKey || !isMapping) {
			out = append(out, ',')
		}
		if isKey {
			out = append(appendQuoted(out, item.Value), ':')
		} else if out, err = appendJSON(out, file, item); err != nil {
			return nil, err
		}
	}
	return append(out, brackets[1]), nil
}

func appendScalar(out []byte, file string, node *yaml.Node) ([]byte, error) {
	switch node.ShortTag() {
	case nullTag, "!!bool", "!!int", "!!float", "!!binary":
		var value any
		if node.Decode(&value) == nil {
			if data, err := json.Marshal(value); err == nil {
				return append(out, data...), nil
			}
		}
		return nil, errorAt(file, node.Line, "this value has no JSON form; quote it if it is text")
	}
	// Kubernetes reads YAML 1.1, in which a bare yes or off is a boolean.
	var truth bool
	if node.Style == 0 && len(node.Value) <= len("yes") && node.Decode(&truth) == nil {
		return strconv.AppendBool(out, truth), nil
	}
	return appendQuoted(out, node.Value), nil
}

func appendQuoted(out []byte, text string) []byte {
	quoted, _ := json.Marshal(text) // a string always encodes
	return append(out, quoted...)
}

// child returns the value of a mapping's field, or nil.
func child(node *yaml.Node, name string) *yaml.Node {
	if node == nil || node.Kind != yaml.MappingNode {
		return nil
	}
	for pair := range slices.Chunk(node.Content, 2) {
		if pair[0].Value == name {
			return pair[1]
		}
	}
	return nil
}

// StartsEmpty reports whether a file's first YAML document holds nothing, as when only
// comments lie between two separators. Parse skips such a document, and not every reader does.
func StartsEmpty(file File) bool {
	var first yaml.Node
	if bytes.HasPrefix(file.Data, []byte("{")) || yaml.Unmarshal(file.Data, &first) != nil {
		return false
	}
	return len(first.Content) == 0 || first.Content[0].ShortTag() == nullTag
}
