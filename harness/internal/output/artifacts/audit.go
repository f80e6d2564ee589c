package artifacts

import (
	"encoding/json"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/mcosim/mcosim/harness/internal/judge/diagnose"
	"github.com/mcosim/mcosim/harness/internal/record"
	"github.com/mcosim/mcosim/harness/internal/result"
	"github.com/mcosim/mcosim/internal/machine"
	"github.com/mcosim/mcosim/internal/mask"
	"github.com/mcosim/mcosim/internal/mco"
)

// AuditFile holds an Audit.
const AuditFile = onDisk + "/audit.json"

// Audit is what the machines' disks showed at the end of a run. It is saved in their
// place, since a masked disk could no longer be held against its config.
type Audit struct {
	Machines []MachineAudit `json:"machines"`
	// BootstrapError is why the bootstrap host rendered nothing.
	BootstrapError string `json:"bootstrapError,omitempty"`
	// Busy says what kept changing, if the cluster never settled.
	Busy []string `json:"busy,omitempty"`
}

// MachineAudit is one machine, whether or not it joined.
type MachineAudit struct {
	Name string `json:"name"`
	// Disagreements say how a node that claims to be Done differs from its config. Each has a cause.
	Disagreements []string       `json:"disagreements,omitempty"`
	Causes        []result.Cause `json:"causes,omitempty"`
}

func (t tree) addAudit(r *record.Record) (err error) {
	state := r.Final
	audit := Audit{BootstrapError: r.Bootstrap.Error, Busy: state.Busy}
	for _, m := range state.Machines {
		entry := MachineAudit{Name: m.Name}
		if config := claimedConfig(state.Objects, m.Name); config != nil {
			for _, d := range machine.AuditInCluster(m.Snapshot, config, mco.Find[*corev1.Node](state.Objects, m.Name), state.Objects) {
				entry.Disagreements = append(entry.Disagreements, d.Text)
				entry.Causes = append(entry.Causes, diagnose.OnDisk(d))
			}
		}
		audit.Machines = append(audit.Machines, entry)
	}
	t[AuditFile], err = json.MarshalIndent(mask.Strings(audit), "", "  ")
	return err
}

// claimedConfig returns the config that a node says it is Done with, or nil.
func claimedConfig(objects mco.Objects, name string) *mcfgv1.MachineConfig {
	node := mco.Find[*corev1.Node](objects, name)
	if node == nil || node.Annotations[mco.State] != mco.StateDone {
		return nil
	}
	return mco.Find[*mcfgv1.MachineConfig](objects, node.Annotations[mco.CurrentConfig])
}
