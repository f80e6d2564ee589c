package diagnose

import (
	"strings"
	"testing"

	configv1 "github.com/openshift/api/config/v1"
	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/mcosim/mcosim/harness/internal/record"
	"github.com/mcosim/mcosim/internal/mco"
)

func named(name string) metav1.ObjectMeta { return metav1.ObjectMeta{Name: name} }

func originOf(g Group) string {
	var parts []string
	if len(g.MachineConfigs) > 0 {
		parts = append(parts, "MachineConfig "+strings.Join(g.MachineConfigs, ", "))
	}
	if g.Input != nil {
		parts = append(parts, "input "+DescribeInput(*g.Input))
	}
	return strings.Join(parts, "; ")
}

// madeBy is a side whose rendered config comes from one source.
func madeBy(source string, rendered *mcfgv1.MachineConfig, inputs ...mco.Objects) Side {
	config := rendered.DeepCopy()
	config.Name, config.Labels = source, map[string]string{mco.RoleLabel: mco.Master}
	side := Side{Rendered: rendered, Sources: []*mcfgv1.MachineConfig{config}}
	for _, objects := range inputs {
		side.Inputs = append(side.Inputs, objects...)
	}
	return side
}

func controllerConfig(spec mcfgv1.ControllerConfigSpec) mco.Objects {
	return mco.Objects{&mcfgv1.ControllerConfig{ObjectMeta: named(mco.ControllerConfigName), Spec: spec}}
}

func bundle(name, contents string) mco.Objects {
	return mco.Objects{&corev1.ConfigMap{ObjectMeta: named(name), Data: map[string]string{"ca-bundle.crt": contents}}}
}

func TestTrace(t *testing.T) {
	kubelet := func(text string) *mcfgv1.MachineConfig { return withFiles(entry(mco.KubeletConfigPath, text)) }
	ca := func(bodies ...string) *mcfgv1.MachineConfig {
		return withFiles(entry("/etc/kubernetes/ca.crt", pem(bodies...)))
	}
	infra := func(name string) mco.Objects {
		return controllerConfig(mcfgv1.ControllerConfigSpec{Infra: &configv1.Infrastructure{Status: configv1.InfrastructureStatus{InfrastructureName: name}}})
	}
	maxPods := mco.Objects{&mcfgv1.KubeletConfig{ObjectMeta: named("pods"), Spec: mcfgv1.KubeletConfigSpec{KubeletConfig: &runtime.RawExtension{Raw: []byte(`{"maxPods":500}`)}}}}
	custom := &configv1.FeatureGate{ObjectMeta: named("cluster")}
	custom.Spec.CustomNoUpgrade = &configv1.CustomFeatureGates{Enabled: []configv1.FeatureGateName{"Swap"}}
	node := &configv1.Node{ObjectMeta: named("cluster"), Spec: configv1.NodeSpec{CgroupMode: "v1"}}
	image := &configv1.Image{ObjectMeta: named("cluster")}
	policy := &configv1.ClusterImagePolicy{ObjectMeta: named("signed"), Spec: configv1.ClusterImagePolicySpec{Scopes: []configv1.ImageScope{"example.com"}}}
	signed := withFiles(entry("/etc/containers/policy.json", "example.com"))
	tuned := madeBy("50-performance", kargs("nosmt"))
	tuned.Sources[0].OwnerReferences = []metav1.OwnerReference{{Kind: "PerformanceProfile", Name: "fast"}}

	for name, test := range map[string]struct {
		first, second Side
		// want is with all the evidence, and bare with the two configs alone.
		want, bare string
	}{
		"feature gate": {
			madeBy("01-master-kubelet", kubelet("featureGates: {}\n")), madeBy("98-master-generated-kubelet", kubelet(`{"featureGates":{"TopologyManager":true}}`)),
			"MachineConfig 98-master-generated-kubelet; input FeatureGate/cluster", "input FeatureGate/cluster",
		},
		"custom gate": {
			madeBy("01-master-kubelet", kubelet("featureGates: {}\n")), madeBy("98-master-generated-kubelet", kubelet(`{"featureGates":{"Swap":true}}`), mco.Objects{custom}),
			"MachineConfig 98-master-generated-kubelet; input FeatureGate/cluster spec.customNoUpgrade.enabled", "input FeatureGate/cluster",
		},
		"CA bundle": {
			madeBy("00-master", ca("ROOT", "AAAA"), controllerConfig(mcfgv1.ControllerConfigSpec{RootCAData: []byte(pem("ROOT", "AAAA"))})),
			madeBy("00-master", ca("ROOT", "BBBB"), controllerConfig(mcfgv1.ControllerConfigSpec{RootCAData: []byte(pem("ROOT", "BBBB"))}), bundle("initial-client-ca", pem("BBBB")), bundle("another", pem("BBBB"))),
			"MachineConfig 00-master; input ConfigMap/initial-client-ca data.ca-bundle.crt", "",
		},
		"root CA": {
			madeBy("00-master", ca("ROOT", "AAAA")), madeBy("00-master", ca("TOOR", "AAAA"), bundle("root-ca", pem("TOOR"))),
			"MachineConfig 00-master; input ConfigMap/root-ca data.ca-bundle.crt", "",
		},
		"noProxy": {
			madeBy("00-master", file("Environment=NO_PROXY=a,b")), madeBy("00-master", file("Environment=NO_PROXY=.svc,a,b")),
			"MachineConfig 00-master; input Proxy/cluster status.noProxy", "input Proxy/cluster status.noProxy",
		},
		"latency profile": {
			madeBy("98-master-generated-kubelet", kubelet(`{"nodeStatusUpdateFrequency":"10s"}`)), madeBy("98-master-generated-kubelet", kubelet(`{"nodeStatusUpdateFrequency":"0s"}`), mco.Objects{node}),
			"MachineConfig 98-master-generated-kubelet; input Node/cluster", "",
		},
		"cgroup mode": {
			madeBy("98-master-generated-kubelet", kargs("systemd.unified_cgroup_hierarchy=0")), madeBy("98-master-generated-kubelet", kargs(), mco.Objects{node}),
			"MachineConfig 98-master-generated-kubelet; input Node/cluster spec.cgroupMode", "",
		},
		"an image policy beside an empty Image": {
			Side{Rendered: withFiles()}, madeBy("99-master-generated-registries", signed, mco.Objects{image, policy}),
			"MachineConfig 99-master-generated-registries; input ClusterImagePolicy/signed spec.scopes", "",
		},
		"an empty Image alone": {
			Side{Rendered: withFiles()}, madeBy("99-master-generated-registries", signed, mco.Objects{image}), "MachineConfig 99-master-generated-registries", "",
		},
		"a template of another build": {madeBy("00-master", file("a"), infra("demo")), madeBy("00-master", file("b"), infra("demo")), "MachineConfig 00-master", ""},
		"a template, beside fields that always differ": {
			madeBy("00-master", file("a"), infra("demo")),
			madeBy("00-master", file("b"), controllerConfig(mcfgv1.ControllerConfigSpec{ReleaseImage: "release", PullSecret: &corev1.ObjectReference{Name: "pull"}})),
			"MachineConfig 00-master", "",
		},
		"a template, beside a field with a file of its own": {
			madeBy("00-master", file("a"), controllerConfig(mcfgv1.ControllerConfigSpec{KubeAPIServerServingCAData: []byte(pem("AAAA"))})),
			madeBy("00-master", file("b"), controllerConfig(mcfgv1.ControllerConfigSpec{KubeAPIServerServingCAData: []byte(pem("BBBB"))})),
			"MachineConfig 00-master", "",
		},
		"KubeletConfig": {
			madeBy("01-master-kubelet", kubelet("maxPods: 250\n")), madeBy("99-master-generated-kubelet", kubelet(`{"maxPods":500}`), maxPods),
			"MachineConfig 99-master-generated-kubelet; input KubeletConfig/pods spec.kubeletConfig.maxPods", "",
		},
		"a value with no route": {
			madeBy("00-master", file("id=demo-1"), infra("demo-1")), madeBy("00-master", file("id=demo-2"), infra("demo-2")),
			"MachineConfig 00-master; input Infrastructure/cluster status.infrastructureName", "",
		},
		"a user's MachineConfig": {
			Side{Rendered: withFiles()}, madeBy("50-mine", file("a")),
			"MachineConfig 50-mine; input MachineConfig/50-mine spec.config.storage.files", "",
		},
		"another operator's": {Side{Rendered: kargs()}, tuned, "MachineConfig 50-performance; input PerformanceProfile/fast", ""},
	} {
		t.Run(name, func(t *testing.T) {
			check := func(first, second Side, want string) {
				causes, err := Compare(first, second)
				if err != nil || len(causes) != 1 {
					t.Fatalf("got %v, %v", causes, err)
				}
				if got := originOf(Groups(causes)[0]); got != want {
					t.Errorf("got %q, want %q", got, want)
				}
			}
			check(test.first, test.second, test.want)
			check(Side{Rendered: test.first.Rendered}, Side{Rendered: test.second.Rendered}, test.bare)
		})
	}
}

func TestInstall(t *testing.T) {
	served, cluster := madeBy("50-mine", file("a")), file("b")
	cluster.Name = "rendered-master-1"
	pool := &mcfgv1.MachineConfigPool{ObjectMeta: named(mco.Master)}
	pool.Spec.Configuration.Name = cluster.Name
	bootstrap := record.Bootstrap{
		Rendered: map[string]*mcfgv1.MachineConfig{mco.Master: served.Rendered},
		Sources:  served.Sources,
		Files:    map[mco.Ref]string{mco.RefOf(served.Sources[0]): "openshift/mine.yaml"},
	}

	mismatch, causes, err := Install(&record.Record{Bootstrap: bootstrap}, record.State{Objects: mco.Objects{pool, cluster}}, mco.Master)
	if err != nil || mismatch == nil || mismatch.Cluster != cluster.Name || len(causes) != 1 || causes[0].Input.File != "openshift/mine.yaml" {
		t.Errorf("with drift: got %v, %v, %v", mismatch, causes, err)
	}
	if mismatch, _, _ := Install(&record.Record{Bootstrap: bootstrap}, record.State{Objects: mco.Objects{pool, cluster, served.Rendered}}, mco.Master); mismatch != nil {
		t.Errorf("the cluster once rendered the served config: got %v", mismatch)
	}
	if mismatch, _, _ := Install(&record.Record{Bootstrap: bootstrap}, record.State{}, mco.Master); mismatch == nil || mismatch.Cluster != "" {
		t.Errorf("the cluster rendered nothing: got %v", mismatch)
	}
}
