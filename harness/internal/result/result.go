// Package result is the outcome of a run or a gate, in the shape that `-o json` prints.
// Its text may hold secrets, which the writers mask.
package result

import (
	"cmp"
	"slices"

	"github.com/mcosim/mcosim/harness/internal/record"
	"github.com/mcosim/mcosim/internal/exit"
)

// Report is the outcome of a selection of cases.
type Report struct {
	Results []Result  `json:"results"`
	Skipped []Skipped `json:"skipped"`
	// Bugs are the verdicts of a gate, and absent from any other report.
	Bugs []Bug `json:"bugs,omitzero"`
	// Shard is "I/N" in the report of one shard.
	Shard string `json:"shard,omitempty"`
	// Selection is the same in all shards of one run: a digest of its scenarios, its cases and the seed.
	Selection string `json:"selection,omitempty"`
	// Aborted is set if an error ended the run. Its case is among the results, as failed.
	Aborted *Abort `json:"aborted,omitempty"`
}

// Abort is an error that ended a run. A gate goes on with its other cases.
type Abort struct {
	Message  string    `json:"message"`
	ExitCode exit.Code `json:"exitCode"`
	// NotRun counts the cases that never began.
	NotRun int `json:"notRun"`
}

// Err returns the error again, or nil if there was none.
func (a *Abort) Err() error {
	if a == nil {
		return nil
	}
	// A stored report may say anything, and must not turn an error into a verdict.
	return min(max(a.ExitCode, exit.BadInput), exit.CannotTell).Errorf("%s", a.Message)
}

// ID names one case.
type ID struct {
	Scenario string `json:"scenario"`
	Variant  string `json:"variant"`
	Platform string `json:"platform"`
}

func (id ID) String() string { return id.Scenario + "/" + id.Variant + "/" + id.Platform }

// Skipped is a case that does not apply. It never counts as passed.
type Skipped struct {
	ID
	// Cause is absent from older reports, and where a gate could play the case but not judge it.
	Cause  SkipCause `json:"cause,omitempty"`
	Reason string    `json:"reason"`
}

// SkipCause is the kind of reason for which a case is skipped.
type SkipCause string

// The causes.
const (
	OtherPlatform SkipCause = "other platform"
	OtherRelease  SkipCause = "other release"
	NeedsKind     SkipCause = "needs kind"
	NeedsBuild    SkipCause = "needs a build"
	// HiddenInBuild is for a case that reaches into a part of a real program.
	HiddenInBuild SkipCause = "hidden in the build"
)

// Result is the outcome of one case.
type Result struct {
	ID
	Release string  `json:"release"`
	Backend string  `json:"backend"`
	Nodes   string  `json:"nodes"`
	Subject Subject `json:"subject"`
	// Components is absent from the reports of the first release.
	Components Components `json:"components,omitzero"`
	// Build names the real programs, with their version and commit.
	Build   string  `json:"build,omitempty"`
	Seed    uint64  `json:"seed"`
	Passed  bool    `json:"passed"`
	Seconds float64 `json:"seconds"`
	Outcome Outcome `json:"outcome"`
	// ShowsBug says that the scenario's bug showed. A case that is Degraded by design has the outcome Reproduces without it.
	ShowsBug bool `json:"showsBug,omitempty"`
	// Reboots is the total over all machines, first boots aside.
	Reboots int `json:"reboots"`
	// Conditions are the ClusterOperator's at the end.
	Conditions []Condition `json:"conditions"`
	// Mismatch is set if the cluster never rendered what bootstrap served.
	Mismatch *Mismatch `json:"mismatch,omitempty"`
	Causes   []Cause   `json:"causes"`
	Failures []Failure `json:"failures,omitempty"`
	// Unjudged says why the outcome tells nothing of the real part of the subject.
	Unjudged string `json:"unjudged,omitempty"`
	// Relaxed lists the expectations that were dropped or loosened for a real build. It is absent for the model.
	Relaxed []string `json:"relaxed,omitzero"`
	// Moved lists what a real build brought in the profile's place, and Dropped the inputs that it decides for itself.
	Moved   []string `json:"moved,omitempty"`
	Dropped []string `json:"dropped,omitempty"`
	// Unstable is what failed in a first run, if the gate's second one passed.
	Unstable []Failure `json:"unstable,omitempty"`
	// Artifacts is the folder in which the record was kept, if it was.
	Artifacts string `json:"artifacts,omitempty"`
	// Timeline and Source, the scenario's masked text, are filled in only for reports that show them.
	Timeline []Event `json:"timeline,omitempty"`
	Source   string  `json:"source,omitempty"`
}

// Clean reports whether the case passed at the first try.
func (r Result) Clean() bool { return r.Passed && len(r.Unstable) == 0 }

// Components says who played each program of the Machine Config Operator.
type Components struct {
	Operator   Implementation `json:"operator"`
	Controller Implementation `json:"controller"`
	Server     Implementation `json:"server"`
	Daemon     Implementation `json:"daemon"`
}

// Implementation is who played a component.
type Implementation string

// The implementations.
const (
	Model Implementation = "model"
	Real  Implementation = "real"
)

// Subject says whether the model played every component.
type Subject string

// The subjects.
const (
	AllModel Subject = "model"
	SomeReal Subject = "mco"
)

// Subject returns SomeReal if any component was real.
func (c Components) Subject() Subject {
	if slices.Contains([]Implementation{c.Operator, c.Controller, c.Server, c.Daemon}, Real) {
		return SomeReal
	}
	return AllModel
}

// Outcome answers "does this subject show the bug?", whatever the variant expects.
type Outcome string

// The outcomes.
const (
	// Reproduces means wrong in just the way that the scenario describes.
	Reproduces    Outcome = "reproduces"
	Healthy       Outcome = "healthy"
	SomethingElse Outcome = "something else"
	// NoVerdict means that an error cut the case short.
	NoVerdict Outcome = "no verdict"
)

// Condition is one condition of the ClusterOperator.
type Condition struct {
	Type    string `json:"type"`
	Status  string `json:"status"`
	Reason  string `json:"reason"`
	Message string `json:"message"`
}

// Mismatch is the two names that one pool's config got.
type Mismatch struct {
	Pool      string `json:"pool"`
	Bootstrap string `json:"bootstrap"`
	Cluster   string `json:"cluster"`
}

// Cause is one difference between two rendered configs, and where it came from.
type Cause struct {
	// Path is a file path, a unit name, or a spec field such as kernelArguments.
	Path   string `json:"path"`
	Change Change `json:"change"`
	// Diff is the decoded lines that differ: "-" on the first or bootstrap side,
	// "+" on the second or cluster side.
	Diff          string `json:"diff"`
	MachineConfig string `json:"machineConfig,omitempty"`
	Input         *Input `json:"input,omitempty"`
	// Unmasked is Diff with its secrets, if it has any. It is never written.
	Unmasked string `json:"-"`
	// Revealed says that the user asked to see the secrets in Diff.
	Revealed bool `json:"-"`
}

// ExemptFromMasking has the writers leave a revealed cause alone.
func (c Cause) ExemptFromMasking() bool { return c.Revealed }

// DiffMatches reports whether the diff matches, with its secrets or without.
func (c Cause) DiffMatches(match func(string) bool) bool {
	return match(c.Diff) || c.Unmasked != "" && match(c.Unmasked)
}

// ShowSecrets puts the secrets back in the diffs.
func ShowSecrets(causes []Cause) {
	for i, cause := range causes {
		causes[i].Diff, causes[i].Revealed = cmp.Or(cause.Unmasked, cause.Diff), true
	}
}

// Change is the way in which a path differs.
type Change string

// The ways to differ. Each of them changes the hash.
const (
	Added      Change = "added"
	Removed    Change = "removed"
	Content    Change = "content"
	Whitespace Change = "whitespace"
	Encoding   Change = "encoding"
	Order      Change = "order"
	Mode       Change = "mode"
)

// Input is the object, and the field of it, behind a cause.
type Input struct {
	Kind  string `json:"kind"`
	Name  string `json:"name"`
	Field string `json:"field,omitempty"`
	File  string `json:"file,omitempty"`
}

// Failure is an expectation that did not hold.
type Failure struct {
	// Where is the scenario's file and line.
	Where  string `json:"where"`
	Wanted string `json:"wanted"`
	// Got is a few lines. GotInFull is set if they leave something out.
	Got       string `json:"got"`
	GotInFull string `json:"gotInFull,omitempty"`
	// Errors are those that were logged during the step that led to the failure, and Calls
	// the commands that real daemons ran in that step on the nodes that it names. Both are abridged.
	Errors []string `json:"errors,omitempty"`
	Calls  []string `json:"calls,omitempty"`
}

// Event is one entry of a run's timeline.
type Event struct {
	// Seconds is the virtual time since the install began.
	Seconds float64 `json:"seconds"`
	// RealSeconds is the real time since then. It is absent for the model.
	RealSeconds float64          `json:"realSeconds,omitempty"`
	Actor       string           `json:"actor"`
	Type        record.EntryType `json:"type"`
	Message     string           `json:"message"`
	// IsError says that the message was logged as an error.
	IsError bool `json:"isError,omitempty"`
}
