package component

import (
	"slices"
	"time"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"

	"github.com/mcosim/mcosim/harness/internal/record"
	"github.com/mcosim/mcosim/harness/internal/result"
	"github.com/mcosim/mcosim/harness/internal/scenario"
	"github.com/mcosim/mcosim/internal/mco"
)

// healthyByLuck reports that the masters' config exists only because a real
// controller's render overtook one of its producers. The clock holds until the
// controller has finished, so both renders then bear the same time.
func healthyByLuck(rec *record.Record) bool {
	served := rec.Bootstrap.Rendered[mco.Master]
	var first time.Duration
	var targets []string
	for _, entry := range rec.Timeline {
		pool, ok := entry.After.(*mcfgv1.MachineConfigPool)
		if ok && pool.Name == mco.Master && pool.Spec.Configuration.Name != "" && (targets == nil || entry.At == first) {
			first, targets = entry.At, append(targets, pool.Spec.Configuration.Name)
		}
	}
	return served != nil && slices.Contains(targets, served.Name) && targets[len(targets)-1] != served.Name
}

// Doubts returns the reasons for which a run must not pass, whatever its case expects.
func (s Set) Doubts(c scenario.Case, rec *record.Record) []result.Failure {
	if scheduled := slices.Contains(s.combined().Points, mco.RenderController); scheduled || !healthyByLuck(rec) {
		return nil
	}
	return []result.Failure{{
		Where: c.Where(), Wanted: "the same config from both sides",
		Got: "the cluster rendered bootstrap's only in passing, before its producers had finished; that race is likelier on a busy host",
	}}
}
