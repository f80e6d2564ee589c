package render

import (
	"strings"
	"testing"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"

	"github.com/mcosim/mcosim/internal/exit"
	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/internal/must"
)

func TestWhereFieldsLand(t *testing.T) {
	const (
		noProxy = "proxy: {noProxy: %}"
		dropin  = ".service.d/10-default-env.conf"
		systemd = "/etc/systemd/system/"
	)
	type list = []string
	for _, test := range []struct {
		release, field string
		want           list
	}{
		{"4.1", noProxy, nil},
		{"4.2", noProxy, list{systemd + "crio" + dropin, systemd + "kubelet" + dropin, systemd + "machine-config-daemon-host" + dropin, systemd + "pivot" + dropin}},
		{"4.6", noProxy, list{
			"crio.service", "kubelet.service", "machine-config-daemon-firstboot.service",
			"machine-config-daemon-pull.service", "nodeip-configuration.service", "pivot.service",
		}},
		{"4.12", noProxy, list{"/etc/mco/proxy.env"}},
		{"4.20", noProxy + ", " + onPlatform("type: AWS"), list{"/etc/mco/proxy.env"}},
		{"4.20", noProxy + ", " + onPlatform("type: BareMetal, baremetal: {apiServerInternalIP: 192.0.2.5}"), list{"/etc/mco/proxy.env", "/usr/local/bin/resolv-prepender.sh"}},
		{"4.1", "rootCAData: %", list{"/etc/kubernetes/ca.crt", "/etc/kubernetes/static-pod-resources/etcd-member/root-ca.crt"}},
		{"4.13", "kubeAPIServerServingCAData: %", list{"/etc/kubernetes/kubelet-ca.crt"}},
		{"4.14", "kubeAPIServerServingCAData: %", nil},
		{"4.20", "additionalTrustBundle: %", list{"/etc/pki/ca-trust/source/anchors/openshift-config-user-ca-bundle.crt"}},
		{"4.6", "cloudProviderConfig: %", list{"/etc/kubernetes/cloud.conf"}},
		{"4.6", "images: {infraImageKey: %}", list{"/etc/crio/crio.conf.d/00-default", "kubelet.service"}},
		{"4.6", "networkType: %", list{"ovs-configuration.service"}},
	} {
		t.Run(test.release+"/"+test.field, func(t *testing.T) {
			with := func(value string) *mcfgv1.MachineConfig {
				return master(profile(test.release), Cluster, controllerConfig(strings.ReplaceAll(test.field, "%", value)))
			}
			assertDiffers(t, with("YQ=="), with("Yg=="), test.want...)
		})
	}
}

// A real daemon on the model's config would otherwise deliver no registry's CA, and be blamed for it.
func TestRegistryCAFolderIsCreated(t *testing.T) {
	without := profile("4.17", "templates: {registryCAFolder: false}")
	assertDiffers(t, master(without, Cluster), master(profile("4.17"), Cluster), "/etc/docker/certs.d/.create")
}

func TestPullSecretWhiteSpace(t *testing.T) {
	with := func(values, text string) *mcfgv1.MachineConfig {
		return master(profile("4.6", values), Bootstrap, controllerConfig("pullSecret: {name: pull, namespace: config}"),
			object("Secret", "pull, namespace: config", "type: kubernetes.io/dockerconfigjson, stringData: {.dockerconfigjson: '"+text+"'}"))
	}
	assertDiffers(t, with("", "{}"), with("", "{ }"))
	const verbatim = "templates: {compactsPullSecret: false}"
	assertDiffers(t, with(verbatim, "{}"), with(verbatim, "{ }"), "/var/lib/kubelet/config.json")
}

func TestExtraTemplates(t *testing.T) {
	p := profile("4.6")
	extras := Extras{Templates: []Template{
		{Path: "/etc/added", Roles: []string{mco.Master}, Contents: "{{.role}} {{.spec.clusterDNSIP}}"},
		{Path: "/etc/elsewhere", Platforms: []string{"aws"}},
		{Path: "/etc/kubernetes/cloud.conf", Sides: []Side{Cluster}, Contents: "replaced"},
		{Path: storagePath, When: "false"},
	}}
	bootstrap := renderPool(p, extras, Bootstrap, mco.Master, inputs(p))
	assertDiffers(t, master(p, Bootstrap), bootstrap, "/etc/added", storagePath)
	assertDiffers(t, bootstrap, renderPool(p, extras, Cluster, mco.Master, inputs(p)), "/etc/kubernetes/cloud.conf")
	if got := contents(bootstrap)["/etc/added"]; got != "master 172.30.0.10" {
		t.Errorf("got %q", got)
	}
}

func TestCustomProducers(t *testing.T) {
	p := profile("4.14")
	tuning := CustomProducer{Name: "tuning", Sides: []Side{Cluster}, Template: nodeConfig("cgroupMode: v1")}
	render := func(side Side, producer CustomProducer) *mcfgv1.MachineConfig {
		return renderPool(p, Extras{Producers: []CustomProducer{producer}}, side, mco.Master, inputs(p))
	}
	assertDiffers(t, render(Bootstrap, tuning), render(Cluster, tuning), "kernelArguments")

	replacement := CustomProducer{Name: "node-config", Template: "# Nothing."}
	assertDiffers(t, master(p, Bootstrap), render(Bootstrap, replacement), "kernelArguments")

	shuffler := Extras{Producers: []CustomProducer{{Name: "shuffler", Template: object("MachineConfig",
		`'first-{{(index (shuffle (all "MachineConfigPool")) 0).metadata.name}}'`, "spec: {}")}}}
	picks := 0
	for seed := range uint64(8) {
		picksMaster := func() bool {
			return mco.Find[*mcfgv1.MachineConfig](must.Get(produce(p, shuffler, Cluster, seed, inputs(p))), "first-master") != nil
		}
		if once := picksMaster(); once != picksMaster() {
			t.Errorf("seed %d gave two orders", seed)
		} else if once {
			picks++
		}
	}
	if picks == 0 || picks == 8 {
		t.Error("every seed gave the same order")
	}
}

func TestBadExtras(t *testing.T) {
	template := func(t Template) Extras { return Extras{Templates: []Template{t}} }
	producer := func(c CustomProducer) Extras { return Extras{Producers: []CustomProducer{c}} }
	for _, test := range []struct {
		extras  Extras
		want    string
		upFront bool
	}{
		{template(Template{}), "either a path or a unit", true},
		{template(Template{Path: "/a", Roles: []string{"mastr"}}), `did you mean "master"`, true},
		{template(Template{Path: "/a", Contents: "{{nope}}"}), `"nope" not defined`, true},
		{template(Template{Path: "/a", Contents: "{{.spec.proxy.noProxy}}"}), "nil pointer", false},
		{producer(CustomProducer{Name: "a", Reads: []string{"Featuregate"}, Template: "#"}), `did you mean "FeatureGate"`, true},
		{producer(CustomProducer{Name: "a", Template: `{{fail "no pools"}}`}), "no pools", false},
		{producer(CustomProducer{Name: "a", Template: `{{get "Image/cluster"}}`}), "not among the producer's reads", false},
		{producer(CustomProducer{Name: "a", Template: "apiVersion: v1\nkind: Service\nmetadata: {name: a}"}), "not modelled", false},
	} {
		p := profile("4.6")
		_, err := produce(p, test.extras, Cluster, 1, inputs(p))
		if err == nil || !strings.Contains(err.Error(), test.want) || test.upFront && exit.CodeOf(err) != exit.BadInput {
			t.Errorf("got %v, want %q", err, test.want)
		}
	}
}
