package controllerconfig_test

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/internal/release"
	"github.com/mcosim/mcosim/sim/installer"
	"github.com/mcosim/mcosim/sim/internal/controllerconfig"
	"github.com/mcosim/mcosim/sim/internal/installtest"
	"github.com/mcosim/mcosim/sim/render"
)

type install = installtest.Install

func inCluster(t *testing.T, p *release.Profile, objects mco.Objects, bringUp bool) *mcfgv1.ControllerConfig {
	t.Helper()
	cc, err := controllerconfig.FromCluster(t.Context(), installtest.Cluster(objects...), p, bringUp)
	if err != nil {
		t.Fatal(err)
	}
	return cc
}

// skew returns the fields of the spec on which the two sides disagree.
func skew(t *testing.T, p *release.Profile, assets installer.Assets, bringUp bool) string {
	t.Helper()
	out, err := installtest.Bootstrap(p, render.Extras{}, assets.Bootstrap)
	if err != nil {
		t.Fatal(err)
	}
	var sides [2]map[string]json.RawMessage
	for i, cc := range []*mcfgv1.ControllerConfig{out.ControllerConfig, inCluster(t, p, assets.Cluster, bringUp)} {
		data, _ := json.Marshal(cc.Spec)
		if err := json.Unmarshal(data, &sides[i]); err != nil {
			t.Fatal(err)
		}
	}
	if sides[0]["pullSecret"] != nil || sides[1]["pullSecret"] == nil || string(sides[0]["releaseImage"]) == `""` || string(sides[1]["releaseImage"]) != `""` {
		t.Errorf("want the pull secret in the cluster alone, and the release image at bootstrap alone: %s", sides)
	}
	delete(sides[0], "releaseImage")
	agree := func(field string) bool { return string(sides[0][field]) == string(sides[1][field]) }
	return strings.Join(slices.DeleteFunc(slices.Sorted(maps.Keys(sides[0])), agree), " ")
}

func TestTheSidesAgreeOnEveryReleaseAndPlatform(t *testing.T) {
	for _, name := range release.Names() {
		for _, platform := range mco.Platforms() {
			p, assets := install{Release: name, Platform: platform, Config: "{proxy: {httpProxy: p}, additionalTrustBundle: '-----BEGIN CERTIFICATE-----'}"}.Generate(t)
			if got := skew(t, p, assets, true); got != "" {
				t.Errorf("%s on %s: the sides differ in %s", name, platform, got)
			}
		}
	}
}

func TestAChangedKubeCAReachesTheClusterOnlyFromBootstrap(t *testing.T) {
	for _, test := range []struct{ release, writer, want string }{
		{"4.1", "apiServerOperator", "kubeAPIServerServingCAData rootCAData"},
		{"4.7", "apiServerOperator", "kubeAPIServerServingCAData"},
		{"4.1", "bootstrap", ""},
	} {
		p, assets := install{Release: test.release, Values: "inputs: {kubeCA: {writer: " + test.writer + "}}"}.Generate(t)
		if got := skew(t, p, assets, true); got != "" {
			t.Errorf("%+v: unchanged, the sides differ in %s", test, got)
		}
		for _, m := range assets.Bootstrap {
			if m.File == mco.KubeCAFile {
				m.Object.(*corev1.ConfigMap).Data[mco.BundleKey] = "another"
			}
		}
		assets.Handover(p)
		if got := skew(t, p, assets, true); got != test.want {
			t.Errorf("%+v: the sides differ in %q", test, got)
		}
	}
}

func TestSwitchToTheLiveBundle(t *testing.T) {
	for _, test := range []struct {
		when                      string
		marker, bringUp, switched bool
	}{
		{"never", true, false, false},
		{"atOnce", false, false, false},
		{"atOnce", true, true, true},
		{"afterBringUp", true, true, false},
		{"afterBringUp", true, false, true},
	} {
		p, assets := install{Release: "4.13", Values: "inputs: {kubeCA: {switch: " + test.when + "}}"}.Generate(t)
		if test.marker {
			assets.Cluster = append(assets.Cluster, mco.BootstrapDone.With(nil))
		}
		if got := skew(t, p, assets, test.bringUp); (got == "kubeAPIServerServingCAData") != test.switched {
			t.Errorf("%+v: the sides differ in %q", test, got)
		}
	}
}

func TestEachSideHasItsOwnImageTable(t *testing.T) {
	p, assets := install{Release: "4.20"}.Generate(t)
	delete(mco.FindIn[*corev1.ConfigMap](assets.Cluster, mco.Namespace, mco.Images.Key().Name).Data, "corednsImage")
	if got := skew(t, p, assets, true); got != "images" {
		t.Errorf("the sides differ in %q", got)
	}
}

func TestOnlyTheClusterFollowsTrustedCA(t *testing.T) {
	p, assets := install{Release: "4.12", Manifests: `
{apiVersion: config.openshift.io/v1, kind: Proxy, metadata: {name: cluster}, spec: {trustedCA: {name: mine}}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {namespace: openshift-config, name: mine}, data: {ca-bundle.crt: '-----BEGIN CERTIFICATE-----'}}`}.Generate(t)
	if got := skew(t, p, assets, true); got != "additionalTrustBundle" {
		t.Errorf("the sides differ in %q", got)
	}
}

func TestOnlyTheClusterRefusesABundleWithNoCertificate(t *testing.T) {
	p, assets := install{Release: "4.12", Config: "additionalTrustBundle: words"}.Generate(t)
	_, atBootstrap := installtest.Bootstrap(p, render.Extras{}, assets.Bootstrap)
	_, err := controllerconfig.FromCluster(t.Context(), installtest.Cluster(assets.Cluster...), p, true)
	if atBootstrap != nil || err == nil || !strings.Contains(err.Error(), "user-ca-bundle doesn't have a valid PEM bundle") {
		t.Errorf("got %v at bootstrap, and %v in the cluster", atBootstrap, err)
	}
}

func TestServiceNetworks(t *testing.T) {
	for _, test := range []struct{ release, networks, want string }{
		{"4.12", "172.30.0.0/16", "172.30.0.10 IPv4"},
		{"4.12", "'fd02::/112'", "fd02::a IPv6"},
		{"4.13", "10.217.4.0/23, 'fd02::/112'", "10.217.4.10 DualStack"},
		{"4.12", "'fd02::/112', 172.30.0.0/16", "fd02::a DualStack"},
		{"4.13", "'fd02::/112', 172.30.0.0/16", "fd02::a DualStackIPv6Primary"},
	} {
		p, assets := install{Release: test.release, Config: "networking: {serviceNetwork: [" + test.networks + "]}"}.Generate(t)
		if spec := inCluster(t, p, assets.Cluster, true).Spec; spec.ClusterDNSIP+" "+string(spec.IPFamilies) != test.want {
			t.Errorf("%+v: got %s %s", test, spec.ClusterDNSIP, spec.IPFamilies)
		}
	}
}

func TestAMissingInputIsNamedOrDoneWithout(t *testing.T) {
	p, assets := install{Release: "4.13", Platform: "azure"}.Generate(t)
	var needed []string
	for _, object := range assets.Cluster {
		ref := mco.RefOf(object)
		others := slices.DeleteFunc(slices.Clone(assets.Cluster), func(o client.Object) bool { return o == object })
		if _, err := controllerconfig.FromCluster(t.Context(), installtest.Cluster(others...), p, false); err != nil {
			needed = append(needed, ref.Name)
			if !strings.Contains(err.Error(), ref.Name) || !slices.Contains(controllerconfig.ClusterInputs(), ref.Kind) {
				t.Errorf("%s is not watched, or not named in: %v", ref, err)
			}
		}
		// An object with nothing in it may be refused, but must not crash anything.
		_, _ = controllerconfig.FromCluster(t.Context(), installtest.Cluster(append(others, ref.New())...), p, false)
	}
	if len(needed) != 8 {
		t.Errorf("needed: %v", needed)
	}
}
