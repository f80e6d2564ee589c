package run

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/mcosim/mcosim/harness/internal/component"
	"github.com/mcosim/mcosim/harness/internal/infra/controlplane"
	"github.com/mcosim/mcosim/harness/internal/infra/owner"
	"github.com/mcosim/mcosim/harness/internal/judge/expect"
	"github.com/mcosim/mcosim/harness/internal/record"
	"github.com/mcosim/mcosim/harness/internal/scenario"
	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/internal/must"
)

// announcer is an operator that, under its own account, creates an Event for each change of a ConfigMap in the default namespace.
type announcer struct {
	standIn
	api kubernetes.Interface
}

func (a announcer) Deploy(ctx context.Context, cluster *component.Cluster) error {
	watch := func(_ context.Context, _, after client.Object) []reconcile.Request {
		if _, isConfigMap := after.(*corev1.ConfigMap); isConfigMap && after.GetNamespace() == metav1.NamespaceDefault {
			return []reconcile.Request{requestFor(after.GetName())}
		}
		return nil
	}
	announce := reconcile.Func(func(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
		return reconcile.Result{}, retry.RetryOnConflict(retry.DefaultRetry, func() error {
			event := &corev1.Event{ObjectMeta: metav1.ObjectMeta{Name: request.Name}, Reason: "Seen", Message: request.Name}
			_, err := a.api.CoreV1().Events(metav1.NamespaceDefault).Create(ctx, event, metav1.CreateOptions{})
			return err
		})
	})
	_, err := a.api.CoreV1().ConfigMaps(mco.Namespace).Create(ctx, &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: "own"}}, metav1.CreateOptions{})
	return errors.Join(err, a.standIn.Deploy(ctx, cluster), cluster.Schedule(func() ([]mco.Controller, error) {
		return []mco.Controller{{Name: "announcer", Watch: watch, Reconciler: announce}}, nil
	}))
}

const announcements = `
requires: mco
install: {config: {compute: [{name: worker, replicas: 0}]}}
steps:
  - apply: [{apiVersion: v1, kind: ConfigMap, metadata: {name: first, namespace: default}}]
  - {name: later, refuse: {from: operator, resource: events, times: 2}}
  - apply: [{apiVersion: v1, kind: ConfigMap, metadata: {name: second, namespace: default}}]
  - apply: [{apiVersion: example.com/v1, kind: Widget, metadata: {name: a}}, {apiVersion: example.com/v1, kind: Widget, metadata: {name: b}}]
  - patch: {object: Widget/a, merge: {spec: {size: 2}, status: {seen: true}}}
  - delete: Widget/b
  - patch: {object: ConfigMap/openshift-machine-config-operator/own, merge: {data: {a: b}}}
`

func TestAScenarioSeesRequestsAndObjectsOfAnyKind(t *testing.T) {
	o := must.Get(owner.Claim())
	defer o.Close()
	plane := must.Get(controlplane.StartEnvtest(t.Context(), controlplane.Options{Owner: o, Workloads: true}))
	defer plane.Close()
	account := plane.Config()
	account.Impersonate = rest.ImpersonationConfig{
		UserName: "system:serviceaccount:" + mco.Namespace + ":machine-config-operator", Groups: []string{"system:masters"},
	}
	env := InMemory()
	env.APIServer, env.ServeKind, env.Shared = plane, controlplane.Serve, true
	env.Components.Operator = announcer{standIn{env.Components.Operator, "operator"}, kubernetes.NewForConfigOrDie(account)}
	play := func(steps, check string) (scenario.Case, *record.Record) {
		c, plan := caseOf(t, steps+"variants: {only: {expect: ["+check+"]}}")
		must.Do(t, plane.Reset(t.Context()))
		return c, must.Get(Run(t.Context(), plan, env))
	}

	_, rec := play(announcements, "healthy")
	for check, want := range map[string]string{
		"requests: {from: operator, resource: events, count: 4}":                         "",
		"{since: later, requests: {from: operator, resource: events, count: 3}}":         "",
		"{since: later, requests: {from: operator, resource: events, atMost: 2}}":        "3 such requests",
		"requests: {from: operator, resource: events, verb: update}":                     "0 such requests",
		"requests: {from: operator, resource: evnets, count: 0}":                         "cannot be made",
		"requests: {from: controller, resource: events, count: 0}":                       "cannot be made",
		"object: {name: Event/*/*, field: .reason, equals: Seen, count: 2}":              "",
		"{since: later, object: {name: Event/*/*, field: .message, equals: first}}":      `.message = "second"`,
		"object: {name: Event/*/*, field: .raeson, equals: Seen, count: 0}":              "cannot be made",
		"object: {name: Widget/a, field: '{.spec.size} {.status.seen}', equals: 2 true}": "",
		"object: {name: ConfigMap/*/own, field: .data.a, equals: b}":                     "",
		"object: {name: Widget/b, absent: true}":                                         "",
		"never: {object: {name: Widget/b}}":                                              "Widget/b exists",
	} {
		c, _ := caseOf(t, announcements+"variants: {only: {expect: ["+check+"]}}")
		if failures := expect.Judge(c, rec); (failures == nil) != (want == "") || !strings.Contains(fmt.Sprint(failures), want) {
			t.Errorf("%s: want %q, got %+v", check, want, failures)
		}
	}
	if logged(rec, "operator", "Event/default/second Seen") != 1 {
		t.Error("the timeline does not credit the operator with its write")
	}

	c, rec := play("\nrequires: mco\nsteps: [refuse: {from: operator, resource: events}]\n",
		"object: {name: Evnet/a/b, absent: true}, object: {name: Event/a, absent: true}")
	got := fmt.Sprint(expect.Judge(c, rec))
	for _, want := range []string{"operator wrote no events", `did you mean "Event"`, "write Event/NAMESPACE/NAME"} {
		if !strings.Contains(got, want) {
			t.Errorf("the failures lack %q: %s", want, got)
		}
	}
}
