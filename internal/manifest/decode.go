package manifest

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	kubejson "k8s.io/apimachinery/pkg/util/json"
)

// Decode fills the struct that into points to. As in Kubernetes, names are
// case-sensitive and unknown fields are dropped.
func (d Document) Decode(into any) error {
	err := kubejson.Unmarshal(d.JSON, into)
	if err == nil {
		return nil
	}
	root, offset := d.tree()
	if root == nil {
		return errorAt(d.File, d.Line, "%s", describe(err))
	}
	path, line := culprit(root, func(node *yaml.Node) bool {
		data, err := appendJSON(nil, d.File, node)
		return err == nil && kubejson.Unmarshal(data, reflect.New(reflect.TypeOf(into).Elem()).Interface()) != nil
	})
	return errorAt(d.File, offset+line, "%s: %s", strings.TrimPrefix(path, "."), describe(err))
}

// Errorf returns a bad-input error about the field at a dotted path. It gives
// the line of that field, or of the nearest parent that the document has.
func (d Document) Errorf(path, format string, args ...any) error {
	line := d.Line
	node, offset := d.tree()
	for name := range strings.SplitSeq(path, ".") {
		if node = child(node, name); node != nil {
			line = offset + node.Line
		}
	}
	return errorAt(d.File, line, "%s: %w", path, fmt.Errorf(format, args...))
}

// tree returns the document's YAML nodes, and what to add to their lines.
func (d Document) tree() (*yaml.Node, int) {
	if d.node != nil {
		return d.node, 0
	}
	var root yaml.Node
	if yaml.Unmarshal(d.JSON, &root) != nil || len(root.Content) == 0 {
		return nil, 0
	}
	return root.Content[0], d.Line - 1
}

// culprit finds the innermost field that fails when it is all that is left of
// the tree. Decoders give no position for most errors, and this works for all.
func culprit(node *yaml.Node, fails func(*yaml.Node) bool) (path string, line int) {
	line = node.Line
	if fails(&yaml.Node{Kind: node.Kind}) {
		return "", line
	}
	width := 1
	if node.Kind == yaml.MappingNode {
		width = 2
	}
	for i, entry := range slices.Collect(slices.Chunk(node.Content, width)) {
		key, value := entry[:width-1], entry[width-1]
		failsWith := func(value *yaml.Node) bool {
			return fails(&yaml.Node{Kind: node.Kind, Content: append(slices.Clone(key), value)})
		}
		if !failsWith(value) {
			continue
		}
		step := fmt.Sprintf("[%d]", i)
		if len(key) > 0 {
			step = "." + key[0].Value
		}
		path, line = culprit(value, failsWith)
		return step + path, line
	}
	return "", line
}

// describe says what is wrong without the decoder's text, which quotes values.
func describe(err error) string {
	mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err)
	if !ok {
		return "the value is not in the form that this field takes"
	}
	got, _, _ := strings.Cut(mismatch.Value, " ")
	got = map[string]string{
		"string": "text", "number": "a number", "bool": "true or false", "array": "a list", "object": "an object",
	}[got]
	switch want := mismatch.Type; {
	case want.Kind() == reflect.String && got != "a list" && got != "an object":
		return "want text, got " + got + "; put it in quotes"
	case want.Kind() == reflect.String:
		return "want text, got " + got
	case want.Kind() == reflect.Bool:
		return "want true or false, got " + got
	case want.Kind() == reflect.Slice && want.Elem().Kind() == reflect.Uint8:
		return "want base64 text, got " + got
	case want.Kind() == reflect.Slice:
		return "want a list, got " + got
	case want.Kind() == reflect.Struct || want.Kind() == reflect.Map:
		return "want an object, got " + got
	}
	return "want a number that fits " + mismatch.Type.Kind().String() + ", got " + got
}
