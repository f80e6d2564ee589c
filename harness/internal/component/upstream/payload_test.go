package upstream

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	configv1 "github.com/openshift/api/config/v1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/internal/must"
)

const selfManaged = `include.release.openshift.io/self-managed-high-availability: "true"`

func checkout(t *testing.T, files map[string]string) string {
	dir, tree := t.TempDir(), fstest.MapFS{}
	for name, text := range files {
		tree[name] = &fstest.MapFile{Data: []byte(text)}
	}
	must.Do(t, os.CopyFS(dir, tree))
	return dir
}

func TestThePayloadComesFromTheBuild(t *testing.T) {
	p := must.Get(loadPayload(checkout(t, map[string]string{
		"install/image-references": `spec: {tags: [{name: pod, from: {name: "x:pod"}}, {name: pod-two, from: {name: "x:pod-two"}}]}`,
		"install/a.yaml": `{apiVersion: apps/v1, kind: Deployment, metadata: {name: a, annotations: {` + selfManaged + `}},
  spec: {template: {spec: {containers: [{name: a, args: [0.0.1-snapshot, "x:pod", "x:pod-two"]}]}}}}
---
{apiVersion: v1, kind: ServiceAccount, metadata: {name: of-another-profile}}
---
{apiVersion: v1, kind: ServiceAccount, metadata: {name: gone, annotations: {` + selfManaged + `, release.openshift.io/delete: "true"}}}
---
{apiVersion: monitoring.coreos.com/v1, kind: ServiceMonitor, metadata: {name: a, annotations: {` + selfManaged + `}}}`,
	})))
	objects := must.Get(p.objects("5.0.1", p.images(mco.Objects{mco.Images.With(map[string]string{"infraImageKey": "the-models"})})))
	if len(objects) != 1 {
		t.Fatalf("want the Deployment alone, got %v", objects)
	}
	got := objects[0].(*appsv1.Deployment).Spec.Template.Spec.Containers[0].Args
	if want := []string{"5.0.1", "the-models", "registry.example.com/ocp/pod-two:latest"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestEachFeatureSetHasItsOwnCRDs(t *testing.T) {
	const api, pools, nodes = "vendor/github.com/openshift/api/m/v1/zz_generated.crd-manifests/", "machineconfigpools", "machineconfignodes"
	crd := func(plural, sets, version string) string {
		return fmt.Sprintf(`{metadata: {name: %s.machineconfiguration.openshift.io, annotations: {%s, release.openshift.io/feature-set: %q}},
  spec: {versions: [{name: %s}]}}`, plural, selfManaged, sets, version)
	}
	all := must.Get(loadCRDs(checkout(t, map[string]string{
		api + "1_" + pools + "-Default.crd.yaml": crd(pools, "Default", "v1"),
		api + "1_" + pools + "-Preview.crd.yaml": crd(pools, "DevPreviewNoUpgrade,TechPreviewNoUpgrade", "v2"),
		api + "1_" + nodes + ".crd.yaml":         crd(nodes, "TechPreviewNoUpgrade", "v1"),
		"install/1_" + nodes + ".crd.yaml":       crd(nodes, "TechPreviewNoUpgrade", "v1alpha1"),
	})))
	for set, want := range map[configv1.FeatureSet]string{
		configv1.Default: "v1;;", "LatencySensitive": "v1;;", configv1.DevPreviewNoUpgrade: "v2;;", configv1.TechPreviewNoUpgrade: "v2;v1alpha1v1;",
	} {
		var got strings.Builder
		for _, plural := range []string{pools, nodes} {
			definition, known := all.in(set)[plural+".machineconfiguration.openshift.io"]
			if !known {
				t.Errorf("%q does not know that %s is the build's", set, plural)
			} else if definition != nil {
				for _, version := range definition.Spec.Versions {
					got.WriteString(version.Name)
				}
			}
			got.WriteString(";")
		}
		if got.String() != want {
			t.Errorf("%q has %s, want %s", set, &got, want)
		}
	}

	if _, err := loadCRDs(checkout(t, map[string]string{api + "1_" + pools + ".crd.yaml": "spec: ["})); err == nil || !strings.Contains(err.Error(), pools+".crd.yaml") {
		t.Errorf("a damaged CRD gives %v", err)
	}
}

func TestTheBootstrapPodGivesTheArguments(t *testing.T) {
	pod := &corev1.Pod{Spec: corev1.PodSpec{
		Volumes: []corev1.Volume{{Name: "in", VolumeSource: corev1.VolumeSource{HostPath: &corev1.HostPathVolumeSource{Path: "/host"}}}},
		Containers: []corev1.Container{
			{Name: "machine-config-controller", Args: []string{"--in=/in/a", "--out=/out"}, VolumeMounts: []corev1.VolumeMount{{Name: "in", MountPath: "/in"}}},
			{Name: "machine-config-server", Command: []string{"/opt/machine-config-server"}},
		},
	}}
	c := must.Get((&build{name: "controller"}).bootstrapContainer(pod, map[string]string{"/host": "manifests"}))
	if want := []string{"--in=manifests/a", "--out=/out"}; !slices.Equal(c.Args, want) {
		t.Errorf("got %q, want %q", c.Args, want)
	}
	if _, err := (&build{name: "server"}).containerOf(pod); err == nil || !strings.Contains(err.Error(), "/opt/") {
		t.Errorf("a command that the image lacks gives %v", err)
	}
}
