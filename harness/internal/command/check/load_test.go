package check_test

import (
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/mcosim/mcosim/harness/internal/command/check"
	"github.com/mcosim/mcosim/internal/exit"
	"github.com/mcosim/mcosim/internal/ignition"
	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/internal/must"
)

func (f files) asIgnition() string {
	var config ignition.Config
	config.Storage.Files = append(config.Storage.Files, ignition.NewFile("/opt/openshift/auth/kubeconfig.yaml", []byte("kind: Config")))
	for name, text := range f {
		config.Storage.Files = append(config.Storage.Files, ignition.NewFile("/opt/openshift/"+name, []byte(text)))
	}
	return string(must.Get(ignition.Marshal(config, "3.2.0")))
}

func TestEveryLayoutGivesTheSameInstall(t *testing.T) {
	const stored = "manifests/cluster-config.yaml"
	staged := files{stored: generated("4.6", onAWS)[stored], "openshift/gate.yaml": featureGate}
	partial := files{configName: onAWS, "openshift/gate.yaml": featureGate, "manifests/notes.txt": "a: b: c", "manifests/old/gate.yaml": "{"}
	for name, test := range map[string]struct {
		files files
		path  string
	}{
		"after create manifests":     {staged, "."},
		"partial":                    {partial, "."},
		"one folder of it":           {partial, "manifests"},
		"a loose folder":             {files{"d/Install-Config.YML": onAWS, "d/gate.JSON": featureGate, "d/hosts.yaml": "- a"}, "d"},
		"one file":                   {files{"all": "\uFEFF" + strings.ReplaceAll(onAWS+"---\n"+featureGate, "\n", "\r\n")}, "all"},
		"bootstrap.ign":              {files{"b.ign": staged.asIgnition()}, "b.ign"},
		"the folder of the last one": {files{"bootstrap.ign": staged.asIgnition(), "metadata.json": "{}"}, "."},
	} {
		t.Run(name, func(t *testing.T) {
			test.files.enter(t)
			install, err := check.Load(test.path)
			if err != nil {
				t.Fatal(err)
			}
			var custom []string
			for _, m := range install.Manifests {
				if ref := mco.RefOf(m.Object); ref.Kind.Custom() {
					custom = append(custom, ref.String())
				}
			}
			if install.Config.Platform["aws"].Region != "us-east-2" || !cmp.Equal(custom, []string{"FeatureGate/cluster"}) || install.NotModelled != nil || install.Assumed != nil {
				t.Errorf("got %+v", install)
			}
		})
	}
}

func TestLoadAccountsForEveryFile(t *testing.T) {
	files{
		configName:               onAWS + "pullSecret: ${PULL_SECRET}",
		"stray.yaml":             featureGate,
		"manifests/README":       "words",
		"manifests/network.yaml": "{apiVersion: operator.openshift.io/v1, kind: Network, metadata: {name: cluster}}",
		"manifests/ipsec.yaml":   "{apiVersion: operator.openshift.io/v1, kind: Network, spec: {defaultNetwork: {ovnKubernetesConfig: {ipsecConfig: {}}}}}",
		"manifests/proxy.yaml":   openshift + "kind: Proxy\nmetadata: {name: cluster}",
		"openshift/node.yaml":    "{apiVersion: v1, kind: Node, metadata: {name: n0}}",
		"openshift/secret.yaml":  "{apiVersion: v1, kind: Secret, metadata: {namespace: kube-system, name: kubeadmin}}",
	}.enter(t)
	install := must.Get(check.Load("."))
	subjects := func(lines []string) (all []string) {
		for _, line := range lines {
			subject, _, _ := strings.Cut(line, ": ")
			all = append(all, subject)
		}
		return all
	}
	if diff := cmp.Diff([][]string{
		{"Network (manifests/ipsec.yaml)", "Node/n0 (openshift/node.yaml)"},
		{"manifests/README", "Network/cluster (manifests/network.yaml)", "Secret/kubeadmin (openshift/secret.yaml)", "stray.yaml"},
		{"the pullSecret in install-config.yaml is not JSON, so a sample stands in"},
	}, [][]string{subjects(install.NotModelled), subjects(install.Ignored), install.Assumed}); diff != "" {
		t.Errorf("not modelled, ignored and assumed (-want +got):\n%s", diff)
	}
}

func TestWhatMayMatterAndIsNotReadIsListed(t *testing.T) {
	files{"alone/" + configName: onAWS, "alone/p.yaml": performance, "loose/README": "words", "linked/gate.yaml": featureGate}.enter(t)
	if err := os.Symlink("../linked", "loose/extra"); err != nil {
		t.Fatal(err)
	}
	for path, want := range map[string]string{
		"alone/" + configName: "p.yaml: it lies beside the install-config",
		"loose":               "extra/: a link to a folder",
	} {
		if got := must.Get(check.Load(path)).NotModelled; !holds(got, want) {
			t.Errorf("%s: got %q, want %q", path, got, want)
		}
	}
}

func TestLoadRefuses(t *testing.T) {
	files{
		"empty/README":           "words",
		"two/" + configName:      onAWS,
		"two/install-config.yml": onAWS,
		"broken/manifests/a.yml": "a: b\nc: d: e",
		"master.ign":             `{"ignition": {"version": "3.2.0"}}`,
		"inner.ign":              files{"manifests/a.yaml": masterMC + "spec: {fips: 1}"}.asIgnition(),
		"kindless.yaml":          "metadata: {name: a}",
		"nameless.yaml":          mcfg + "kind: MachineConfig",
	}.enter(t)
	for path, want := range map[string]string{
		"absent":        "no such file",
		"empty":         "empty: found no install-config",
		"two":           "are both install-configs",
		"broken":        "broken/manifests/a.yml:2: not valid YAML",
		"master.ign":    "master.ign: this Ignition config has no manifests",
		"inner.ign":     "inner.ign: manifests/a.yaml:4: spec.fips: want true or false",
		"kindless.yaml": "kindless.yaml:1: kind: a manifest needs one",
		"nameless.yaml": "nameless.yaml:1: metadata.name: a MachineConfig needs a name",
	} {
		if _, err := check.Load(path); exit.CodeOf(err) != exit.BadInput || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want bad input with %q", path, err, want)
		}
	}
}
