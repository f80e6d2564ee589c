package docgen

import (
	"maps"
	"reflect"
	"regexp"
	"strings"

	"github.com/invopop/jsonschema"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/mcosim/mcosim/harness/internal/scenario"
	"github.com/mcosim/mcosim/internal/release"
)

const (
	module = "github.com/mcosim/mcosim"

	definitionPrefix = "#/$defs/"
	// valuesPrefix starts the names of the definitions of release and boot image values.
	valuesPrefix = "release."
)

// CommentSources are the packages whose comments describe the format.
func CommentSources() []string {
	return []string{"harness/internal/scenario", "sim/render", "internal/release"}
}

// reflectFormat returns the format as the Go types have it, with no shorthands.
func reflectFormat() (*jsonschema.Schema, error) {
	r := &jsonschema.Reflector{Anonymous: true, RequiredFromJSONSchemaTags: true, Namer: definitionName, Mapper: specialType}
	for _, folder := range CommentSources() {
		if err := r.AddGoComments(module, folder, jsonschema.WithFullComment()); err != nil {
			return nil, err
		}
	}
	for name, comment := range r.CommentMap {
		r.CommentMap[name] = withoutSubject(comment)
	}
	format := r.Reflect(scenario.Scenario{})
	maps.Copy(format.Definitions, r.Reflect(release.Profile{}).Definitions)
	maps.Copy(format.Definitions, r.Reflect(release.BootImage{}).Definitions)
	for name, t := range map[string]reflect.Type{
		"Object": reflect.TypeFor[scenario.Object](), "Pattern": reflect.TypeFor[scenario.Pattern](), "Reference": reflect.TypeFor[scenario.Reference](),
	} {
		format.Definitions[name] = &jsonschema.Schema{Type: "string", Description: r.CommentMap[t.PkgPath()+"."+name]}
	}
	format.Definitions["Object"].Type = "object"
	return format, nil
}

func definitionName(t reflect.Type) string {
	if t.PkgPath() == reflect.TypeFor[release.Profile]().PkgPath() {
		return valuesPrefix + t.Name()
	}
	return t.Name()
}

// specialType covers the types whose JSON is not that of their fields.
func specialType(t reflect.Type) *jsonschema.Schema {
	switch value := reflect.New(t).Interface().(type) {
	case *scenario.Object, *scenario.Pattern, *scenario.Reference:
		return &jsonschema.Schema{Ref: definitionPrefix + t.Name()}
	case interface{ Target() reflect.Type }:
		return &jsonschema.Schema{Ref: definitionPrefix + definitionName(value.Target())}
	case *scenario.Raw:
		return &jsonschema.Schema{Type: "object"}
	case *metav1.Duration:
		return &jsonschema.Schema{Type: "string", Pattern: `^(\d+(\.\d+)?(ns|us|ms|s|m|h))+$`}
	}
	return nil
}

var subject = regexp.MustCompile(`^\w+ (?:is |are )?`)

// withoutSubject drops the Go name that a comment starts with, which users never see.
func withoutSubject(comment string) string {
	text := subject.ReplaceAllString(oneLine(comment), "")
	if text == "" {
		return ""
	}
	return strings.ToUpper(text[:1]) + text[1:]
}

// referred returns the name of the definition that a field refers to, or "".
func referred(field *jsonschema.Schema) string {
	return strings.TrimPrefix(field.Ref, definitionPrefix)
}

// element returns what a list or a map holds, or nil for anything else.
func element(field *jsonschema.Schema) *jsonschema.Schema {
	if field.Items != nil {
		return field.Items
	}
	return field.AdditionalProperties
}

// choices returns the values that a field, or each of its items, is limited to.
func choices(field *jsonschema.Schema) []any {
	if field.Items != nil {
		return field.Items.Enum
	}
	return field.Enum
}
