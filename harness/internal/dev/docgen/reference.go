package docgen

import (
	"fmt"
	"slices"
	"strings"

	"github.com/invopop/jsonschema"

	"github.com/mcosim/mcosim/internal/mco"
)

func referencePage(format *jsonschema.Schema) []byte {
	p := newPage("Scenario reference", "the comments in harness/internal/scenario and sim/render")
	p.paragraph("Every field of a scenario file. [Writing scenarios](scenarios.md) shows how they work together, and\n" +
		"`mcosim schema` prints them as a JSON Schema.")
	for _, name := range reachable(format.Definitions, referred(format), nil) {
		definition := format.Definitions[name]
		p.paragraph("## %s", name)
		p.paragraph("%s", prose(definition.Description))
		if name == "Object" {
			p.paragraph("The model's kinds are %s.", code(kindNames()...))
		}
		if definition.Properties.Len() > 0 {
			p.table("Field", "Type", "Meaning")
		}
		for field, property := range definition.Properties.FromOldest() {
			kind := typeName(property)
			if slices.Contains(definition.Required, field) {
				kind += ", required"
			}
			p.row(code(field), kind, prose(property.Description))
		}
	}
	return p.bytes()
}

// reachable adds a definition and those that it uses, in the order in which a reader meets them.
func reachable(definitions jsonschema.Definitions, name string, found []string) []string {
	if name == "" || strings.HasPrefix(name, valuesPrefix) || slices.Contains(found, name) {
		return found
	}
	found = append(found, name)
	for _, field := range definitions[name].Properties.FromOldest() {
		for ; field != nil; field = element(field) {
			found = reachable(definitions, referred(field), found)
		}
	}
	return found
}

func typeName(field *jsonschema.Schema) string {
	switch name := referred(field); {
	case strings.HasPrefix(name, valuesPrefix):
		return "[values](release-values.md)"
	case name != "":
		return fmt.Sprintf("[%s](#%s)", name, strings.ToLower(name))
	case field.Enum != nil:
		return strings.ReplaceAll(code(field.Enum...), ", ", " or ")
	case field.Items != nil:
		return "list of " + typeName(field.Items)
	case field.AdditionalProperties != nil:
		return "map of " + typeName(field.AdditionalProperties)
	case field.Pattern != "":
		return "duration"
	}
	return field.Type
}

func kindNames() []string {
	var names []string
	for _, kind := range mco.Kinds() {
		names = append(names, kind.Name())
	}
	return names
}
