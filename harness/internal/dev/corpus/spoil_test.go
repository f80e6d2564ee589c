package corpus

import (
	"reflect"
	"slices"
	"testing"

	"github.com/mcosim/mcosim/harness/internal/judge/expect"
	"github.com/mcosim/mcosim/harness/internal/scenario"
)

// Every expectation of the corpus is looked at, in each of its fields: spoilt, it fails its case.
func TestEverySpoiltExpectationFailsItsCase(t *testing.T) {
	spoilt := 0
	for _, c := range shipped(t) {
		rec := inMemory(t, c, 0)
		if failures := expect.Failures(c, rec); len(failures) > 0 {
			t.Fatalf("%s fails unspoilt: %+v", c.ID, failures)
		}
		blocks := [][]scenario.Expectation{c.Expect}
		for _, step := range c.Steps {
			blocks = append(blocks, step.Expect)
		}
		for _, block := range blocks {
			for i := range block {
				if e := &block[i]; e.AppliesOn(c.Platform) {
					spoil(e, func() {
						if spoilt++; len(expect.Judge(c, rec)) == 0 {
							t.Errorf("%s: %s passes with %s", e.Where(), c.ID, scenario.OneLine(*e))
						}
					})
				}
			}
		}
	}
	t.Logf("spoilt %d expectations", spoilt)
}

// spoil calls try with e denied, and with each of its values wrong in turn.
func spoil(e *scenario.Expectation, try func()) {
	original := *e
	*e = scenario.Expectation{Position: e.Position, Not: &original}
	try()
	*e = original

	// A denial is still true of another value, but not of a thing that does not exist.
	denied := e.Not != nil || e.Never != nil || e.Nodes != nil && isZero(e.Nodes.Count) || e.Log != nil && isZero(e.Log.Count)
	var walk func(v reflect.Value, name string, changed func())
	walk = func(v reflect.Value, name string, changed func()) {
		switch v.Kind() {
		case reflect.Pointer:
			if !v.IsNil() {
				walk(v.Elem(), "*"+name, changed)
			}
		case reflect.Struct:
			for field, value := range v.Fields() {
				if !field.Anonymous && field.Tag.Get("role") != "modifier" {
					walk(value, v.Type().Name()+"."+field.Name, changed)
				}
			}
		case reflect.Map:
			for key, value := range v.Seq2() {
				entry := reflect.New(value.Type()).Elem()
				entry.Set(value)
				walk(entry, name, func() { v.SetMapIndex(key, entry); changed() })
				v.SetMapIndex(key, value)
			}
		default:
			if wrong, ok := wrongValue(v, name, e); ok && (!denied || slices.Contains(selectors, name)) {
				right := reflect.ValueOf(v.Interface())
				v.Set(wrong.Convert(v.Type()))
				changed()
				v.Set(right)
			}
		}
	}
	walk(reflect.ValueOf(e).Elem(), "", try)
}

var selectors = []string{"NodesCheck.Pool", "NodesCheck.Name", "PoolCheck.Name", "DriftCheck.Pool", "LogCheck.From"}

func isZero(count *int) bool { return count != nil && *count == 0 }

// wrongValue returns a value that cannot be right for a field that is set. A pointer's name starts with a star.
func wrongValue(v reflect.Value, name string, e *scenario.Expectation) (reflect.Value, bool) {
	absence := e.Object != nil && e.Object.Absent || e.Nodes != nil && e.Nodes.File != nil && e.Nodes.File.Absent
	switch {
	case v.IsZero() && name[0] != '*', name == "Expectation.Healthy":
	case absence && (name == "ObjectCheck.Name" || name == "FileCheck.Path"): // what is misspelt is absent too
	case name == "UnitCheck.Name" && e.Nodes != nil && e.Nodes.Unit.State == "absent":
	case name == "ObjectCheck.Field": // lint checks it, against the object's type
	case name == "FileCheck.Lacks":
		return reflect.ValueOf("^"), true
	case v.Kind() == reflect.String && v.Type() == reflect.TypeFor[scenario.Pattern]():
		return reflect.ValueOf("spoilt"), true
	case v.Kind() == reflect.String:
		return reflect.ValueOf(v.String() + "-spoilt"), true
	case v.Kind() == reflect.Bool && (e.Once == nil && (e.Nodes == nil || e.Nodes.Count == nil && e.Nodes.AtLeast == nil)):
		return reflect.ValueOf(!v.Bool()), true
	case v.Kind() == reflect.Int:
		return reflect.ValueOf(v.Int() + 100), true
	case v.Kind() == reflect.Slice:
		return reflect.ValueOf([]string{"spoilt"}), true
	}
	return v, false
}
