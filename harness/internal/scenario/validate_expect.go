package scenario

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/mcosim/mcosim/harness/internal/record"
	"github.com/mcosim/mcosim/internal/machine"
	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/internal/prose"
)

func (v *caseValidator) validateExpectations(all []Expectation) {
	for _, e := range all {
		v.validateExpectation(e, false)
	}
}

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

	v.validateSince(e, onPath)
	switch {
	case e.Requests != nil:
		v.validateRequestsCheck(e.Line, e.Requests)
	case e.Nodes != nil:
		v.validateNodesCheck(e.Line, e.Nodes, onPath)
	case e.Pool != nil:
		v.validateConditions(e.Line, e.Pool.Conditions, "Updated", "Updating", "Degraded", "NodeDegraded", "RenderDegraded")
		v.validateCounts(e.Line, e.Pool.Machines, e.Pool.Updated, e.Pool.Degraded, e.Pool.Renders)
	case e.Drift != nil:
		v.validateDriftCheck(e.Line, e.Drift)
	case e.Operator != nil && len(e.Operator) == 0:
		v.add(e.Line, "operator names no condition, so it could not fail")
	case e.Operator != nil:
		v.validateConditions(e.Line, e.Operator, "Available", "Progressing", "Degraded", "Upgradeable")
	case e.Object != nil:
		v.validateObjectCheck(e.Line, e.Object)
	case e.Log != nil:
		sources := slices.Concat(v.controllers(), v.machines, []string{record.ActorBootstrap, record.ActorServer, record.ActorController})
		v.validateNames(e.Line, "source of log lines", sources, e.Log.From)
		v.validateCounts(e.Line, e.Log.Count)
	case e.Not != nil:
		v.validateInner(*e.Not, onPath)
	case e.Never != nil:
		v.validateInner(*e.Never, true)
	case e.Once != nil:
		v.validateInner(*e.Once, true)
	}
}

func (v *caseValidator) validateSince(e Expectation, onPath bool) {
	check := *cmp.Or(e.Not, &e)
	switch {
	case e.Since == "":
	case onPath:
		v.add(e.Line, "since belongs beside never or once, not inside them")
	case !slices.Contains(v.stepNames, e.Since):
		v.check(e.Line, prose.Unknown("earlier step", e.Since, v.stepNames))
	case cmp.Or(check.Never, check.Once) == nil && check.Log == nil && check.Requests == nil && (check.Object == nil || !check.Object.Name.IsPattern()):
		v.add(e.Line, "since goes with never, once, log, requests, or an object whose name is a pattern")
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
			v.check(line, prose.Unknown("condition", name, types))
		}
	}
}

func (v *caseValidator) validateCounts(line int, counts ...*int) {
	for _, count := range counts {
		if count != nil && *count < 0 {
			v.add(line, "nothing can be counted %d times", *count)
		}
	}
}

func (v *caseValidator) validateAtLeast(line int, atLeast, count *int) {
	if atLeast != nil && *atLeast < 1 {
		v.add(line, "atLeast: %d always holds, so it could not fail", *atLeast)
	}
	if atLeast != nil && count != nil && *count < *atLeast {
		v.add(line, "count is below atLeast, so this could never hold")
	}
}

func (v *caseValidator) validateNodesCheck(line int, check *NodesCheck, onPath bool) {
	v.validateNames(line, "machine", v.machines, check.Name)
	if pool := check.Pool; pool != "" && pool != mco.Master && pool != mco.Worker && !slices.Contains(v.possibleRoles(), pool) {
		v.check(line, prose.Unknown("pool", pool, v.possibleRoles()))
	}
	v.validateCounts(line, check.Count, check.Reboots)
	v.validateAtLeast(line, check.AtLeast, check.Count)
	if onPath && check.ReadsMachine() {
		v.add(line, "never and once see API objects only, not a machine's reboots, arguments, files or log")
	}
	if onPath && check.Joined != nil && !*check.Joined {
		v.add(line, "never and once see only machines that have joined")
	}
	if file := check.File; file != nil && file.Path != "" {
		v.check(line, checkFilePath(file.Path))
		if file.Absent && (file.Matches != "" || file.Lacks != "" || file.Mode != nil || file.Owner != "") {
			v.add(line, "an absent file has no contents or mode, and no owner")
		}
		if file.Owner != "" {
			_, err := machine.ParseOwner(file.Owner)
			v.check(line, err)
		}
	}
	if unit := check.Unit; unit != nil && unit.Name != "" {
		v.validateCounts(line, unit.Reloads, unit.Restarts)
		if !strings.Contains(unit.Name, ".") || strings.Contains(unit.Name, "/") {
			v.add(line, "write the unit %q by its full name, such as crio.service", unit.Name)
		}
	}
}

func (v *caseValidator) validateDriftCheck(line int, check *DriftCheck) {
	v.check(line, checkCausePath(check.Path))
	if check.Input == "" {
		return
	}
	kind, name, _ := strings.Cut(check.Input, "/")
	kinds := []string{}
	for _, known := range mco.Kinds() {
		kinds = append(kinds, known.Name(), known.GVK.Kind)
	}
	for _, object := range slices.Concat(append(slices.Collect(maps.Values(v.Install.Files)), v.Install.Manifests)...) {
		kinds = append(kinds, mco.KindOf(object.Object).Name()) // it may be one that the model lacks
	}
	if kinds = slices.Compact(slices.Sorted(slices.Values(kinds))); name == "" {
		v.add(line, "write the input %s as Kind/name", check.Input)
	} else if !slices.Contains(kinds, kind) {
		v.check(line, prose.Unknown("kind", kind, kinds))
	}
}

func (v *caseValidator) validateObjectCheck(line int, check *ObjectCheck) {
	if (check.Field == "") != (check.Equals == nil && check.Matches == "") {
		v.add(line, "field goes together with equals or matches")
	}
	if check.Absent && (check.Field != "" || check.Count != nil) {
		v.add(line, "an absent object has no field and no count")
	}
	v.validateCounts(line, check.Count)
	if check.Equals != nil && placeholderStart.MatchString(record.WithoutPlaceholders(*check.Equals)) {
		v.add(line, "%s", placeholderForms)
	}
	ref, err := check.Name.Parse()
	if err != nil {
		return // the decoder has reported it
	}
	switch literal := record.WithoutPlaceholders(ref.Name); {
	case strings.Contains(literal, "$("):
		v.add(line, "%s", placeholderForms)
	case strings.Contains(literal, " ") || literal != strings.ToLower(literal):
		v.add(line, "no object can have the name %q; a name has no spaces and no capitals", ref.Name)
	case !isWellFormedPattern(string(check.Name)):
		v.add(line, "%s is neither a name nor a shell pattern", check.Name)
	case ref.Kind == mco.KindOf(&corev1.Node{}):
		v.validateNames(line, "machine", v.machines, ref.Name)
	}
	if check.Field != "" {
		v.check(line, check.checkField(ref.Kind))
	}
}

var placeholderStart = regexp.MustCompile(`\$\((?:pool|node)s?\.`)

const placeholderForms = "only $(pool.NAME.target), $(pool.NAME.previous), $(pool.NAME.bootstrap), $(node.NAME.current) and $(node.NAME.desired) are filled in"
