package expect

import (
	"slices"

	"github.com/mcosim/mcosim/harness/internal/record"
	"github.com/mcosim/mcosim/harness/internal/result"
	"github.com/mcosim/mcosim/harness/internal/scenario"
)

// Failures returns all that keeps a case from passing: what Judge finds, and what would make a pass worthless.
func Failures(c scenario.Case, rec *record.Record) []result.Failure {
	failures := Judge(c, rec)
	if len(failures) == 0 {
		failures = momentOf(c, rec, rec.Final).sharedSignature(c)
	}
	for i, failure := range failures {
		failures[i] = readable(failure)
	}
	return append(failures, Unearned(c, rec)...)
}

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
	if !c.Role.ShowsBug() || expectations(c.Checks()).on(c.Platform).include(isSymptom) {
		return nil
	}
	return []result.Failure{{Where: c.Where(), Wanted: "variant bug to expect a symptom", Got: "its checks hold on any sound cluster; say what goes wrong"}}
}

// ShowsSignature reports whether a run ends as the scenario's bug variant expects to end.
func ShowsSignature(c scenario.Case, rec *record.Record) bool {
	return momentOf(c, rec, rec.Final).showsSignature(c)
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
