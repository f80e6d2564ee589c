package run

import (
	"context"
	"slices"
	"strings"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"

	"github.com/mcosim/mcosim/harness/internal/component"
	"github.com/mcosim/mcosim/harness/internal/component/model"
	"github.com/mcosim/mcosim/harness/internal/infra/controlplane"
	"github.com/mcosim/mcosim/harness/internal/infra/owner"
	"github.com/mcosim/mcosim/harness/internal/judge/expect"
	"github.com/mcosim/mcosim/harness/internal/scenario"
	"github.com/mcosim/mcosim/internal/manifest"
	"github.com/mcosim/mcosim/internal/must"
)

const foreignObjects = `
install:
  manifests:
    - {apiVersion: example.com/v2, kind: Policy, metadata: {name: mine, namespace: default}, spec: {size: 3}, status: {seen: true}}
    - {apiVersion: operator.openshift.io/v1, kind: Network, metadata: {name: cluster}}
    - {apiVersion: v1, kind: Namespace, metadata: {name: team}}
    - {apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: fast}, provisioner: example.com/disk}
steps:
  - apply: [{apiVersion: example.com/v2, kind: Policy, metadata: {name: later, namespace: default}, spec: {size: 4, draft: true}}]
  - apply: [{apiVersion: example.com/v2, kind: Policy, metadata: {name: later, namespace: default, finalizers: [example.com/keep]}, spec: {size: 5}}]
variants:
  only: {expect: [healthy, log: {matches: Passing on Policy/default/mine as it is}]}
`

// fileKeeper notes the files that bootstrap's controller gets.
type fileKeeper struct {
	model.Controller
	files *[]manifest.File
}

func (k fileKeeper) Bootstrap(ctx context.Context, host *component.BootstrapHost) error {
	*k.files = host.Files
	return k.Controller.Bootstrap(ctx, host)
}

func TestForeignKindReachesBothSides(t *testing.T) {
	o, err := owner.Claim()
	must.Do(t, err)
	defer o.Close()
	plane, err := controlplane.StartEnvtest(t.Context(), controlplane.Options{Owner: o})
	must.Do(t, err)
	defer plane.Close()

	var files []manifest.File
	env := InMemory()
	env.APIServer, env.ServeKind, env.Components.Controller = plane, controlplane.Serve, fileKeeper{files: &files}
	c, plan := caseOf(t, foreignObjects)
	cluster := New(plan, env)
	rec, err := cluster.Play(t.Context())
	must.Do(t, err)
	if failures := expect.Judge(c, rec); failures != nil {
		t.Errorf("%+v", failures)
	}
	if !slices.ContainsFunc(files, func(file manifest.File) bool { return strings.Contains(string(file.Data), `"spec":{"size":3}`) }) {
		t.Error("the bootstrap host lacks the Policy")
	}
	policies := dynamic.NewForConfigOrDie(plane.Config()).
		Resource(schema.GroupVersionResource{Group: "example.com", Version: "v2", Resource: "policies"}).Namespace("default")
	stored, err := policies.Get(t.Context(), "mine", metav1.GetOptions{})
	must.Do(t, err)
	size, _, _ := unstructured.NestedInt64(stored.Object, "spec", "size")
	if seen, _, _ := unstructured.NestedBool(stored.Object, "status", "seen"); size != 3 || !seen {
		t.Errorf("the cluster has %v", stored)
	}
	stored, err = policies.Get(t.Context(), "later", metav1.GetOptions{})
	must.Do(t, err)
	if spec, _, _ := unstructured.NestedMap(stored.Object, "spec"); len(spec) != 1 || spec["size"] != int64(5) {
		t.Errorf("the second step did not replace the first one's Policy: %v", stored)
	}
	must.Do(t, cluster.Close())
	for _, name := range []string{"mine", "later"} {
		if _, err := policies.Get(t.Context(), name, metav1.GetOptions{}); !apierrors.IsNotFound(err) {
			t.Errorf("Policy %s outlives its case: %v", name, err)
		}
	}
}

func TestSlipIsNoForeignKind(t *testing.T) {
	for setup, want := range map[string]string{
		`install: {manifests: [{apiVersion: machineconfiguration.openshift.io/v1, kind: MachineConfg, metadata: {name: a}}]}`: `did you mean "MachineConfig"`,
		`install: {manifests: [{apiVersion: v1, kind: MachineConfig, metadata: {name: a}}]}`:                                  "has apiVersion machineconfiguration",
		`install: {manifests: [{kind: Policy, metadata: {name: a}}]}`:                                                         "needs an apiVersion",
		`install: {manifests: [{apiVersion: example.com/v1, kind: Policy}]}`:                                                  "no metadata.name",
		`steps: [delete: Policy/a]`:       "add requires: mco",
		`steps: [delete: MachineConfg/a]`: `did you mean "MachineConfig"`,
	} {
		_, err := scenario.Parse("test.yaml", []byte("apiVersion: mcosim/v1\nkind: Scenario\nname: test\nrelease: '4.12'\nvariants: {only: {expect: [healthy]}}\n"+setup))
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", setup, err, want)
		}
	}
}
