package installer_test

import (
	"crypto/x509"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	configv1 "github.com/openshift/api/config/v1"
	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/internal/release"
	"github.com/mcosim/mcosim/sim/installer"
	"github.com/mcosim/mcosim/sim/internal/installtest"
)

type install = installtest.Install

// placed returns "file Kind/name" for each manifest.
func placed(manifests []installer.Manifest) []string {
	var lines []string
	for _, m := range manifests {
		lines = append(lines, m.File+" "+mco.RefOf(m.Object).String())
	}
	return lines
}

func bootstrapSide(assets installer.Assets) mco.Objects {
	var objects mco.Objects
	for _, m := range assets.Bootstrap {
		objects = append(objects, m.Object)
	}
	return objects
}

func notIn(objects, others mco.Objects) string {
	var names []string
	for _, object := range objects {
		if ref := mco.RefOf(object); others.Get(ref) == nil && ref.Kind.Custom() {
			names = append(names, ref.String())
		}
	}
	return strings.Join(names, " ")
}

func TestEmptyObjectsAreInTheClusterOnly(t *testing.T) {
	for name, want := range map[string]string{
		"4.6":  "APIServer/cluster FeatureGate/cluster Image/cluster",
		"4.12": "APIServer/cluster FeatureGate/cluster Image/cluster Node.config/cluster",
		"4.20": "APIServer/cluster Image/cluster Node.config/cluster",
	} {
		_, assets := install{Release: name}.Generate(t)
		if got := notIn(assets.Cluster, bootstrapSide(assets)); got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}

func TestFieldsBecomeManifestsFromTheirRelease(t *testing.T) {
	const mirrors = "[{source: a.example.com, mirrors: [b.example.com]}]"
	for _, test := range []struct{ config, before, from, want string }{
		{"additionalTrustBundle: PEM", "4.1", "4.2", "manifests/user-ca-bundle-config.yaml ConfigMap/openshift-config/user-ca-bundle"},
		{"imageContentSources: " + mirrors, "4.1", "4.2", "manifests/image-content-source-policy-0.yaml ImageContentSourcePolicy/image-policy-0"},
		{"fips: true", "4.2", "4.3", "openshift/99_openshift-machineconfig_99-worker-fips.yaml MachineConfig/99-worker-fips"},
		{"featureSet: TechPreviewNoUpgrade", "4.11", "4.12", "openshift/99_feature-gate.yaml FeatureGate/cluster"},
		{"imageDigestSources: " + mirrors, "4.13", "4.14", "manifests/image-digest-mirror-set.yaml ImageDigestMirrorSet/image-digest-mirror"},
	} {
		if _, assets := (install{Release: test.from, Config: test.config}).Generate(t); !slices.Contains(placed(assets.Bootstrap), test.want) || assets.Log != nil {
			t.Errorf("%s with %s: want %s and no warning, got %q, %q", test.from, test.config, test.want, placed(assets.Bootstrap), assets.Log)
		}
		if _, assets := (install{Release: test.before, Config: test.config}).Generate(t); slices.Contains(placed(assets.Bootstrap), test.want) || len(assets.Log) != 1 {
			t.Errorf("%s with %s: want only a warning, got %q, %q", test.before, test.config, placed(assets.Bootstrap), assets.Log)
		}
	}
}

func TestGatesHaveAStatusOnBothSides(t *testing.T) {
	p, assets := install{Release: "4.16", Config: "{featureSet: CustomNoUpgrade, featureGates: [Mine=true]}"}.Generate(t)
	for _, side := range []mco.Objects{bootstrapSide(assets), assets.Cluster} {
		observed := mco.Find[*configv1.FeatureGate](side, mco.Singleton).Status.FeatureGates
		if len(observed) != 1 || observed[0].Version != p.Payload.Version || !slices.Contains(observed[0].Enabled, configv1.FeatureGateAttributes{Name: "Mine"}) {
			t.Errorf("got %+v", observed)
		}
	}
}

func TestSidesAreRepeatableAndShareNothing(t *testing.T) {
	sample := install{Release: "4.20", Platform: "openstack"}
	_, first := sample.Generate(t)
	_, second := sample.Generate(t)
	if diff := cmp.Diff(first, second); diff != "" {
		t.Fatalf("two runs differ:\n%s", diff)
	}
	for _, object := range bootstrapSide(first) {
		object.SetName("changed")
		if configMap, ok := object.(*corev1.ConfigMap); ok {
			clear(configMap.Data)
		}
	}
	if diff := cmp.Diff(second.Cluster, first.Cluster); diff != "" {
		t.Errorf("a change at bootstrap reached the cluster:\n%s", diff)
	}
}

func TestClusterHasUsableCertificatesAndNoStrayPullSecret(t *testing.T) {
	_, assets := install{Release: "4.12", Config: "pullSecret: marked"}.Generate(t)
	configMap := func(name mco.ConfigMap) *corev1.ConfigMap {
		return mco.FindIn[*corev1.ConfigMap](assets.Cluster, name.Key().Namespace, name.Key().Name)
	}
	if !x509.NewCertPool().AppendCertsFromPEM(mco.ConfigMapValue(configMap(mco.BootstrapKubeCA), mco.BundleKey)) {
		t.Error("the kube CA bundle does not parse")
	}
	if stored, _ := installer.StoredConfig(configMap(mco.ClusterConfig)); len(stored) == 0 || strings.Contains(string(stored), "marked") {
		t.Errorf("the stored install-config is %s", stored)
	}
}

func TestUserManifests(t *testing.T) {
	const config = "apiVersion: machineconfiguration.openshift.io/v1\nkind: MachineConfig\n"
	user := slices.Concat(
		installtest.Manifests(t, "manifests/mine.yaml", "{apiVersion: config.openshift.io/v1, kind: Proxy, metadata: {name: cluster}}"),
		installtest.Manifests(t, "manifests/ssh.yaml", config+"metadata: {name: 99-master-ssh}"),
		installtest.Manifests(t, "manifests/same.yaml", config+"metadata: {name: overwritten}"),
		installtest.Manifests(t, "openshift/same.yaml", config+"metadata: {name: twice}\nspec: {kernelType: second}"),
		installtest.Manifests(t, "openshift/a.yaml", config+"metadata: {name: twice}\nspec: {kernelType: first}"),
	)
	p, _ := release.Load("4.6")
	c, _ := parse(string(installer.SampleConfig("aws")))
	assets, err := installer.Generate(p, c, user)
	if err != nil {
		t.Fatal(err)
	}
	got := slices.DeleteFunc(placed(assets.Bootstrap), func(line string) bool {
		return !strings.Contains(line, " MachineConfig/") && !strings.Contains(line, " Proxy/")
	})
	if diff := cmp.Diff([]string{
		"openshift/99_openshift-machineconfig_99-worker-ssh.yaml MachineConfig/99-worker-ssh",
		"openshift/a.yaml MachineConfig/twice",
		"manifests/cluster-proxy-01-config.yaml Proxy/cluster",
		"openshift/same.yaml MachineConfig/twice",
		"manifests/ssh.yaml MachineConfig/99-master-ssh",
	}, got); diff != "" {
		t.Errorf("bootstrap (-want +got):\n%s", diff)
	}
	if got := mco.Find[*mcfgv1.MachineConfig](assets.Cluster, "twice").Spec.KernelType; got != "first" {
		t.Errorf("the cluster has the %s of two configs with one name", got)
	}
	if user[0].File != "manifests/mine.yaml" {
		t.Error("the caller's manifests were changed")
	}
}

func TestPayloadOfAnUpgrade(t *testing.T) {
	_, assets := install{Release: "4.10"}.Generate(t)
	mco.Find[*configv1.FeatureGate](assets.Cluster, mco.Singleton).Spec.FeatureSet = configv1.TechPreviewNoUpgrade
	next, _ := release.Load("4.14")
	objects, err := installer.Payload(next, assets.Cluster)
	if err != nil {
		t.Fatal(err)
	}
	if got := notIn(objects, assets.Cluster); got != "Node.config/cluster" {
		t.Errorf("new objects: %q", got)
	}
	for _, object := range objects {
		if cmp.Equal(object, assets.Cluster.Get(mco.RefOf(object))) {
			t.Errorf("%s is as it was", mco.RefOf(object))
		}
	}
	if gate := mco.Find[*configv1.FeatureGate](objects, mco.Singleton); gate.Spec.FeatureSet != configv1.TechPreviewNoUpgrade || len(gate.Status.FeatureGates) != 1 {
		t.Errorf("the FeatureGate is %+v", gate)
	}
}
