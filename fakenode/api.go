package fakenode

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/sim/release"
)

// called passes on the error of an API call, and notes if no server answered at all.
func (m *machine) called(err error) error {
	if _, lost := errors.AsType[net.Error](err); lost || errors.Is(err, context.Canceled) {
		m.apiLost = err
	}
	return err
}

// get reads an object, which the machine then never changes.
func (m *machine) get(ctx context.Context, namespace, name string, into client.Object) error {
	return m.called(m.api.Get(ctx, client.ObjectKey{Namespace: namespace, Name: name}, into, client.UnsafeDisableDeepCopy))
}

func (m *machine) nodeRef() *corev1.Node {
	return &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: m.spec.Name}}
}

func (m *machine) refreshNode(ctx context.Context) error {
	node := &corev1.Node{}
	if err := m.get(ctx, "", m.spec.Name, node); err != nil {
		return err
	}
	m.node = node
	return nil
}

// wrote takes in the outcome of a write to the Node.
func (m *machine) wrote(node *corev1.Node, err error) error {
	if err == nil {
		m.node, m.report.LastWrite = node, node.ResourceVersion
	}
	return m.called(err)
}

// annotate sets, in one write, those annotations that differ from what the machine last saw.
func (m *machine) annotate(ctx context.Context, annotations map[string]string) error {
	maps.DeleteFunc(annotations, func(key, value string) bool { return m.node.Annotations[key] == value })
	if len(annotations) == 0 {
		return nil
	}
	patch, err := json.Marshal(map[string]map[string]map[string]string{"metadata": {"annotations": annotations}})
	if err != nil {
		return err
	}
	before, node := m.state(), m.nodeRef()
	if err := m.wrote(node, m.api.Patch(ctx, node, client.RawPatch(types.MergePatchType, patch))); err != nil {
		return err
	}
	if m.release.Node.Messages.Transitions && m.state() != before {
		m.logf("Transitioned from state: %s -> %s", before, m.state())
	}
	return nil
}

func (m *machine) state() string {
	if state := m.node.Annotations[mco.State]; state != "" {
		return state
	}
	return mco.StateDone
}

func (m *machine) setDone(ctx context.Context, config string) error {
	return m.annotate(ctx, map[string]string{mco.State: mco.StateDone, mco.CurrentConfig: config, mco.Reason: ""})
}

// annotatedConfig fetches the rendered config that one of the Node's annotations names.
func (m *machine) annotatedConfig(ctx context.Context, key string) (*mcfgv1.MachineConfig, error) {
	name := m.node.Annotations[key]
	if name == "" {
		return nil, fmt.Errorf("%s annotation not found on node '%s'", key, m.spec.Name)
	}
	return m.fetchConfig(ctx, name)
}

// missingConfigError is worded as a lister words it, which is not as the API server does.
type missingConfigError struct {
	name  string
	named bool
}

func (e missingConfigError) Error() string {
	text := fmt.Sprintf("machineconfig.%s %q not found", mcfgv1.GroupName, e.name)
	if e.named {
		return "missing MachineConfig " + e.name + "\n" + text
	}
	return text
}

func (m *machine) fetchConfig(ctx context.Context, name string) (*mcfgv1.MachineConfig, error) {
	config := &mcfgv1.MachineConfig{}
	err := m.get(ctx, "", name, config)
	if apierrors.IsNotFound(err) {
		return nil, missingConfigError{name: name, named: m.release.Node.Messages.MissingConfig != release.MissingConfigNotFound}
	}
	return config, err
}
