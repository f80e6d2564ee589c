package scenario

import (
	"maps"
	"reflect"
	"slices"
	"strings"
)

// fieldsOf returns the fields that a user may write in a struct, by JSON name.
func fieldsOf(t reflect.Type) map[string]reflect.StructField {
	fields := map[string]reflect.StructField{}
	for field := range t.Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		switch {
		case !field.IsExported() || name == "-" || field.Tag.Get("jsonschema") == "-":
		case name == "" && field.Anonymous && field.Type.Kind() == reflect.Struct:
			maps.Copy(fields, fieldsOf(field.Type))
		case name != "":
			fields[name] = field
		}
	}
	return fields
}

func schemaTags(field reflect.StructField) []string {
	return strings.Split(field.Tag.Get("jsonschema"), ",")
}

// choices returns the alternatives of a Step or an Expectation: all of them, and
// those that are set.
func choices[T Step | Expectation](value T) (all, set []string) {
	for name, field := range fieldsOf(reflect.TypeFor[T]()) {
		if field.Tag.Get("role") == "modifier" {
			continue
		}
		all = append(all, name)
		if !reflect.ValueOf(value).FieldByName(field.Name).IsZero() {
			set = append(set, name)
		}
	}
	slices.Sort(all)
	slices.Sort(set)
	return all, set
}

// Verb is the name of the step's action, or "" if it only waits.
func (s Step) Verb() string {
	_, set := choices(s)
	return strings.Join(set, "+")
}
