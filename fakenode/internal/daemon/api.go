package daemon

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/mcosim/mcosim/internal/machine"
	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/internal/release"
)

// called passes on the error of an API call, and ends the process if no server answered at all.
func (d *Daemon) called(err error) error {
	if machine.Unreachable(err) {
		d.exit = err
	}
	return err
}

// get reads an object, which the daemon then never changes.
func (d *Daemon) get(ctx context.Context, name string, into client.Object) error {
	return d.called(d.api.Get(ctx, client.ObjectKey{Name: name}, into, client.UnsafeDisableDeepCopy))
}

func (d *Daemon) refreshNode(ctx context.Context) error {
	node := &corev1.Node{}
	if err := d.get(ctx, d.host.Name(), node); err != nil {
		return err
	}
	d.node = node
	return nil
}

// annotate sets, in one write, those annotations that differ from what the daemon last saw.
func (d *Daemon) annotate(ctx context.Context, annotations map[string]string) error {
	maps.DeleteFunc(annotations, func(key, value string) bool { return d.node.Annotations[key] == value })
	if len(annotations) == 0 {
		return nil
	}
	patch, err := json.Marshal(map[string]map[string]map[string]string{"metadata": {"annotations": annotations}})
	if err != nil {
		return err
	}
	before, node := d.state(), &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: d.host.Name()}}
	if err := d.called(d.api.Patch(ctx, node, client.RawPatch(types.MergePatchType, patch))); err != nil {
		return err
	}
	d.node, d.lastWrite = node, node.ResourceVersion
	if d.release.Node.Messages.Transitions && d.state() != before {
		d.host.Logf("Transitioned from state: %s -> %s", before, d.state())
	}
	return nil
}

func (d *Daemon) state() string {
	if state := d.node.Annotations[mco.State]; state != "" {
		return state
	}
	return mco.StateDone
}

func (d *Daemon) setDone(ctx context.Context, config string) error {
	return d.annotate(ctx, map[string]string{mco.State: mco.StateDone, mco.CurrentConfig: config, mco.Reason: ""})
}

// annotatedConfig fetches the rendered config that one of the Node's annotations names.
func (d *Daemon) annotatedConfig(ctx context.Context, key string) (*mcfgv1.MachineConfig, error) {
	name := d.node.Annotations[key]
	if name == "" {
		return nil, fmt.Errorf("%s annotation not found on node '%s'", key, d.host.Name())
	}
	return d.fetchConfig(ctx, name)
}

// missingConfigError is worded as a lister words it, which is not as the API server does.
type missingConfigError struct {
	name string
	// withHeading adds a first line that names the config.
	withHeading bool
}

func (e missingConfigError) Error() string {
	text := fmt.Sprintf("machineconfig.%s %q not found", mcfgv1.GroupName, e.name)
	if e.withHeading {
		return "missing MachineConfig " + e.name + "\n" + text
	}
	return text
}

func (d *Daemon) fetchConfig(ctx context.Context, name string) (*mcfgv1.MachineConfig, error) {
	config := &mcfgv1.MachineConfig{}
	err := d.get(ctx, name, config)
	if apierrors.IsNotFound(err) {
		return nil, missingConfigError{name: name, withHeading: d.release.Node.Messages.MissingConfig != release.MissingConfigNotFound}
	}
	return config, err
}
