package check_test

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"sigs.k8s.io/yaml"

	"github.com/mcosim/mcosim/internal/exit"
	"github.com/mcosim/mcosim/internal/must"
)

const (
	withArgument = masterMC + "spec: {kernelArguments: [a]}\n"
	butane       = "variant: openshift\nversion: 4.18.0\nmetadata: {name: 50-mine}\n"
	onVSphere    = cluster + "platform: {vsphere: {}}\n"
	agentConfig  = "{apiVersion: v1beta1, kind: AgentConfig, metadata: {name: demo}}"
	masterPool   = mcfg + "kind: MachineConfigPool\nmetadata: {name: master}\n" +
		"spec: {machineConfigSelector: {matchLabels: {machineconfiguration.openshift.io/role: master}}}\n"
	policy = "kind: ClusterImagePolicy\nmetadata: {name: signed}\nspec: {scopes: [example.com]}\n"
)

func (f files) with(more files) files {
	all := maps.Clone(f)
	maps.Copy(all, more)
	return all
}

func installOf(more files) files { return files{configName: onAWS}.with(more) }

func inBase64(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }

// printed returns the report as people see it, in one line.
func printed(t *testing.T, release string, all files) string {
	t.Helper()
	all.enter(t)
	r, err := judge(t, release, nil)
	if err != nil {
		return fmt.Sprintf("exit %d: %v", exit.CodeOf(err), err)
	}
	var out strings.Builder
	if err := r.Print(&out, false); err != nil {
		t.Fatal(err)
	}
	return strings.Join(strings.Fields(out.String()), " ")
}

func TestWhatEachProgramMakesOfAFolder(t *testing.T) {
	const stored = "manifests/cluster-config.yaml"
	for name, test := range map[string]struct {
		release string
		files   files
		// verdict starts the report, and detail is in it.
		verdict, detail string
	}{
		"one name twice, of any kind": {
			"4.15", installOf(files{"manifests/a.yaml": namespace, "openshift/b.yaml": namespace + "spec: {}"}), "stops", "openshift/b.yaml program bootkube",
		},
		"one object twice": {"4.15", installOf(files{"manifests/a.yaml": namespace, "openshift/b.yaml": namespace}), "match", ""},
		"one name twice, before bootkube checks": {
			"4.12", installOf(files{"openshift/a.yaml": workerMC, "openshift/b.yaml": workerMC + "spec: {fips: true}"}),
			"match", "left out MachineConfig/50-ours (openshift/b.yaml)",
		},
		"the name of one of the installer's configs": {
			"4.18", files{configName: onAWS + "sshKey: key", "openshift/ssh.yaml": strings.Replace(masterMC, "50-mine", "99-master-ssh", 1)},
			"stops", "both set MachineConfig/99-master-ssh",
		},
		"a second Proxy": {
			"4.18", installOf(files{"manifests/p.yaml": openshift + "kind: Proxy\nmetadata: {name: cluster}"}),
			"stops", "make the change in the installer's manifests/cluster-proxy-01-config.yaml",
		},
		"a second FeatureGate in a generated folder": {"4.18", generated("4.18", onAWS).with(files{"manifests/g.yaml": featureGate}), "stops", "featureSet"},
		"a second FeatureGate before bootkube checks": {
			"4.14", installOf(files{"manifests/g.yaml": strings.Replace(featureGate, "LatencySensitive", "TechPreviewNoUpgrade", 1)}), "drift", "set featureSet",
		},
		"the installer's FeatureGate, edited": {"4.18", installOf(files{"openshift/99_feature-gate.yaml": featureGate}), "match", ""},
		"a file under one of openshift/":      {"4.18", installOf(files{"manifests/99_feature-gate.yaml": featureGate}), "match", "copies openshift/99_feature"},
		"an older name for the installer's file": {
			"4.18", files{stored: generated("4.18", onAWS+"fips: true")[stored], "openshift/f.yaml": strings.Replace(masterMC, "50-mine", "99-master-fips", 1)},
			"match", "",
		},
		"no kind, before bootkube checks": {"4.10", installOf(files{"manifests/a.yaml": "a: b"}), "stops", "program the MCO's bootstrap"},
		"no kind in a later document":     {"4.18", installOf(files{"manifests/a.yaml": namespace + "---\na: b"}), "stops", "line 5 has no kind"},
		"an empty file":                   {"4.10", installOf(files{"manifests/a.yaml": "# nothing"}), "stops", "program cluster-bootstrap"},
		"an empty first document":         {"4.10", installOf(files{"manifests/a.yaml": "---\n# a\n---\n" + namespace}), "stops", "first document is empty"},
		"a typed List": {
			"4.10", installOf(files{"openshift/a.json": `{"apiVersion":"v1","kind":"ConfigMapList","items":[{"metadata":{"name":"a"}}]}`}), "stops", "is a List",
		},
		"a config behind another kind": {"4.10", installOf(files{"openshift/a.yaml": namespace + "---\n" + withArgument}), "drift", "a file of its own"},
		"the same in an agent-based install": {
			"4.18", installOf(files{"agent-config.yaml": agentConfig, "openshift/a.yaml": namespace + "---\n" + withArgument}), "match", "",
		},
		"an extension in upper case": {"4.6", installOf(files{"manifests/gate.YAML": featureGate}), "match", "left out manifests/gate.YAML: the installer skips"},
		"a hidden file":              {"4.6", installOf(files{"manifests/.gate.yaml": featureGate}), "unknown", "hidden file"},
		"two KubeletConfigs for a pool": {
			"4.18", installOf(files{"openshift/a.yaml": maxPods("master"), "openshift/b.yaml": strings.Replace(maxPods("master"), "pods}", "x}", 1)}),
			"stops", "openshift/b.yaml program the MCO's bootstrap",
		},
		"a master pool, where arguments are merged once": {"4.13", installOf(files{"openshift/p.yaml": masterPool}), "match", ""},
		"a master pool, where it replaces the built-in":  {"4.22", installOf(files{"openshift/a.yaml": masterPool}), "match", ""},
		"loose files of one name":                        {"4.18", files{"a/mc.yaml": withArgument, "b/mc.yaml": workerMC}, "match", ""},

		"a Butane file beside the folders": {"4.18", installOf(files{"openshift/n.yaml": namespace, "a.bu": butane}), "unknown", "a.bu: a Butane file"},
		"a Butane file and its output":     {"4.18", installOf(files{"openshift/a.yaml": withArgument, "a.bu": butane}), "match", "Butane source of openshift/a.yaml"},
		"a loose Butane file in YAML":      {"4.18", installOf(files{"a.yaml": butane}), "unknown", "Butane"},
		"a file from SOPS":                 {"4.18", installOf(files{"openshift/a.yaml": "kind: ENC[AES256_GCM,data:a]"}), "unknown", "encrypted"},
		"an install-config in a vault":     {"4.18", files{configName: "$ANSIBLE_VAULT;1.1;AES256\n3132"}, "unknown", "encrypted"},
		"a file from PGP":                  {"4.18", installOf(files{"openshift/a.yaml.gpg": "\x85\x02"}), "unknown", "encrypted"},
		"a template":                       {"4.18", installOf(files{"openshift/a.yaml.j2": "{{ a }}"}), "unknown", "template"},
		"Hive's Secret": {
			"4.18", files{"hive.yaml": "{apiVersion: hive.openshift.io/v1, kind: ClusterDeployment}\n---\n" +
				"{apiVersion: v1, kind: Secret, metadata: {name: s}, data: {install-config.yaml: " + inBase64(onAWS) + "}}"},
			"match", "platform aws",
		},
		"a ConfigMap with a manifest that drifts": {
			"4.6", files{"cm.yaml": fmt.Sprintf("{apiVersion: v1, kind: ConfigMap, metadata: {name: c}, data: {g.yaml: %q}}", featureGate)},
			"drift", "(cm.yaml/c/g.yaml)",
		},
		"a single node's Ignition config": {"4.18", files{"bootstrap-in-place-for-live-iso.ign": generated("4.18", onAWS).asIgnition()}, "match", "platform aws"},
		"what a single node's installer leaves": {
			"4.18", files{".openshift_install_state.json": `{"*bootstrap.Bootstrap": {"Config": null},
				"*bootstrap.SingleNodeBootstrapInPlace": {"Config": ` + generated("4.18", onAWS).asIgnition() + `}}`},
			"match", "platform aws",
		},
		"what an agent-based installer leaves": {
			"4.6", files{".openshift_install_state.json": fmt.Sprintf(`{"*agent.OptionalInstallConfig": {"file": {"Filename": %q, "Data": %q}},
				"*manifests.ExtraManifests": {"FileList": [{"Filename": "openshift/g.yaml", "Data": %q}]}}`, configName, inBase64(onAWS), inBase64(featureGate))},
			"drift", "(openshift/g.yaml)",
		},

		"the installer's MachineConfiguration": {
			"4.19", installOf(files{"manifests/m.yaml": "{apiVersion: operator.openshift.io/v1, kind: MachineConfiguration, metadata: {name: cluster}}"}), "match", "",
		},
		"an image policy behind a gate": {"4.18", installOf(files{"openshift/p.yaml": "apiVersion: config.openshift.io/v1alpha1\n" + policy}), "unknown", "gate"},
		"an image policy that only bootstrap gets": {
			"4.20", installOf(files{"openshift/p.yaml": namespace + "---\n" + openshift + policy}), "drift", "input ClusterImagePolicy/signed",
		},
		"Azure Stack behind a proxy": {
			"4.18", files{configName: cluster + proxy + "platform: {azure: {cloudName: AzureStackCloud, armEndpoint: 'https://arm.example.com'}}"}, "match", "",
		},
		"a cloud CA that only the cluster reads": {
			"4.12", generated("4.12", onVSphere).edited("manifests/cloud-provider-config.yaml", `"data":{`, `"data":{"ca-bundle.pem":"PEM",`),
			"drift", "input ConfigMap/cloud-provider-config data.ca-bundle.pem",
		},
		"a cloud config that nothing names": {
			"4.18", generated("4.18", onVSphere).edited("manifests/cluster-infrastructure-02-config.yml", `"cloud-provider-config"`, `""`), "unknown", "spec.cloudConfig",
		},
		"the managed cloud config": {
			"4.18", installOf(files{"manifests/c.yaml": "{apiVersion: v1, kind: ConfigMap, metadata: {namespace: openshift-config-managed, name: kube-cloud-config}}"}),
			"unknown", "writes this ConfigMap anew",
		},
		"a placeholder for a certificate": {"4.18", files{configName: onAWS + proxy + "additionalTrustBundle: ${CA}"}, "match", "so a sample stands in"},
		"a field that the release lacks":  {"4.12", files{configName: onAWS + "cpuPartitioningMode: AllNodes"}, "match", "has no such field"},
		"spaces in noProxy":               {"4.18", files{configName: onAWS + "proxy: {httpProxy: 'http://p', noProxy: 'a, b'}"}, "exit 2", ":5: proxy.noProxy"},
		"a wildcard, where it is refused": {"4.5", files{configName: onAWS + "proxy: {httpProxy: 'http://p', noProxy: '*'}"}, "exit 2", "refuses *"},
		"a wildcard, where it is taken":   {"4.6", files{configName: onAWS + "proxy: {httpProxy: 'http://p', noProxy: '*'}"}, "match", ""},
		"every address as a network":      {"4.18", files{configName: onAWS + "networking: {machineCIDR: 0.0.0.0/0}"}, "exit 2", "not 0.0.0.0"},
	} {
		t.Run(name, func(t *testing.T) {
			if got := printed(t, test.release, test.files); !strings.HasPrefix(got, test.verdict) || !strings.Contains(got, test.detail) {
				t.Errorf("want %s with %q, got: %s", test.verdict, test.detail, got)
			}
		})
	}
}

func TestAWayOfSavingChangesNothing(t *testing.T) {
	ways := map[string]func(string) string{
		"CRLF":  func(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") },
		"a BOM": func(text string) string { return "\uFEFF" + text },
		"UTF-16": func(text string) string {
			return must.Get(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text))
		},
		"separators": func(text string) string { return "# a note\n---\n" + text + "\n---\n" },
		"JSON": func(text string) string {
			return string(must.Get(json.MarshalIndent(json.RawMessage(must.Get(yaml.YAMLToJSON([]byte(text)))), "", "\t")))
		},
	}
	for release, all := range map[string]files{
		"4.6":  installOf(files{"manifests/g.yaml": featureGate}),
		"4.16": installOf(files{"manifests/g.yaml": featureGate}),
		"4.18": installOf(files{"openshift/a.yaml": withArgument, "openshift/b.yaml": withArgument, "a.bu": butane}),
	} {
		want := printed(t, release, all)
		for way, save := range ways {
			for name, text := range all {
				if got := printed(t, release, all.with(files{name: save(text)})); got != want {
					t.Errorf("%s with %s:\n got %s\nwant %s", name, way, got, want)
				}
			}
		}
	}
}
