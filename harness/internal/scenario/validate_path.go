package scenario

import (
	"fmt"
	"maps"
	"path"
	"reflect"
	"slices"
	"strings"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/util/jsonpath"

	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/internal/prose"
)

// A path that is spelt wrongly finds nothing, and a check that wants nothing would pass.

func checkFilePath(name string) error {
	if strings.ContainsAny(name, "*?") {
		return fmt.Errorf("the path %s is not a pattern; name one file", name)
	}
	if clean := path.Join("/", strings.TrimSpace(name)); name != clean {
		return fmt.Errorf("write the path %q as %s", name, clean)
	}
	return nil
}

func isWellFormedPattern(text string) bool {
	_, err := path.Match(text, "")
	return err == nil
}

var (
	unitSuffixes     = []string{".service", ".socket", ".target", ".timer", ".path", ".mount", ".automount", ".swap", ".slice", ".scope"}
	ignitionSections = []string{"ignition", "storage", "systemd", "passwd", "networkd"}
)

// checkCausePath accepts the paths that a cause of drift can have.
func checkCausePath(name string) error {
	section, _, _ := strings.Cut(name, ".")
	fields := fieldsOf(reflect.TypeFor[mcfgv1.MachineConfigSpec]())
	switch _, isField := fields[name]; {
	case name == "", isField, slices.Contains(ignitionSections, section):
		return nil
	case strings.Contains(name, "/"):
		return checkFilePath(name)
	case slices.Contains(unitSuffixes, path.Ext(name)):
		return nil
	case strings.Contains(name, "."):
		return fmt.Errorf("the path %s is no unit; give a file's whole path", name)
	}
	return prose.Unknown("field", name, slices.Sorted(maps.Keys(fields)))
}

// JSONPath compiles Field.
func (c *ObjectCheck) JSONPath() (*jsonpath.JSONPath, error) {
	compiled := jsonpath.New("field")
	return compiled, compiled.Parse(c.template())
}

func (c *ObjectCheck) template() string {
	return "{." + strings.TrimPrefix(strings.Trim(c.Field, "{}"), ".") + "}"
}

// checkField follows Field through the object's type, and wants Equals to be a text that it can have.
func (c *ObjectCheck) checkField(kind *mco.Kind) error {
	parsed, err := jsonpath.Parse("field", c.template())
	if err != nil || kind.Foreign() {
		return err
	}
	var t reflect.Type
	for _, part := range parsed.Root.Nodes {
		if t, err = follow(reflect.TypeOf(kind.New()), part); err != nil {
			return err
		}
	}
	if len(parsed.Root.Nodes) == 1 && t != nil && t.Kind() == reflect.Bool && c.Equals != nil && !slices.Contains([]string{"true", "false", ""}, *c.Equals) {
		return fmt.Errorf("%s reads as true, false or empty, never as %s", c.Field, *c.Equals)
	}
	return nil
}

// follow returns the type that a part of a JSONPath leads to from t, or nil if that cannot be known.
func follow(t reflect.Type, node jsonpath.Node) (_ reflect.Type, err error) {
	for t != nil && t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if t == nil || t == reflect.TypeFor[runtime.RawExtension]() {
		return nil, nil //nolint:nilnil // any path may lead on from here
	}
	switch node := node.(type) {
	case *jsonpath.ListNode:
		for i := 0; i < len(node.Nodes) && err == nil; i++ {
			t, err = follow(t, node.Nodes[i])
		}
		return t, err
	case *jsonpath.FieldNode:
		return member(t, node.Value)
	case *jsonpath.ArrayNode:
		if t.Kind() == reflect.Slice {
			return t.Elem(), nil
		}
	case *jsonpath.FilterNode:
		if t.Kind() == reflect.Slice {
			_, err = follow(t.Elem(), node.Left)
			return t.Elem(), err
		}
	}
	return nil, nil //nolint:nilnil // as above
}

func member(t reflect.Type, name string) (reflect.Type, error) {
	switch t.Kind() {
	case reflect.Map:
		return t.Elem(), nil
	case reflect.Slice:
		return nil, fmt.Errorf("a list has no field %s; put [0] or [*] before it", name)
	case reflect.Struct:
		fields := fieldsOf(t)
		if field, known := fields[name]; known {
			return field.Type, nil
		}
		return nil, prose.Unknown("field", name, slices.Sorted(maps.Keys(fields)))
	}
	return nil, fmt.Errorf(`a single value has no field %s; write \. for a dot within a key`, name)
}
