package render

import (
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	configv1 "github.com/openshift/api/config/v1"
	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"

	"github.com/mcosim/mcosim/internal/ignition"
	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/internal/must"
	"github.com/mcosim/mcosim/internal/release"
)

// inCluster adds the empty objects that only the cluster gets.
func inCluster(documents ...string) []string {
	return slices.Concat(documents, []string{featureSet(""), nodeConfig(""), object("Image", "cluster", "spec: {}")})
}

func TestSidesAgreeOnAPlainInstall(t *testing.T) {
	for _, name := range release.Names() {
		t.Run(name, func(t *testing.T) {
			p := profile(name)
			for _, status := range []string{
				"type: AWS", "type: Azure", "type: GCP", "type: None", "type: VSphere",
				"type: OpenStack, openstack: {apiServerInternalIP: 192.0.2.5}",
				"type: BareMetal, baremetal: {apiServerInternalIPs: [192.0.2.5]}",
			} {
				cc := controllerConfig(onPlatform(status) + ", proxy: {httpProxy: 'http://proxy.example.com'}")
				assertDiffers(t, master(p, Bootstrap, cc), master(p, Cluster, inCluster(cc)...))
			}
		})
	}
}

func TestDayZeroInputs(t *testing.T) {
	const (
		kubelet = mco.KubeletConfigPath
		// The builds around the introduction of cgroup modes.
		oldTemplate    = "templates: {statusFrequency: false}"
		fullDefault    = "nodeConfig: {whenAbsent: {cgroupMode: v1, workerLatencyProfile: Default}}"
		withoutCgroups = "nodeConfig: {cgroups: never, gatesApplyItToAllPools: false}"
	)
	var (
		dualStack   = controllerConfig("ipFamilies: DualStack")
		dualGate    = featureSet("IPv6DualStackNoUpgrade")
		techPreview = featureSet("TechPreviewNoUpgrade")
		latency     = featureSet("LatencySensitive")
		maxPods     = forMasters("KubeletConfig", "pods", "kubeletConfig: {maxPods: 500}")
		pids        = forMasters("ContainerRuntimeConfig", "pids", "containerRuntimeConfig: {pidsLimit: 2048}")
		insecure    = object("Image", "cluster", "spec: {registrySources: {insecureRegistries: [registry.example.com]}}")
		mirrors     = object("ImageContentSourcePolicy", "m", "spec: {repositoryDigestMirrors: [{source: a.example.com, mirrors: [b.example.com]}]}")
	)
	type list = []string
	for _, test := range []struct {
		name, release              string
		values, manifests, differs list
	}{
		{"feature set", "4.6", nil, list{latency}, list{kubelet}},
		{"feature set", "4.8", nil, list{latency}, list{kubelet}},
		{"feature set", "4.9", nil, list{latency}, nil},
		{"retired feature set", "4.20", nil, list{latency}, nil},
		{"set equal to the default", "4.6", nil, list{techPreview}, nil},
		{"dual-stack gate passed on", "4.6", list{"gates: {leftOutOfSets: []}"}, list{dualGate}, list{kubelet}},
		{"dual-stack gate left out", "4.6", nil, list{dualGate}, nil},
		{"dual-stack with its gate", "4.7", nil, list{dualStack, dualGate}, nil},
		{"dual-stack alone", "4.7", nil, list{dualStack}, list{kubelet}},
		{"dual-stack gate alone", "4.7", nil, list{dualGate}, list{kubelet}},
		{"absent is not empty", "4.12", list{oldTemplate, fullDefault}, list{techPreview}, list{kubelet, "kernelArguments"}},
		{"absent, default gates", "4.12", list{oldTemplate, fullDefault}, nil, nil},
		{"absent, no cgroups", "4.12", list{oldTemplate, fullDefault, withoutCgroups}, list{techPreview}, nil},
		{"present", "4.12", list{oldTemplate, fullDefault}, list{techPreview, nodeConfig("cgroupMode: v1")}, nil},
		{"absent is empty", "4.12", list{oldTemplate}, list{techPreview}, nil},
		{"tech preview", "4.11", nil, list{techPreview}, nil},
		{"tech preview", "4.20", nil, list{techPreview}, nil},
		{"kubelet config", "4.9", nil, list{maxPods}, list{kubelet}},
		{"kubelet config", "4.10", nil, list{maxPods}, nil},
		{"kubelet config", "4.13", nil, list{maxPods}, nil},
		{"repeated cgroup arguments", "4.13", list{"merge: {dedupesKernelArguments: false}"}, list{maxPods}, list{"kernelArguments"}},
		{"runtime config", "4.4", nil, list{pids}, list{crioPath}},
		{"runtime config", "4.9", nil, list{pids}, list{crioDropinPrefix + "pidsLimit"}},
		{"runtime config", "4.10", nil, list{pids}, nil},
		{"image", "4.5", nil, list{insecure}, list{registriesPath}},
		{"image", "4.6", nil, list{insecure}, nil},
		{"mirrors", "4.2", nil, list{mirrors}, nil},
	} {
		t.Run(test.name+"/"+test.release, func(t *testing.T) {
			p := profile(test.release, test.values...)
			assertDiffers(t, master(p, Bootstrap, test.manifests...), master(p, Cluster, inCluster(test.manifests...)...), test.differs...)
		})
	}
}

func TestInputsReachTheirFiles(t *testing.T) {
	const kubelet = mco.KubeletConfigPath
	sources := func(fields string) string { return object("Image", "cluster", "spec: {registrySources: {"+fields+"}}") }
	tuned := forMasters("KubeletConfig", "a", "logLevel: 4, kubeletConfig: {maxPods: 0, podsPerCore: 7, systemReserved: {cpu: '2'}}")
	for _, test := range []struct{ release, input, path, want string }{
		{"4.6", featureSet("LatencySensitive"), kubelet, `"TopologyManager": true`},
		{"4.6", featureSet("LatencySensitive"), kubelet, `"nodeStatusUpdateFrequency": "0s"`},
		{"4.12", object("FeatureGate", "cluster", "spec: {featureSet: CustomNoUpgrade, customNoUpgrade: {enabled: [A], disabled: [A]}}"), kubelet, `"A": false`},
		{"4.20", featureSet(""), kubelet, `"NodeSwap": false`},
		{"4.20", featureSet("TechPreviewNoUpgrade"), kubelet, `"NodeSwap": true`},
		{"4.12", tuned, kubelet, `"maxPods": 250`},
		{"4.12", tuned, kubelet, `"podsPerCore": 7`},
		{"4.12", tuned, "/etc/node-sizing-enabled.env", "SYSTEM_RESERVED_CPU=2\n"},
		{"4.12", tuned, "/etc/systemd/system/kubelet.service.d/20-logging.conf", "LEVEL=4"},
		{"4.6", tuned, kubelet, `"cpu": "2"`},
		{"4.16", object("APIServer", "cluster", "spec: {tlsSecurityProfile: {type: Old}}"), kubelet, "VersionTLS12"},
		{"4.17", object("APIServer", "cluster", "spec: {tlsSecurityProfile: {type: Old}}"), kubelet, "VersionTLS10"},
		{"4.12", forMasters("ContainerRuntimeConfig", "a", "containerRuntimeConfig: {overlaySize: 8G}"), storagePath, `size = "8G"`},
		{"4.2", forMasters("ContainerRuntimeConfig", "a", "containerRuntimeConfig: {logLevel: debug}"), crioPath, "pause_image"},
		{"4.12", sources("blockedRegistries: [a.example.com]"), registriesPath, "blocked = true"},
		{"4.12", sources("allowedRegistries: [a.example.com]"), policyPath, "a.example.com"},
		{"4.13", object("ImageTagMirrorSet", "m", "spec: {imageTagMirrors: [{source: a.example.com, mirrors: [b.example.com]}]}"), registriesPath, "tag-only"},
		{"4.6", controllerConfig(onPlatform("type: GCP")), "kubelet.service", "--cloud-provider=gce"},
		{"4.12", controllerConfig(onPlatform("type: OpenStack")), "kubelet.service", "--cloud-provider=external"},
		{"4.2", controllerConfig(onPlatform("type: Azure") + ", cloudProviderConfig: x"), "kubelet.service", "--cloud-config"},
		{"4.20", controllerConfig(onPlatform("type: BareMetal, baremetal: {apiServerInternalIPs: [192.0.2.5]}") + ", images: {keepalivedImage: kd}"),
			"/etc/kubernetes/manifests/keepalived.yaml", `image: "kd"`},
	} {
		if got := contents(master(profile(test.release), Cluster, test.input))[test.path]; !strings.Contains(got, test.want) {
			t.Errorf("%s, %s:\n%s lacks %q:\n%s", test.release, test.input, test.path, test.want, got)
		}
	}
}

func TestBadInputs(t *testing.T) {
	pods := func(name string) string { return forMasters("KubeletConfig", name, "kubeletConfig: {maxPods: 1}") }
	for _, test := range []struct {
		want      string
		manifests []string
	}{
		{"enabled FeatureSet Nope does not", []string{featureSet("Nope")}},
		{"KubeletConfig/a: KubeletConfiguration: clusterDomain", []string{forMasters("KubeletConfig", "a", "kubeletConfig: {clusterDomain: x}")}},
		{"could not be unmarshalled", []string{forMasters("KubeletConfig", "a", "kubeletConfig: {maxPods: many}")}},
		{"multiple KubeletConfigs", []string{pods("a"), pods("b")}},
		{"invalid PidsLimit", []string{forMasters("ContainerRuntimeConfig", "a", "containerRuntimeConfig: {pidsLimit: 3}")}},
		{"is not set", []string{forMasters("ContainerRuntimeConfig", "a", "")}},
		{"unknown worker latency profile", []string{nodeConfig("workerLatencyProfile: Fast")}},
		{"only one of", []string{object("Image", "cluster", "spec: {registrySources: {allowedRegistries: [a], blockedRegistries: [b]}}")}},
		{`secrets "gone" not found`, []string{controllerConfig("pullSecret: {name: gone}")}},
	} {
		p := profile("4.12")
		if _, err := produce(p, Extras{}, Bootstrap, 1, inputs(p, test.manifests...)); err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("got %v, want %q", err, test.want)
		}
	}
}

func TestGeneratedNames(t *testing.T) {
	manifests := []string{
		featureSet("LatencySensitive"),
		forMasters("KubeletConfig", "a", "kubeletConfig: {maxPods: 1}"),
		forMasters("KubeletConfig", "b", "kubeletConfig: {maxPods: 2}"),
		object("MachineConfigPool", "infra", "spec: {}"),
	}
	for name, want := range map[string]string{
		"4.5": "98-infra-uid-kubelet 98-master-uid-kubelet 99-master-uid-kubelet 99-master-uid-registries",
		"4.8": "98-infra-generated-kubelet 98-master-generated-kubelet 99-master-generated-kubelet 99-master-generated-kubelet-1 99-master-generated-registries",
	} {
		p := profile(name)
		objects := inputs(p, manifests...)
		for _, object := range objects {
			object.SetUID("uid")
		}
		var got []string
		for _, config := range mco.All[*mcfgv1.MachineConfig](must.Get(produce(p, Extras{}, Cluster, 1, objects))) {
			if strings.HasPrefix(config.Name, "9") && config.Labels[mco.RoleLabel] != mco.Worker {
				got = append(got, config.Name)
			}
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %q, want %s", name, got, want)
		}
	}
}

func TestGeneratedFileMode(t *testing.T) {
	pids := forMasters("ContainerRuntimeConfig", "pids", "containerRuntimeConfig: {pidsLimit: 2048}")
	for values, wantUnset := range map[string]bool{"": false, "producers: {setsFileMode: false}": true} {
		files := must.Get(ignition.Parse(master(profile("4.11", values), Cluster, pids).Spec.Config.Raw)).Storage.Files
		if last := files[len(files)-1]; (last.Mode == nil) != wantUnset {
			t.Errorf("with %q, %s has mode %v", values, last.Path, last.Mode)
		}
	}
}

func TestGatesNeedAStatusForTheRelease(t *testing.T) {
	p := profile("4.14")
	objects := inputs(p)
	mco.All[*configv1.FeatureGate](objects)[0].Status.FeatureGates[0].Version = "4.13.0"
	if _, err := produce(p, Extras{}, Cluster, 1, objects); err == nil || !strings.Contains(err.Error(), "missing desired version") {
		t.Errorf("got %v", err)
	}
}

func TestRetiredSetsGetTheDefaultGates(t *testing.T) {
	p := profile("4.14")
	want := must.Get(ObservedGates(p, configv1.FeatureGateSpec{}))
	var spec configv1.FeatureGateSpec
	for _, spec.FeatureSet = range []configv1.FeatureSet{"LatencySensitive", "IPv6DualStackNoUpgrade"} {
		if diff := cmp.Diff(want, must.Get(ObservedGates(p, spec))); diff != "" {
			t.Errorf("%s (-want +got):\n%s", spec.FeatureSet, diff)
		}
	}
	if _, err := ObservedGates(profile("4.14", "gates: {retired: []}"), spec); err == nil {
		t.Errorf("%s is accepted though it is neither a set nor retired", spec.FeatureSet)
	}
}

func BenchmarkRenderBothPools(b *testing.B) {
	for _, name := range []string{"4.2", "4.6", "4.20"} {
		p := profile(name)
		objects := inputs(p, inCluster()...)
		render := func() {
			renderPool(p, Extras{}, Cluster, mco.Master, objects)
			renderPool(p, Extras{}, Cluster, mco.Worker, objects)
		}
		b.Run(name+"/seen before", func(b *testing.B) {
			for b.Loop() {
				render()
			}
		})
		b.Run(name+"/new inputs", func(b *testing.B) {
			cc := mco.All[*mcfgv1.ControllerConfig](objects)[0]
			for i := 0; b.Loop(); i++ {
				cc.Spec.ClusterDNSIP = strconv.Itoa(i)
				render()
			}
		})
	}
}
