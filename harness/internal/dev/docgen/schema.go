package docgen

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/invopop/jsonschema"

	"github.com/mcosim/mcosim/internal/machine"
	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/internal/release"
)

// schemaFile adds what the reader knows beyond the types: shorthands, and names
// that come from lists in the code.
func schemaFile(format *jsonschema.Schema) ([]byte, error) {
	format.Title = "mcosim scenario"
	definitions := format.Definitions
	for name, definition := range definitions {
		for field, property := range definition.Properties.FromOldest() {
			if strings.HasPrefix(name, valuesPrefix) {
				allowNull(property)
			} else {
				refine(field, property)
			}
		}
	}
	describeObject(definitions["Object"])
	setTypes(definitions["Pattern"], "string", "number", "boolean")
	definitions["Reference"].Pattern = `^[\w.]+(/[^/]+){1,2}$`
	definitions["Expectation"] = orBare(definitions["Expectation"], "healthy", "settles")
	definitions["ConditionCheck"] = orBare(definitions["ConditionCheck"], true, false, "True", "False", "Unknown")

	data, err := json.MarshalIndent(format, "", "  ")
	return append(data, '\n'), err
}

// refine goes by a field's name, which means the same wherever the format uses it.
func refine(name string, field *jsonschema.Schema) {
	switch name {
	case "release", "until":
		// YAML reads an unquoted 4.10 as the number 4.1, so numbers cannot be listed.
		field.Type, field.AnyOf = "", []*jsonschema.Schema{{Enum: values(release.Names())}, {Type: "number"}}
	case "platform":
		field.Enum = values(mco.Platforms())
	case "platforms", "except":
		field.Items.Enum = values(mco.Platforms())
	case "step":
		field.Enum = values(machine.Steps())
	case "before", "after":
		field.Examples = values(slices.Concat(mco.Controllers(), machine.Steps()))
	case "status":
		field.Type, field.Enum = "", append(field.Enum, true, false)
	case "equals", "contents":
		setTypes(field, "string", "number", "boolean")
	}
}

// allowNull is for merge patches, in which null deletes.
func allowNull(field *jsonschema.Schema) {
	if field.AdditionalProperties != nil {
		allowNull(field.AdditionalProperties)
	}
	if field.Enum != nil {
		field.Enum = append(field.Enum, nil)
	}
	switch {
	case field.Ref != "":
		field.Ref, field.AnyOf = "", []*jsonschema.Schema{{Ref: field.Ref}, {Type: "null"}}
	case field.Type != "":
		setTypes(field, field.Type, "null")
	}
}

func setTypes(field *jsonschema.Schema, types ...string) {
	field.Type, field.Extras = "", map[string]any{"type": types}
}

func orBare(whole *jsonschema.Schema, words ...any) *jsonschema.Schema {
	return &jsonschema.Schema{Description: whole.Description, AnyOf: []*jsonschema.Schema{{Enum: words}, whole}}
}

// describeObject leaves an object's own fields to lint, which has their Go types.
func describeObject(object *jsonschema.Schema) {
	var kinds []string
	for _, kind := range mco.Kinds() {
		kinds = append(kinds, kind.GVK.Kind)
	}
	object.Required = []string{"apiVersion", "kind", "metadata"}
	object.Properties = jsonschema.NewProperties()
	object.Properties.Set("apiVersion", &jsonschema.Schema{Type: "string"})
	object.Properties.Set("kind", &jsonschema.Schema{Type: "string", Examples: values(slices.Compact(slices.Sorted(slices.Values(kinds))))})
	object.Properties.Set("metadata", &jsonschema.Schema{Type: "object", Required: []string{"name"}})
}

func values(names []string) []any {
	all := make([]any, len(names))
	for i, name := range names {
		all[i] = name
	}
	return all
}
