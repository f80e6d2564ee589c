package scenario

import (
	"encoding/json"
	"iter"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/mcosim/mcosim/internal/prose"
)

// decoder turns YAML into JSON values for a Go type. Going by the type is what
// lets it keep `release: 4.10` a string, report every mistake rather than the
// first, and note the line of each step and expectation.
type decoder struct {
	problems
	// inCheck says that the decoder is within an expectation.
	inCheck bool
}

func (d *decoder) value(node *yaml.Node, t reflect.Type) any {
	if node.ShortTag() == "!!null" {
		return nil
	}
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}

	switch zero := reflect.New(t).Interface().(type) {
	case *Object:
		return d.object(node)
	case interface{ Target() reflect.Type }:
		return d.value(node, zero.Target())
	case json.Unmarshaler:
		return d.checked(node, d.untyped(node), zero)
	}
	switch kind := t.Kind(); {
	case kind == reflect.Struct:
		return d.structure(expandShorthand(node, t), t)
	case kind == reflect.Map:
		return d.mapping(node, t.Elem())
	case kind == reflect.Slice && t.Elem().Kind() != reflect.Uint8:
		return d.sequence(node, t.Elem())
	case kind == reflect.Interface:
		return d.untyped(node)
	}
	return d.scalar(node, t)
}

// checked returns value if into accepts it.
func (d *decoder) checked(node *yaml.Node, value, into any) any {
	data, err := json.Marshal(value)
	if err == nil {
		err = json.Unmarshal(data, into)
	}
	if err != nil {
		d.add(node.Line, "%v", err)
		return nil
	}
	return value
}

func (d *decoder) untyped(node *yaml.Node) any {
	anything := reflect.TypeFor[any]()
	switch node.Kind {
	case yaml.MappingNode:
		return d.mapping(node, anything)
	case yaml.SequenceNode:
		return d.sequence(node, anything)
	}
	var value any
	if node.ShortTag() == "!!timestamp" || node.Decode(&value) != nil {
		return node.Value
	}
	return value
}

func (d *decoder) scalar(node *yaml.Node, t reflect.Type) any {
	if !d.is(node, yaml.ScalarNode, "a single value") {
		return nil
	}
	if t == reflect.TypeFor[Pattern]() {
		if _, err := regexp.Compile(node.Value); err != nil {
			d.add(node.Line, "%v", err)
		} else if placeholderStart.MatchString(node.Value) {
			d.add(node.Line, "the names of configs are not filled in within a pattern, so it could never match")
		}
	}
	if t == reflect.TypeFor[Reference]() {
		if _, err := Reference(node.Value).Parse(); err != nil {
			d.add(node.Line, "%v", err)
		}
	}
	switch t.Kind() {
	case reflect.String:
		return node.Value
	case reflect.Slice:
		return d.checked(node, node.Value, new([]byte))
	}
	value := reflect.New(t)
	if node.Decode(value.Interface()) != nil {
		want := "a whole number"
		if t.Kind() == reflect.Bool {
			want = "true or false"
		}
		d.add(node.Line, "want %s here", want)
		return nil
	}
	return value.Interface()
}

func (d *decoder) sequence(node *yaml.Node, element reflect.Type) any {
	if !d.is(node, yaml.SequenceNode, "a list") {
		return nil
	}
	values := make([]any, 0, len(node.Content))
	for _, item := range node.Content {
		if item.ShortTag() == "!!null" && element.Kind() != reflect.Interface {
			d.add(item.Line, "this list item is empty")
		}
		if value := d.value(item, element); value != nil || element.Kind() == reflect.Interface {
			values = append(values, value)
		}
	}
	return values
}

func (d *decoder) mapping(node *yaml.Node, element reflect.Type) any {
	if !d.is(node, yaml.MappingNode, "a mapping") {
		return nil
	}
	values := map[string]any{}
	for key, value := range pairs(node) {
		if d.inCheck {
			d.refuseBlank(key, value, element)
		}
		values[key.Value] = d.value(value, element)
	}
	return values
}

func (d *decoder) structure(node *yaml.Node, t reflect.Type) any {
	if !d.is(node, yaml.MappingNode, "a mapping") {
		return nil
	}
	if t == reflect.TypeFor[Expectation]() && !d.inCheck {
		d.inCheck = true
		defer func() { d.inCheck = false }()
	}
	fields := fieldsOf(t)
	values := map[string]any{}
	misspelt := false
	for key, value := range pairs(node) {
		name := key.Value
		field, known := fields[name]
		if !known {
			d.add(key.Line, "%v", prose.Unknown("field", name, slices.Sorted(maps.Keys(fields))))
			d.misspelt[node.Line], misspelt = true, true
			continue
		}
		if d.inCheck || t == reflect.TypeFor[Point]() || name == "expect" && value.Kind == yaml.ScalarNode {
			d.refuseBlank(key, value, field.Type)
		}
		values[name] = d.value(value, field.Type)
		d.lines[fieldAt{node.Line, name}] = key.Line
		d.checkChoices(value, name, field)
	}
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		if _, given := values[name]; !given && !misspelt && slices.Contains(schemaTags(fields[name]), "required") {
			d.add(node.Line, "%s is missing", name)
		}
	}
	if _, positioned := t.FieldByName("Position"); positioned {
		values["$file"], values["$line"] = d.file, node.Line
	}
	return values
}

// refuseBlank reports a value that reads as if its key had been left out, which
// would drop a check unseen. A pointer tells an empty value from none.
func (d *decoder) refuseBlank(key, value *yaml.Node, t reflect.Type) {
	empty := value.Value == "" && len(value.Content) == 0
	if value.ShortTag() == "!!null" || empty && t.Kind() != reflect.Pointer {
		d.add(key.Line, "%s has no value; give it one or leave it out", key.Value)
	}
}

func (d *decoder) checkChoices(node *yaml.Node, name string, field reflect.StructField) {
	var choices []string
	for _, tag := range schemaTags(field) {
		if choice, ok := strings.CutPrefix(tag, "enum="); ok {
			choices = append(choices, choice)
		}
	}
	for _, item := range append([]*yaml.Node{node}, node.Content...) {
		if choices != nil && item.Kind == yaml.ScalarNode && item.ShortTag() != "!!null" && !slices.Contains(choices, item.Value) {
			d.add(item.Line, "%v", prose.Unknown(name, item.Value, choices))
		}
	}
}

func (d *decoder) object(node *yaml.Node) any {
	if !d.is(node, yaml.MappingNode, "a Kubernetes object") {
		return nil
	}
	var header metav1.TypeMeta
	for key, value := range pairs(node) {
		switch key.Value {
		case "apiVersion":
			header.APIVersion = value.Value
		case "kind":
			header.Kind = value.Value
		}
	}
	kind, err := kindOf(header)
	if err != nil {
		d.add(node.Line, "%v", err)
		return nil
	}
	var object Object
	var value any
	if kind.Foreign() {
		value = d.checked(node, d.untyped(node), &object)
	} else {
		value = d.checked(node, d.structure(node, reflect.TypeOf(kind.New()).Elem()), &object)
	}
	switch {
	case value == nil:
	case object.GetName() == "":
		d.add(node.Line, "the %s has no metadata.name", header.Kind)
	case kind.Foreign():
	case kind.Namespaced && object.GetNamespace() == "":
		d.add(node.Line, "the %s has no metadata.namespace", header.Kind)
	case !kind.Namespaced && object.GetNamespace() != "":
		d.add(node.Line, "a %s has no namespace; remove metadata.namespace", header.Kind)
	}
	return value
}

func pairs(mapping *yaml.Node) iter.Seq2[*yaml.Node, *yaml.Node] {
	return func(yield func(key, value *yaml.Node) bool) {
		for i := 0; i < len(mapping.Content) && yield(mapping.Content[i], mapping.Content[i+1]); {
			i += 2
		}
	}
}

func (d *decoder) is(node *yaml.Node, kind yaml.Kind, want string) bool {
	if node.Kind != kind {
		d.add(node.Line, "want %s here", want)
	}
	return node.Kind == kind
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
