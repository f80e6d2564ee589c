package bootstrap_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/sim/bootstrap"
	"github.com/mcosim/mcosim/sim/installer"
	"github.com/mcosim/mcosim/sim/internal/installtest"
	"github.com/mcosim/mcosim/sim/render"
)

type install = installtest.Install

const (
	mcfg        = "apiVersion: machineconfiguration.openshift.io/v1\n"
	featureGate = "{apiVersion: config.openshift.io/v1, kind: FeatureGate, metadata: {name: cluster}, spec: {featureSet: LatencySensitive}}"
)

func machineConfig(name, spec string) string {
	return mcfg + "kind: MachineConfig\nmetadata: {name: " + name + ", labels: {" + mco.RoleLabel + ": master}}\nspec: " + spec + "\n---\n"
}

func rendered(t *testing.T, in install, extras render.Extras) bootstrap.Output {
	t.Helper()
	p, assets := in.Generate(t)
	out, err := installtest.Bootstrap(p, extras, assets.Bootstrap)
	if err != nil {
		t.Fatal(err)
	}
	return out
}

func masterSources(out bootstrap.Output) []string {
	var names []string
	for _, source := range out.Pools[0].Spec.Configuration.Source {
		names = append(names, source.Name)
	}
	return names
}

func TestPoolsNameTheirConfigs(t *testing.T) {
	out := rendered(t, install{Release: "4.6"}, render.Extras{})
	for i, name := range []string{mco.Master, mco.Worker} {
		pool, config := out.Pools[i], out.Rendered[i].Name
		if pool.Spec.Configuration.Name != config || pool.Status.Configuration.Name != config || !strings.HasPrefix(config, "rendered-"+name+"-") {
			t.Errorf("pool %s does not name %s: %+v", name, config, pool)
		}
	}
	want := []string{"00-master", "01-master-container-runtime", "01-master-kubelet", "99-master-generated-registries", "99-master-ssh"}
	if diff := cmp.Diff(want, masterSources(out)); diff != "" {
		t.Errorf("sources (-want +got):\n%s", diff)
	}
}

func TestOnlyBootstrapsOwnProducersRun(t *testing.T) {
	for name, read := range map[string]bool{"4.8": false, "4.9": true} {
		out := rendered(t, install{Release: name, Manifests: featureGate}, render.Extras{})
		skipped := slices.Contains(out.Log, `skipping "manifests/user.yaml" manifest because of unhandled FeatureGate`)
		if slices.Contains(masterSources(out), "98-master-generated-kubelet") != read || skipped == read {
			t.Errorf("%s: sources %q, log %q", name, masterSources(out), out.Log)
		}
	}
}

func TestAProductIsInputToLaterProducers(t *testing.T) {
	for side, read := range map[render.Side]bool{render.Bootstrap: true, render.Cluster: false} {
		gates := render.CustomProducer{Name: "gates", Sides: []render.Side{side}, Template: featureGate}
		out := rendered(t, install{Release: "4.9"}, render.Extras{Producers: []render.CustomProducer{gates}})
		if slices.Contains(masterSources(out), "98-master-generated-kubelet") != read {
			t.Errorf("run on side %s: sources %q", side, masterSources(out))
		}
	}
}

func TestThePullSecretArrivesByteForByte(t *testing.T) {
	for values, same := range map[string]bool{"": true, "render: {templates: {compactsPullSecret: false}}": false} {
		compact := rendered(t, install{Release: "4.1", Values: values, Config: `pullSecret: '{"auths":{}}'`}, render.Extras{})
		spaced := rendered(t, install{Release: "4.1", Values: values, Config: `pullSecret: '{ "auths": {} }'`}, render.Extras{})
		if (compact.Rendered[0].Name == spaced.Rendered[0].Name) != same {
			t.Errorf("%q: got %s and %s", values, compact.Rendered[0].Name, spaced.Rendered[0].Name)
		}
	}
}

func TestDocumentsOfOneFile(t *testing.T) {
	file := machineConfig("50-a", "{kernelArguments: [a]}") + machineConfig("50-b", "{kernelArguments: [b]}")
	for values, want := range map[string][]string{"": {"a", "b"}, "inputs: {firstDocumentOnly: true}": {"a"}} {
		out := rendered(t, install{Release: "4.6", Values: values, Manifests: file}, render.Extras{})
		if diff := cmp.Diff(want, out.Rendered[0].Spec.KernelArguments); diff != "" {
			t.Errorf("%q (-want +got):\n%s", values, diff)
		}
	}
}

func TestAUsersPoolAddsItsLabels(t *testing.T) {
	out := rendered(t, install{Release: "4.12", Manifests: mcfg + `kind: MachineConfigPool
metadata: {name: master, labels: {mine: ""}}
spec: {machineConfigSelector: {matchLabels: {` + mco.RoleLabel + `: master}}}
---
` + mcfg + `kind: KubeletConfig
metadata: {name: pods}
spec: {machineConfigPoolSelector: {matchLabels: {mine: ""}}, kubeletConfig: {maxPods: 500}}`}, render.Extras{})
	sources := masterSources(out)
	if len(out.Pools) != 2 || !slices.Contains(sources, "99-master-generated-kubelet") || !slices.Contains(sources, "99-master-generated-registries") {
		t.Errorf("got %d pools, and sources %q", len(out.Pools), sources)
	}
}

func TestTheProxyIsFoundByItsFileName(t *testing.T) {
	p, assets := install{Release: "4.6", Config: "proxy: {httpProxy: p}"}.Generate(t)
	i := slices.IndexFunc(assets.Bootstrap, func(m installer.Manifest) bool { return m.File == mco.ProxyFile })
	for file, seen := range map[string]bool{mco.ProxyFile: true, "manifests/proxy.yaml": false} {
		assets.Bootstrap[i].File = file
		out, err := installtest.Bootstrap(p, render.Extras{}, assets.Bootstrap)
		if err != nil || (out.ControllerConfig.Spec.Proxy != nil) != seen {
			t.Errorf("%s: error %v; want the proxy seen: %t", file, err, seen)
		}
	}
}

func TestErrorsNameTheFile(t *testing.T) {
	for name, test := range map[string]struct {
		manifests, without string
		want               []string
	}{
		"bad Ignition":   {manifests: machineConfig("50-bad", "{config: {ignition: {version: 9.9.9}}}"), want: []string{"manifests/user.yaml", "50-bad"}},
		"a missing file": {without: mco.NetworkFile, want: []string{mco.NetworkFile, "no such file"}},
		"no service network": {
			manifests: "{apiVersion: config.openshift.io/v1, kind: Network, metadata: {name: cluster}}",
			want:      []string{mco.NetworkFile, "service cidr is empty"},
		},
		"a pool with nothing": {
			manifests: mcfg + "kind: MachineConfigPool\nmetadata: {name: lonely}\nspec: {machineConfigSelector: {matchLabels: {a: b}}}",
			want:      []string{"manifests/user.yaml", "couldn't find any MachineConfigs for pool: lonely"},
		},
	} {
		p, assets := install{Release: "4.6", Manifests: test.manifests}.Generate(t)
		manifests := slices.DeleteFunc(assets.Bootstrap, func(m installer.Manifest) bool { return m.File == test.without })
		_, err := installtest.Bootstrap(p, render.Extras{}, manifests)
		for _, want := range test.want {
			if err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%s: got %v, want %q in it", name, err, want)
			}
		}
	}
}

func BenchmarkBootstrap(b *testing.B) {
	for b.Loop() {
		p, assets := install{Release: "4.20", Platform: "aws"}.Generate(b)
		if _, err := installtest.Bootstrap(p, render.Extras{}, assets.Bootstrap); err != nil {
			b.Fatal(err)
		}
	}
}
