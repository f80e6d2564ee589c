package docgen

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"github.com/invopop/jsonschema"
	"go.yaml.in/yaml/v3"

	"github.com/mcosim/mcosim/internal/release"
)

// A history is one value, or one group of values, in each release. Oldest comes first.
type history struct {
	releases []string
	values   []json.RawMessage
}

func valuesPage(format *jsonschema.Schema) ([]byte, error) {
	profiles, err := historyOf(release.Names(), release.Load)
	if err != nil {
		return nil, err
	}
	images, err := historyOf(release.BootImageNames(), release.LoadBootImage)
	if err != nil {
		return nil, err
	}
	w := valuesWriter{newPage("Release values", "internal/release"), format.Definitions}
	w.paragraph("A release is a set of values that say what each component does. A scenario overrides them under `values`, by the\n" +
		"path in each heading: `values: {render: {merge: {workerFirst: true}}}`. Maps are merged, lists are replaced and `null`\n" +
		"deletes. Those under `bootImage.values` describe a boot image; each release has one of its own name.")
	w.paragraph("The last column gives the releases in which a value changes. It holds until the next change. For a map, only the\n" +
		"entries that change are given.")
	if err := w.group("values", "", valuesPrefix+"Profile", profiles); err != nil {
		return nil, err
	}
	err = w.group("bootImage.values", "", valuesPrefix+"BootImage", images)
	return w.bytes(), err
}

func historyOf[T any](names []string, load func(string, ...json.RawMessage) (T, error)) (history, error) {
	h := history{releases: names}
	for _, name := range names {
		loaded, err := load(name)
		if err != nil {
			return h, err
		}
		data, err := json.Marshal(loaded)
		if err != nil {
			return h, err
		}
		h.values = append(h.values, data)
	}
	return h, nil
}

// field returns the history of one field of a group.
func (h history) field(name string) history {
	of := history{releases: h.releases}
	for _, group := range h.values {
		var fields map[string]json.RawMessage
		if json.Unmarshal(group, &fields) != nil || fields[name] == nil {
			fields = map[string]json.RawMessage{name: json.RawMessage("null")}
		}
		of.values = append(of.values, fields[name])
	}
	return of
}

type valuesWriter struct {
	*page
	definitions jsonschema.Definitions
}

// group writes a table of a struct's plain values, and then its groups.
func (w valuesWriter) group(path, meaning, definition string, h history) error {
	fields := w.definitions[definition].Properties
	w.paragraph("%s %s", strings.Repeat("#", min(2+strings.Count(path, "."), 3)), code(path))
	if meaning == "" {
		meaning = w.definitions[definition].Description
	}
	w.paragraph("%s", prose(meaning))
	started := false
	for name, field := range fields.FromOldest() {
		if field.Ref != "" {
			continue
		}
		if !started {
			w.table("Value", "Meaning", "From release")
			started = true
		}
		changes, err := h.field(name).changes()
		if err != nil {
			return fmt.Errorf("%s.%s: %w", path, name, err)
		}
		text := prose(field.Description)
		if listed := choices(field); listed != nil {
			text += " Choices: " + code(listed...) + "."
		}
		w.row(code(name), text, changes)
	}
	for name, field := range fields.FromOldest() {
		if field.Ref == "" {
			continue
		}
		if err := w.group(path+"."+name, field.Description, referred(field), h.field(name)); err != nil {
			return err
		}
	}
	return nil
}

func (h history) changes() (string, error) {
	var changes []string
	var previous json.RawMessage
	for i, value := range h.values {
		text, err := change(previous, value)
		if err != nil {
			return "", err
		}
		if !bytes.Equal(value, previous) {
			changes = append(changes, h.releases[i]+": "+code(text))
		}
		previous = value
	}
	if len(changes) == len(h.releases) {
		return "differs in each, as in " + changes[len(changes)-1], nil
	}
	return strings.Join(changes, "<br>"), nil
}

// change returns a value as YAML on one line: of a map, only what is new.
func change(previous, value json.RawMessage) (string, error) {
	if bytes.HasPrefix(previous, []byte("{")) && bytes.HasPrefix(value, []byte("{")) {
		var err error
		if value, err = jsonpatch.CreateMergePatch(previous, value); err != nil {
			return "", err
		}
	}
	var document yaml.Node
	if err := yaml.Unmarshal(value, &document); err != nil {
		return "", err
	}
	// The files of a boot image would fill a page, so a long map shows only its keys.
	if top := document.Content[0]; top.Kind == yaml.MappingNode && len(value) > 2000 {
		var keys []*yaml.Node
		for pair := range slices.Chunk(top.Content, 2) {
			keys = append(keys, pair[0])
		}
		top.Kind, top.Tag, top.Content = yaml.SequenceNode, "", keys
	}
	unquote(&document)
	text, err := yaml.Marshal(&document)
	return oneLine(string(text)), err
}

func unquote(node *yaml.Node) {
	if node.Kind == yaml.ScalarNode && !strings.Contains(node.Value, "\n") {
		node.Style = 0
	}
	for _, child := range node.Content {
		unquote(child)
	}
}
