package upstream

import (
	"context"
	"fmt"
	"io"
	"strings"
	"time"

	configv1 "github.com/openshift/api/config/v1"
	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/dump"

	"github.com/mcosim/mcosim/harness/internal/component"
	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/internal/synclog"
)

// Quiesce returns at once if nothing that the controller reacts to has changed since it last proved to be finished.
func (c *controllerProcess) Quiesce(ctx context.Context, cache component.Watch) (news bool, err error) {
	defer c.flushLog()
	for {
		objects := cache.Objects()
		if err := c.keepRunning(ctx, objects); err != nil || c.process == nil {
			return false, err
		}
		c.observe(objects, cache.ForeignWrites(), time.Now())
		pending, until := c.outstanding(objects, cache.UntilIdle())
		if len(pending) > 0 {
			until = c.anything.at.Add(c.from.patience())
		}
		switch waited := !time.Now().Before(until); {
		case waited && len(pending) > 0:
			return false, c.stalled(len(backlogOf(objects).pending) > 0, pending...)
		case waited:
			c.inputs.answered, c.anything.answered = true, true
			return false, nil
		}
		if news, err := c.await(ctx, cache, until); news || err != nil {
			return news, err
		}
	}
}

// outstanding returns the work that the controller is known to have pending, and the
// time until which it may start more.
func (c *controllerProcess) outstanding(objects mco.Objects, untilIdle bool) (pending []string, until time.Time) {
	c.log.Lock()
	defer c.log.Unlock()
	if untilIdle {
		// Any change may have queued a pool, and only time shows that the queue is empty.
		until = c.anything.at.Add(synclog.QueueDelay)
		if c.log.tracker.Running() {
			return append(c.log.tracker.Pending(), backlogOf(objects).pending...), until
		}
	}
	if c.anything.answered {
		return nil, until
	}
	backlog := backlogOf(objects)
	// An input may change no output, or only a config's content. Neither shows
	// in the API, so there the log and a quiet period have to tell.
	unproven := c.inputs
	if backlog.likely {
		unproven = c.anything
	}
	if unproven.answered {
		return backlog.pending, until
	}
	c.log.tracker.Changed(c.inputs.at)
	return append(c.log.tracker.Pending(), backlog.pending...), synclog.Later(until, synclog.Later(unproven.at.Add(synclog.QueueDelay), c.log.tracker.QuietAt()))
}

// change is the latest change to some of the objects.
type change struct {
	state string
	at    time.Time
	// answered says that the controller has since been found finished.
	answered bool
}

func (c *change) note(state string, now time.Time) {
	if state != c.state {
		*c = change{state: state, at: now}
	}
}

// observe notes changes to what producers and renders read, and to anything
// that the controller watches.
func (c *controllerProcess) observe(objects mco.Objects, foreignWrites int, now time.Time) {
	var inputs, anything strings.Builder
	fmt.Fprintln(io.MultiWriter(&inputs, &anything), foreignWrites)
	for _, object := range objects {
		revision := string(object.GetUID()) + object.GetResourceVersion()
		input := revision
		switch object := object.(type) {
		case *configv1.ClusterOperator, *appsv1.DaemonSet:
			continue
		case *corev1.Node, *corev1.Pod, *policyv1.PodDisruptionBudget:
			input = ""
		case *mcfgv1.MachineConfigPool:
			spec := object.Spec
			spec.Configuration = mcfgv1.MachineConfigPoolStatusConfiguration{} // the controller's output
			input = fmt.Sprint(object.UID, object.Labels, dump.ForHash(spec))
		case *mcfgv1.KubeletConfig, *mcfgv1.ContainerRuntimeConfig:
			// Each retry of a refused config writes its status.
			input = fmt.Sprint(object.GetUID(), object.GetGeneration(), object.GetLabels(), object.GetAnnotations())
		case *mcfgv1.MachineConfig:
			if owner := metav1.GetControllerOf(object); owner != nil && owner.Kind == "MachineConfigPool" {
				input = ""
			}
		}
		inputs.WriteString(input)
		anything.WriteString(revision)
	}
	c.inputs.note(inputs.String(), now)
	c.anything.note(anything.String(), now)
}
