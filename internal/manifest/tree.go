package manifest

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"

	"go.yaml.in/yaml/v3"
)

// nodeCost is what an aliased node counts for against MaxExpansion, besides its text.
const nodeCost = 16

// Flaw is a mistake in a YAML file. Its text never quotes a value, which may be a secret.
type Flaw struct {
	Line  int
	Cause string
}

// Trees returns the documents of a YAML stream that are not empty, with every
// alias and "<<" resolved. They are nil if a flaw kept them from being read.
func Trees(text []byte) ([]*yaml.Node, []Flaw) {
	var roots []*yaml.Node
	w := walker{anchors: map[*yaml.Node]extent{}}
	for decoder := yaml.NewDecoder(bytes.NewReader(text)); !w.overflowed; {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return roots, w.flaws
		} else if err != nil {
			return nil, append(w.flaws, syntaxFlaw(text, err))
		}
		if len(document.Content) > 0 && document.Content[0].ShortTag() != nullTag {
			root, _ := w.resolve(document.Content[0], 0)
			roots = append(roots, root)
		}
	}
	return nil, w.flaws
}

var (
	yamlProblem   = regexp.MustCompile(`(?s)^(?:yaml: )?(?:line (\d+): )?(.*)$`)
	unknownAnchor = regexp.MustCompile(`(?s)^unknown anchor '(.*)' referenced$`)
)

func syntaxFlaw(text []byte, err error) Flaw {
	match := yamlProblem.FindStringSubmatch(err.Error())
	line, _ := strconv.Atoi(match[1])
	cause := match[2]
	// This is the parser's one message that quotes the file, and the word may be a password.
	if anchor := unknownAnchor.FindStringSubmatch(cause); anchor != nil {
		before, _, _ := bytes.Cut(text, []byte("*"+anchor[1]))
		line, cause = 1+countLines(before), "an alias has no anchor; quote a value that starts with *"
	}
	return Flaw{max(line, 1), "not valid YAML or JSON: " + cause}
}

// walker resolves aliases in place. An anchor's node is then shared, so the
// limits are on what a reader will walk, not on memory.
type walker struct {
	anchors    map[*yaml.Node]extent
	expanded   int
	flaws      []Flaw
	overflowed bool
}

// extent is how large and how deep a resolved node is.
type extent struct{ size, depth int }

func (w *walker) flaw(line int, format string, args ...any) {
	w.flaws = append(w.flaws, Flaw{line, fmt.Sprintf(format, args...)})
}

func (w *walker) overflow(line int, format string, limit int) {
	if !w.overflowed {
		w.flaw(line, format, limit)
	}
	w.overflowed = true
}

func (w *walker) resolve(node *yaml.Node, depth int) (*yaml.Node, extent) {
	const tooDeep = "nested deeper than the limit of %d levels"
	if node.Kind == yaml.AliasNode {
		// An anchor that is not finished contains its own alias.
		e, finished := w.anchors[node.Alias]
		w.expanded += e.size
		if !finished || depth+e.depth > MaxDepth {
			w.overflow(node.Line, tooDeep, MaxDepth)
		} else if w.expanded > MaxExpansion {
			w.overflow(node.Line, "aliases expand to more than the limit of %d MiB", MaxExpansion>>20)
		}
		return node.Alias, e
	}
	if node.Kind != yaml.ScalarNode && depth >= MaxDepth {
		w.overflow(node.Line, tooDeep, MaxDepth)
	}
	e := extent{size: nodeCost + len(node.Value)}
	for i := 0; i < len(node.Content) && !w.overflowed; i++ {
		var inner extent
		node.Content[i], inner = w.resolve(node.Content[i], depth+1)
		e = extent{e.size + inner.size, max(e.depth, inner.depth+1)}
	}
	if node.Kind == yaml.MappingNode && !w.overflowed {
		node.Content = w.fields(node)
	}
	if node.Anchor != "" {
		w.anchors[node] = e
	}
	return node, e
}

// fields returns a mapping's own keys and values, then those that "<<" adds.
func (w *walker) fields(node *yaml.Node) (fields []*yaml.Node) {
	var merged []*yaml.Node
	lines := map[string]int{}
	for pair := range slices.Chunk(node.Content, 2) {
		key := pair[0]
		switch first, repeated := lines[key.Value]; {
		case key.Kind != yaml.ScalarNode:
			w.flaw(key.Line, "a field name must be plain text; is this an unexpanded template?")
		case key.Tag == "!!merge":
			merged = append(merged, w.merged(pair[1])...)
		case repeated:
			w.flaw(key.Line, "this field is already set on line %d; is a --- missing?", first)
		default:
			lines[key.Value], fields = key.Line, append(fields, pair...)
		}
	}
	for pair := range slices.Chunk(merged, 2) {
		if _, set := lines[pair[0].Value]; !set {
			lines[pair[0].Value], fields = pair[0].Line, append(fields, pair...)
		}
	}
	return fields
}

func (w *walker) merged(node *yaml.Node) (fields []*yaml.Node) {
	if node.Kind == yaml.MappingNode {
		return node.Content
	}
	if node.Kind != yaml.SequenceNode {
		w.flaw(node.Line, "<< takes an object or a list of objects")
	}
	for _, item := range node.Content {
		fields = append(fields, w.merged(item)...)
	}
	return fields
}
