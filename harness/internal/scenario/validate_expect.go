package scenario

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/util/jsonpath"

	"github.com/mcosim/mcosim/harness/internal/record"
	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/internal/suggest"
)

// validateExpectation checks one expectation; onPath says that it is inside never or once.
func (v *caseValidator) validateExpectation(e Expectation, onPath bool) {
	all, set := choices(e)
	if len(set) != 1 {
		if !v.misspelt[e.Line] {
			v.add(e.Line, "an expectation is exactly one of %s; for the opposite of one, use not", strings.Join(all, ", "))
		}
		return
	}
	if onPath && !slices.Contains([]string{"nodes", "pool", "operator", "object"}, set[0]) {
		v.add(e.Line, "never and once take nodes, pool, operator or object, not %s", set[0])
	}
	v.validatePlatforms(e.Line, slices.Concat(e.Platforms, e.Except))

	switch {
	case e.Nodes != nil:
		v.validateNames(e.Line, "machine", v.machines, e.Nodes.Name)
		if pool := e.Nodes.Pool; pool != "" && pool != mco.Master && pool != mco.Worker && !slices.Contains(v.possibleRoles(), pool) {
			v.check(e.Line, suggest.Unknown("pool", pool, v.possibleRoles()))
		}
		if onPath && e.Nodes.ReadsMachine() {
			v.add(e.Line, "never and once see API objects only, not a machine's reboots, arguments, files or log")
		}
	case e.Pool != nil:
		v.validateConditions(e.Line, e.Pool.Conditions, "Updated", "Updating", "Degraded", "NodeDegraded", "RenderDegraded")
	case e.Operator != nil && len(e.Operator) == 0:
		v.add(e.Line, "operator names no condition, so it could not fail")
	case e.Operator != nil:
		v.validateConditions(e.Line, e.Operator, "Available", "Progressing", "Degraded", "Upgradeable")
	case e.Object != nil:
		v.validateObjectCheck(e.Line, e.Object)
	case e.Log != nil:
		sources := slices.Concat(v.controllers(), v.machines, []string{record.ActorBootstrap, record.ActorServer})
		v.validateNames(e.Line, "source of log lines", sources, e.Log.From)
	case e.Not != nil:
		v.validateInner(*e.Not, onPath)
	case e.Never != nil:
		v.validateInner(*e.Never, true)
	case e.Once != nil:
		v.validateInner(*e.Once, true)
	}
}

func (v *caseValidator) validateInner(e Expectation, onPath bool) {
	if e.Platforms != nil || e.Except != nil {
		v.add(e.Line, "platforms and except belong beside not, never or once, not inside them")
	}
	v.validateExpectation(e, onPath)
}

func (v *caseValidator) validateConditions(line int, checks map[string]ConditionCheck, types ...string) {
	for name := range checks {
		if !slices.Contains(types, name) {
			v.check(line, suggest.Unknown("condition", name, types))
		}
	}
}

func (v *caseValidator) validateObjectCheck(line int, check *ObjectCheck) {
	if (check.Field == "") != (check.Equals == nil && check.Matches == "") {
		v.add(line, "field goes together with equals or matches")
	}
	if check.Absent && check.Field != "" {
		v.add(line, "an absent object has no field")
	}
	if check.Field != "" {
		_, err := check.JSONPath()
		v.check(line, err)
		if ref, err := check.Name.Parse(); err == nil {
			v.check(line, checkFieldNames(reflect.TypeOf(ref.New()), check.Field))
		}
	}
}

// checkFieldNames follows a JSONPath for as long as it names fields of structs.
// A misspelt field would read as empty.
func checkFieldNames(t reflect.Type, path string) error {
	plain, _, _ := strings.Cut(strings.Trim(path, "{}$."), "[")
	for name := range strings.SplitSeq(plain, ".") {
		for t.Kind() == reflect.Pointer {
			t = t.Elem()
		}
		if t.Kind() != reflect.Struct || t == reflect.TypeFor[runtime.RawExtension]() || name == "" || name == "*" {
			return nil
		}
		fields := fieldsOf(t)
		field, known := fields[name]
		if !known {
			return suggest.Unknown("field", name, slices.Sorted(maps.Keys(fields)))
		}
		t = field.Type
	}
	return nil
}

// JSONPath compiles Field.
func (c *ObjectCheck) JSONPath() (*jsonpath.JSONPath, error) {
	path := jsonpath.New("field").AllowMissingKeys(true)
	return path, path.Parse("{." + strings.TrimPrefix(strings.Trim(c.Field, "{}"), ".") + "}")
}
