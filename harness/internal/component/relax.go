package component

import (
	"fmt"
	"slices"

	"github.com/mcosim/mcosim/harness/internal/scenario"
	"github.com/mcosim/mcosim/internal/mask"
	"github.com/mcosim/mcosim/internal/mco"
)

// Relaxed lists the expectations of a case that Adapt drops or loosens.
func (s Set) Relaxed(c scenario.Case) (notes []string) {
	d := s.combined()
	if d.Release == "" {
		return nil
	}
	notes = []string{}
	for _, step := range append(slices.Clone(c.Steps), scenario.Step{Expect: c.Expect}) {
		_, changes := d.portable(step.Expect, d.wordedForIt(c.Source.Case(c.Variant, c.Platform)))
		notes = append(notes, changes...)
	}
	return notes
}

// wordedForIt reports whether a case's messages and paths are those of the build's release.
// A gate variant, and a scenario with no bug, are written to hold on every build of today.
func (d Description) wordedForIt(c scenario.Case) bool {
	_, aboutABug := c.Source.Variants[scenario.BugVariant]
	return c.Release == d.Release || c.Variant == scenario.GateVariant || !aboutABug
}

// portable returns expectations that can be asked of a real build, and a note on
// each that had to change. Only in the release that they were written for are the
// operator's conditions, the wording and the paths of files sure to be the same.
func (d Description) portable(expectations []scenario.Expectation, wordedForBuild bool) (kept []scenario.Expectation, notes []string) {
	// Where a drift names the cause, a node's state is symptom enough.
	causeNamed := slices.ContainsFunc(expectations, func(e scenario.Expectation) bool { return e.Drift != nil })
	for _, e := range expectations {
		note := func(format string, args ...any) {
			notes = append(notes, e.Where()+": "+mask.Text(fmt.Sprintf(format, args...)))
		}
		if !wordedForBuild && e.Nodes != nil && e.Nodes.Args != nil {
			nodes := *e.Nodes
			nodes.BesideDefaults = true
			e.Nodes = &nodes
			note("the controller's default kernel arguments are left out, since they change between releases")
		}
		switch {
		case !wordedForBuild && (e.Operator != nil || e.Log != nil):
			note("%s is dropped, since it is worded for another release", scenario.OneLine(e))
			continue
		case !wordedForBuild && e.Drift != nil && e.Drift.Diff+scenario.Pattern(e.Drift.Input) != "" && e.Drift.Path+string(e.Drift.MachineConfig) != "":
			drift := *e.Drift
			drift.Path, drift.MachineConfig = "", ""
			e.Drift = &drift
			note("the drift may be in any path and MachineConfig, since those change between releases")
		case !wordedForBuild && causeNamed && e.Nodes != nil && e.Nodes.State != "" && e.Nodes.Reason+e.Nodes.Log != "":
			nodes := *e.Nodes
			nodes.Reason, nodes.Log = "", ""
			e.Nodes = &nodes
			note("only the nodes' state is checked, since the wording changes between releases")
		case e.Log != nil && d.absentController(e.Log.From) != "":
			log := *e.Log
			log.From = ""
			e.Log = &log
			note("the line may come from any program, since a real one has a single log")
		case e.Operator["Degraded"].Reason+e.Operator["Degraded"].Message != "" && d.RealTimeOperator:
			e.Operator, e.Object = nil, &scenario.ObjectCheck{
				Name: "ClusterOperator/" + mco.ClusterOperatorName, Field: ".status.extension.lastSyncError", Matches: ".",
			}
			note("lastSyncError stands for the operator's conditions, which follow only after ten minutes for each master")
		}
		kept = append(kept, e)
	}
	if len(kept) == 0 {
		// Keep them all: a variant with no expectations could never fail.
		return expectations, nil
	}
	return kept, notes
}
