package run

import (
	"cmp"
	"time"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/mcosim/mcosim/internal/machine"
	"github.com/mcosim/mcosim/internal/mco"
)

// notify passes on a change that machines watch for.
func (f *fleet) notify(before, after client.Object) {
	switch object := cmp.Or(after, before).(type) {
	case *corev1.Node:
		if m := f.byName[object.Name]; m != nil {
			if before != nil && before.GetAnnotations()[mco.State] != object.Annotations[mco.State] {
				m.daemon.silentUntil = time.Time{} // it has answered
			}
			f.tell(m)
		}
	case *appsv1.DaemonSet:
		old, _ := before.(*appsv1.DaemonSet)
		if object.Name == mco.DaemonName && (old == nil || after == nil || !mco.Equal(&old.Spec.Template, &object.Spec.Template)) {
			// Whoever wrote it belongs to the present release.
			f.programs.Daemon = f.programs.FirstBoot
			f.tellAll()
		}
	case *mcfgv1.ControllerConfig:
		if object.Name == mco.ControllerConfigName {
			f.tellAll()
		}
	case *mcfgv1.MachineConfig:
		f.tellUnderway()
	case *mcfgv1.MachineConfigPool:
		if old, _ := before.(*mcfgv1.MachineConfigPool); old == nil || old.Spec.Configuration.Name != object.Spec.Configuration.Name {
			f.tellUnderway()
		}
	}
}

// tellUnderway is for changes that matter only to a retry. The scheduler sees to the retries in virtual time.
func (f *fleet) tellUnderway() {
	for _, m := range f.members {
		if m.underway() {
			f.tell(m)
		}
	}
}

func (f *fleet) tell(m *member) {
	if m.underway() {
		m.daemon.event, f.lastEvent = true, time.Now()
	}
	f.wake(m)
}

func (f *fleet) tellAll() {
	for _, m := range f.members {
		f.tell(m)
	}
}

func (f *fleet) wake(m *member) {
	switch m.wait {
	case machine.WaitIdle, machine.WaitDeadline, machine.WaitRetry:
		f.scheduler.Wake(m.actor, "", 0)
	default:
		m.missedEvent = true
	}
}
