package expect

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mcosim/mcosim/harness/internal/record"
	"github.com/mcosim/mcosim/harness/internal/result"
	"github.com/mcosim/mcosim/harness/internal/scenario"
	"github.com/mcosim/mcosim/internal/mco"
)

// Unearned returns the faults of the scenario itself for which a pass would prove nothing.
func Unearned(c scenario.Case, rec *record.Record) []result.Failure {
	return slices.Concat(idleInputs(c, rec), unjudgedSteps(c), missingSymptom(c))
}

func (es expectations) on(platform string) expectations {
	return slices.DeleteFunc(slices.Clone(es), func(e scenario.Expectation) bool { return !e.AppliesOn(platform) })
}

// unjudgedSteps finds the steps that no expectation follows.
func unjudgedSteps(c scenario.Case) []result.Failure {
	if len(expectations(c.Expect).on(c.Platform)) > 0 {
		return nil
	}
	for _, step := range slices.Backward(c.Steps) {
		if len(expectations(step.Expect).on(c.Platform)) > 0 {
			break
		}
		if step.Expect == nil {
			return []result.Failure{{Where: step.Where(), Wanted: "an expectation after this step", Got: "there is none; give variant " + c.Variant + " an expect"}}
		}
	}
	return nil
}

// isSymptom reports whether an expectation says more than that the cluster is well and has its machines.
func isSymptom(e scenario.Expectation) bool {
	if e.Nodes != nil {
		return *e.Nodes != scenario.NodesCheck{Pool: e.Nodes.Pool, Name: e.Nodes.Name, Count: e.Nodes.Count, AtLeast: e.Nodes.AtLeast}
	}
	return !e.Healthy
}

func missingSymptom(c scenario.Case) []result.Failure {
	checks := expectations(slices.Clone(c.Expect))
	for _, step := range c.Steps {
		checks = append(checks, step.Expect...)
	}
	if !c.Role.ShowsBug() || checks.on(c.Platform).include(isSymptom) {
		return nil
	}
	return []result.Failure{{Where: c.Where(), Wanted: "variant bug to expect a symptom", Got: "its checks hold on any sound cluster; say what goes wrong"}}
}

// showsSignature reports whether the end of a run is as the scenario's bug variant expects its own.
func (m *moment) showsSignature(c scenario.Case) bool {
	return expectations(c.Signature).on(c.Platform).include(isSymptom) && len(m.judge(c.Position, c.Signature, c.Platform)) == 0
}

// sharedSignature fails a fix that also passes as the bug, since the scenario then cannot tell the two apart.
func (m *moment) sharedSignature(c scenario.Case) []result.Failure {
	if !c.Role.ShowsFix() || !m.showsSignature(c) {
		return nil
	}
	return []result.Failure{{
		Where: c.Signature[0].Where(), Wanted: "what variant bug expects not to hold in variant " + c.Variant,
		Got: "it holds in both; expect a symptom that the fix removes",
	}}
}

// idleFilter is moot if a check's JSONPath has a filter that selects nothing in any state of its object. Otherwise it is the zero verdict.
func (m *moment) idleFilter(e scenario.Expectation) verdict {
	if inner := cmp.Or(e.Not, e.Never, e.Once); inner != nil {
		return m.idleFilter(*inner)
	}
	if e.Object == nil || !strings.Contains(e.Object.Field, "[?(") {
		return verdict{}
	}
	name, _ := m.record.Expand(string(e.Object.Name), m.State) // the check itself reports a bad name
	filter := scenario.ObjectCheck{Field: e.Object.Field[:strings.LastIndex(e.Object.Field, ")]")+len(")]")]}
	filter.Field = strings.TrimPrefix(filter.Field, "{")
	for _, entry := range m.record.Timeline {
		if entry.After != nil && mco.RefOf(entry.After).String() == name {
			if text, _ := fieldText(entry.After, &filter); text != "" {
				return verdict{}
			}
		}
	}
	return moot("%s selects nothing in %s at any moment", filter.Field, name)
}
