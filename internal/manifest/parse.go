package manifest

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/mcosim/mcosim/internal/exit"
)

// ErrNotManifest is the cause when a file holds only bare values or lists.
var ErrNotManifest = errors.New("not a manifest: want an object with named fields")

// Parse returns the objects of a YAML or JSON file, with Lists unwrapped.
func Parse(file File) ([]Document, error) {
	text, err := Text(file.Data)
	if err != nil {
		return nil, exit.BadInput.Errorf("%s: %w", file.Name, err)
	}
	outer, ok := splitJSON(file.Name, text)
	if !ok {
		if outer, err = splitYAML(file.Name, text); err != nil {
			return nil, err
		}
	}
	if len(outer) > 0 && !slices.ContainsFunc(outer, Document.isObject) {
		return nil, errorAt(file.Name, outer[0].Line, "%w", ErrNotManifest)
	}
	var documents []Document
	for _, document := range outer {
		if documents, err = unwrap(documents, document); err != nil {
			return nil, err
		}
	}
	return documents, nil
}

// splitJSON is the fast path. Whatever it cannot read is left to the YAML
// parser, which either can or says why not.
func splitJSON(file string, text []byte) ([]Document, bool) {
	if !bytes.HasPrefix(bytes.TrimSpace(text), []byte("{")) || nestsTooDeeply(text) {
		return nil, false
	}
	var documents []Document
	decoder := json.NewDecoder(bytes.NewReader(text))
	for line, counted := 1, 0; ; {
		var raw json.RawMessage
		if err := decoder.Decode(&raw); err != nil {
			return documents, errors.Is(err, io.EOF)
		}
		start := int(decoder.InputOffset()) - len(raw)
		line, counted = line+countLines(text[counted:start]), start
		documents = append(documents, Document{File: file, Line: line, JSON: raw})
	}
}

func nestsTooDeeply(text []byte) bool {
	depth, quoted := 0, false
	for i := 0; i < len(text) && depth <= MaxDepth; i++ {
		switch c := text[i]; {
		case c == '\\':
			i++
		case c == '"':
			quoted = !quoted
		case quoted:
		case c == '{' || c == '[':
			depth++
		case c == '}' || c == ']':
			depth--
		}
	}
	return depth > MaxDepth
}

func splitYAML(file string, text []byte) (documents []Document, _ error) {
	roots, flaws := Trees(text)
	if len(flaws) > 0 {
		return nil, errorAt(file, flaws[0].Line, "%s", flaws[0].Cause)
	}
	for _, root := range roots {
		data, err := appendJSON(nil, file, root)
		if err != nil {
			return nil, err
		}
		documents = append(documents, Document{File: file, Line: root.Line, JSON: data, node: root})
	}
	return documents, nil
}

func (d Document) isObject() bool { return d.JSON[0] == '{' }

// unwrap appends d, or the items of d if it is a List.
func unwrap(documents []Document, d Document) ([]Document, error) {
	if !d.isObject() {
		return nil, errorAt(d.File, d.Line, "want an object with named fields")
	}
	var header struct {
		APIVersion string `json:"apiVersion"`
		Kind       string `json:"kind"`
		Metadata   struct {
			Namespace string `json:"namespace"`
			Name      string `json:"name"`
		} `json:"metadata"`
		Items json.RawMessage `json:"items"`
	}
	if err := d.Decode(&header); err != nil {
		return nil, err
	}
	if header.Kind != "" || header.APIVersion != "" {
		d.GVK = schema.FromAPIVersionAndKind(header.APIVersion, header.Kind)
	}
	if strings.HasSuffix(header.Kind, "List") && (header.Items != nil || header.Kind == "List") {
		return unwrapList(documents, d)
	}
	d.Index, d.Namespace, d.Name = len(documents), header.Metadata.Namespace, header.Metadata.Name
	return append(documents, d), nil
}

func unwrapList(documents []Document, list Document) ([]Document, error) {
	var body struct {
		Items []json.RawMessage `json:"items"`
	}
	err := list.Decode(&body)
	if err != nil {
		return nil, err
	}
	nodes := itemNodes(list.node)
	line, rest := list.Line, list.JSON
	for i, raw := range body.Items {
		item := Document{File: list.File, Line: list.Line, JSON: raw, Listed: true}
		// The API server leaves the kind out of the items of a typed list.
		if kind := strings.TrimSuffix(list.GVK.Kind, "List"); kind != "" {
			item.GVK = list.GVK.GroupVersion().WithKind(kind)
		}
		if i < len(nodes) {
			item.node, item.Line = nodes[i], nodes[i].Line
		} else if before, after, found := bytes.Cut(rest, raw); found {
			item.Line = line + countLines(before)
			line, rest = item.Line+countLines(raw), after
		}
		if documents, err = unwrap(documents, item); err != nil {
			return nil, err
		}
	}
	return documents, nil
}

func itemNodes(list *yaml.Node) []*yaml.Node {
	if items := child(list, "items"); items != nil {
		return items.Content
	}
	return nil
}
