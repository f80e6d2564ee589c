package installer_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/mcosim/mcosim/internal/exit"
	"github.com/mcosim/mcosim/internal/manifest"
	"github.com/mcosim/mcosim/internal/release"
	"github.com/mcosim/mcosim/sim/installer"
)

const (
	named   = "baseDomain: example.com\nmetadata: {name: demo}\n"
	minimal = named + "platform: {none: }\n"
)

func parse(text string) (*installer.Config, error) {
	return installer.ParseConfig(manifest.File{Name: "ic.yaml", Data: []byte(text)})
}

func TestDefaults(t *testing.T) {
	c, err := parse(minimal + "publish: Internal\ncpuPartitioningMode: None\narbiter: {replicas: 1}\nproxi: {}")
	if err != nil {
		t.Fatal(err)
	}
	if masters, workers := c.Replicas(); masters != 3 || workers != 3 || c.PlatformName() != "none" {
		t.Errorf("got %d masters and %d workers on %q", masters, workers, c.PlatformName())
	}
	if diff := cmp.Diff([]string{"arbiter", "proxi"}, c.Unmodelled); diff != "" {
		t.Errorf("unmodelled fields (-want +got):\n%s", diff)
	}
}

func TestOldSpellingsMeanTheSame(t *testing.T) {
	want, err := parse(named + `
networking:
  networkType: Calico
  machineNetwork: [{cidr: 192.168.0.0/24}]
  serviceNetwork: [172.31.0.0/16]
  clusterNetwork: [{cidr: 10.4.0.0/14}]
platform: {baremetal: {apiVIPs: [192.168.0.5], ingressVIPs: [192.168.0.7]}}`)
	if err != nil {
		t.Fatal(err)
	}
	got, err := parse(named + `
networking: {type: Calico, machineCIDR: 192.168.0.0/24, serviceCIDR: 172.31.0.0/16, clusterNetworks: [{cidr: 10.4.0.0/14}]}
platform: {baremetal: {apiVIP: 192.168.0.5, ingressVIP: 192.168.0.7}}`)
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Errorf("error %v, diff (-want +got):\n%s", err, diff)
	}
}

func TestBadConfigs(t *testing.T) {
	for text, want := range map[string]string{
		"":                                       "ic.yaml: an install-config is one document",
		"baseDomain: example.com":                "ic.yaml:1: metadata.name: the cluster needs a name",
		named + "platform: {aws: {}, gcp: {}}":   "ic.yaml:3: platform: want one platform, got 2",
		minimal + "controlPlane:\n  replicas: 0": "ic.yaml:5: controlPlane.replicas: want 1 to",
		minimal + "compute: [{replicas: -1}]":    "ic.yaml:4: compute: want 0 to",
		minimal + "compute: [{replicas: many}]":  "ic.yaml:4: compute[0].replicas: want a number",
		minimal + "pullSecret: {auths: {}}":      "ic.yaml:4: pullSecret: want text, got an object",
		minimal + "featureGates: [A=true]":       "ic.yaml:4: featureGates: these need featureSet",

		minimal + "networking:\n  serviceNetwork: [172.30.0.0]":    "ic.yaml:5: networking.serviceNetwork: want CIDRs",
		minimal + "featureSet: CustomNoUpgrade\nfeatureGates: [A]": "ic.yaml:5: featureGates: want entries of the form",
	} {
		if _, err := parse(text); exit.CodeOf(err) != exit.BadInput || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want bad input with %q", err, want)
		}
	}
}

func FuzzParseConfig(f *testing.F) {
	f.Add(minimal + "networking: {machineCIDR: 10.0.0.0/8}\nproxy: {httpProxy: a}\nfips: true")
	f.Add(string(installer.SampleConfig("vsphere")))
	p, err := release.Load("4.20")
	if err != nil {
		f.Fatal(err)
	}
	f.Fuzz(func(t *testing.T, text string) {
		c, err := parse(text)
		if err != nil {
			return
		}
		if _, err := installer.Generate(p, c, nil); err != nil && exit.CodeOf(err) != exit.BadInput {
			t.Errorf("not blamed on the input: %v", err)
		}
		data, _ := json.Marshal(c)
		again, err := parse(string(data))
		if diff := cmp.Diff(c, again, cmpopts.EquateEmpty(), cmpopts.IgnoreFields(*c, "Unmodelled")); err != nil || diff != "" {
			t.Errorf("reading it back: error %v, diff:\n%s", err, diff)
		}
	})
}
