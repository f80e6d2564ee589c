package check_test

import (
	"fmt"
	"strings"
	"testing"
)

// config is a MachineConfig whose spec has these fields.
func config(name, role, fields string) string {
	return fmt.Sprintf("%skind: MachineConfig\nmetadata: {name: %s, labels: {machineconfiguration.openshift.io/role: %s}}\nspec: {%s}\n", mcfg, name, role, fields)
}

// writing is the field of a MachineConfig that writes one file.
func writing(path, text string) string {
	return fmt.Sprintf("config: {ignition: {version: 3.1.0}, storage: {files: [{path: %s, mode: 420, contents: {source: 'data:,%s'}}]}}", path, text)
}

// clashing is the field of a MachineConfig on which Ignition fails: the OS ships that file.
const clashing = "config: {ignition: {version: 3.1.0}, storage: {files: [{path: /etc/logrotate.conf, overwrite: false, contents: {source: 'data:,a'}}]}}"

func ofSize(name, role string, kib int) string {
	return config(name, role, writing("/etc/"+name, strings.Repeat("a", kib<<10)))
}

// A report starts with its verdict, has each of shows, and lacks hides.
type report struct {
	release string
	files   files
	verdict string
	shows   []string
	hides   string
}

type shows = []string

func expectReports(t *testing.T, tests map[string]report) {
	for name, want := range tests {
		t.Run(name, func(t *testing.T) {
			got := printed(t, want.release, want.files)
			holds := strings.HasPrefix(got, want.verdict) && (want.hides == "" || !strings.Contains(got, want.hides))
			for _, part := range want.shows {
				holds = holds && strings.Contains(got, part)
			}
			if !holds {
				t.Errorf("want %s with %q and without %q, got: %s", want.verdict, want.shows, want.hides, got)
			}
		})
	}
}

func TestOnlyAHealthyInstallMatches(t *testing.T) {
	beside := func(more files) files { return installOf(files{"openshift/innocent.yaml": withArgument}).with(more) }
	const innocent = "innocent.yaml"
	expectReports(t, map[string]report{
		"the name of a generated config": {
			"5.0", files{"own.yaml": config("00-master", "master", "kernelArguments: [nosmt]")}, "drift", shows{"- nosmt", "Rename MachineConfig/00-master (own.yaml)"}, "",
		},
		"the name of another, with a file": {
			"4.12", beside(files{"openshift/own.yaml": config("01-master-kubelet", "master", writing("/etc/a", "a"))}), "drift", shows{"/etc/a", "Rename"}, innocent,
		},
		"the name of a worker's generated config": {
			"4.18", files{"own.yaml": config("00-worker", "worker", "kernelArguments: [a]")}, "match", shows{"(own.yaml): the controller generates"}, "",
		},
		"configs that etcd takes only apart": {
			"4.20", beside(files{"openshift/a.yaml": ofSize("a", "master", 800), "openshift/b.yaml": ofSize("b", "master", 800)}),
			"fails", shows{"openshift/a.yaml openshift/b.yaml reason", "request is too large"}, innocent,
		},
		"the same for workers": {
			"4.20", installOf(files{"a.yaml": ofSize("a", "worker", 800), "b.yaml": ofSize("b", "worker", 800)}), "fails", shows{"pool worker", "too large"}, "",
		},
		"a config that real templates may make too large": {"4.20", installOf(files{"a.yaml": ofSize("a", "master", 1400)}), "unknown", shows{"etcd"}, ""},
		"a file that Ignition cannot write on a master": {
			"4.18", beside(files{"openshift/clash.yaml": config("a", "master", clashing)}), "fails", shows{"openshift/clash.yaml", "master-0 never joins", "/etc/logrotate.conf"}, innocent,
		},
		"a config that the server cannot serve": {
			"4.18", beside(files{"openshift/x.yaml": config("a", "master", "config: {ignition: {version: 3.1.0}, storage: {files: [{path: /etc/a, append: [{source: 'data:,a'}]}]}}")}),
			"fails", shows{"openshift/x.yaml", "master-0 never joins", "couldn't get config"}, innocent,
		},
		"an argument that the daemon does not find again": {
			"4.18", beside(files{"openshift/x.yaml": config("a", "master", `kernelArguments: ['b="c d"']`)}), "fails", shows{"openshift/x.yaml", "master-0 is Degraded"}, innocent,
		},
		"a clash on a worker": {"4.18", installOf(files{"clash.yaml": config("a", "worker", clashing)}), "fails", shows{"worker-0 never joins"}, ""},
		"the same where there is no worker": {
			"4.18", files{configName: onAWS + "compute: [{name: worker, replicas: 0}]", "clash.yaml": config("a", "worker", clashing)}, "match", nil, "",
		},
		"a failure beside what is not modelled": {
			"4.18", installOf(files{"clash.yaml": config("a", "master", clashing), "p.yaml": performance}), "fails", shows{"PerformanceProfile"}, "",
		},
		"a bundle that the Proxy names and nothing gives": {
			"4.20", beside(files{"manifests/cluster-proxy-01-config.yaml": openshift + "kind: Proxy\nmetadata: {name: cluster}\nspec: {trustedCA: {name: absent}}"}),
			"fails", shows{"cluster-proxy-01-config.yaml", `"absent" not found`}, innocent,
		},
		"a bad name on a kind with no bearing": {
			"4.18", beside(files{"openshift/n.yaml": strings.Replace(namespace, "mine", "My_Own", 1)}), "stops", shows{"openshift/n.yaml program cluster-bootstrap", "metadata.name"}, "",
		},
		"a colon in a role's name": {
			"4.18", beside(files{"openshift/r.yaml": "{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: 'a:b'}}"}), "match", nil, "",
		},
		"a kustomization among the installer's manifests": {
			"4.18", beside(files{"openshift/kustomization.yaml": "{apiVersion: kustomize.config.k8s.io/v1beta1, kind: Kustomization, resources: [innocent.yaml]}"}),
			"stops", shows{"openshift/kustomization.yaml"}, "",
		},
	})
}

func TestEveryErrorNamesItsFile(t *testing.T) {
	beside := func(text string) files {
		return installOf(files{"a.yaml": withArgument, "culprit.yaml": text, "z.yaml": workerMC})
	}
	singleton := func(kind, spec string) string {
		return openshift + "kind: " + kind + "\nmetadata: {name: cluster}\nspec: " + spec
	}
	named, stops := "exit 2: culprit.yaml: ", shows{"host. culprit.yaml program"}
	expectReports(t, map[string]report{
		"a name":              {"4.15", beside(config("50_Motd", "master", "")), named, shows{"metadata.name"}, ""},
		"a label":             {"4.15", beside(config("a", "$role", "")), named, shows{"metadata.labels"}, ""},
		"a size":              {"4.15", beside(ofSize("a", "other", 1600)), named, shows{"too large"}, ""},
		"an Ignition version": {"4.15", beside(config("a", "master", "config: {ignition: {version: 9.9.9}}")), named, nil, "openshift/"},
		"a feature set":       {"4.14", beside(singleton("FeatureGate", "{featureSet: Nope}")), named, shows{"Nope"}, ""},
		"the same in the install-config": {
			"4.14", files{configName: onAWS + "featureSet: Nope", "a.yaml": withArgument}, "exit 2: install-config.yaml: ", shows{"Nope"}, "",
		},
		"a cgroup mode":    {"4.15", beside(singleton("Node", "{cgroupMode: v3}")), "stops", stops, ""},
		"registry sources": {"4.15", beside(singleton("Image", "{registrySources: {allowedRegistries: [a], blockedRegistries: [b]}}")), "stops", stops, ""},
	})
}

func TestAVerdictSaysWhatItTakesFromTheStandIn(t *testing.T) {
	key := "config: {ignition: {version: 3.1.0}, passwd: {users: [{name: core, sshAuthorizedKeys: [mine]}]}}"
	expectReports(t, map[string]report{
		"nothing":            {"4.16", files{"a.yaml": withArgument}, "match", nil, "depends on"},
		"an SSH key":         {"4.16", files{"a.yaml": config("99-master-ssh", "master", key)}, "unknown", shows{"depends on with an sshKey", "a.yaml"}, "fips"},
		"the same, as drift": {"4.12", files{"a.yaml": config("99-master-ssh", "master", key)}, "unknown", shows{"sshKey in the install-config, the install drifts"}, ""},
		"the installer's own file": {
			"4.16", files{"openshift/99_openshift-machineconfig_99-master-ssh.yaml": config("99-master-ssh", "master", key)}, "match", nil, "depends on",
		},
		"FIPS":                  {"4.16", files{"a.yaml": config("99-worker-fips", "worker", "kernelArguments: [a]")}, "match", shows{"depends on with fips"}, "sshKey"},
		"workers":               {"4.16", files{"a.yaml": config("a", "worker", clashing)}, "fails", shows{"with no compute replicas"}, ""},
		"a real install-config": {"4.16", installOf(files{"a.yaml": config("99-master-ssh", "master", key)}), "match", nil, "depends on"},
	})
}

func TestEachLayoutIsReadAsItsConsumerReadsIt(t *testing.T) {
	fatal := config("a", "master", clashing)
	agent := func(more files) files { return installOf(files{"agent-config.yaml": agentConfig}).with(more) }
	object := func(apiVersion, kind, rest string) files {
		return installOf(files{"manifests/o.yaml": fmt.Sprintf("{apiVersion: %s, kind: %s, metadata: {name: o}, %s}", apiVersion, kind, rest)})
	}
	expectReports(t, map[string]report{
		"the agent and manifests/":                                  {"4.16", agent(files{"manifests/a.yaml": fatal}), "match", shows{"manifests/ (a.yaml): the agent-based installer"}, ""},
		"the agent and openshift/":                                  {"4.16", agent(files{"openshift/a.yml": fatal}), "fails", shows{"openshift/a.yml"}, ""},
		"the agent and JSON":                                        {"4.16", agent(files{"openshift/a.json": fatal}), "match", shows{"left out openshift/a.json"}, ""},
		"the agent and an empty first document":                     {"4.16", agent(files{"openshift/a.yaml": "---\n# a\n---\n" + withArgument}), "match", nil, ""},
		"the agent renames what would replace the installer's file": {"4.18", agent(files{"openshift/99_feature-gate.yaml": featureGate}), "stops", nil, ""},
		"the agent's own objects":                                   {"4.16", installOf(files{"cluster-manifests/a.yaml": namespace}), "unknown", shows{"cluster-manifests/"}, ""},
		"an installer directory named openshift": {
			"4.16", files{"openshift/" + configName: onAWS, "openshift/openshift/a.yaml": fatal}, "fails", shows{"platform aws", "openshift/openshift/a.yaml"}, "",
		},

		"ZTP's subfolder": {"4.15", files{"a.yaml": withArgument, "workload/t.yaml": config("02-$mcp", "$mcp", "")}, "match", shows{"left out workload/ (t.yaml)"}, ""},
		"ZTP's template":  {"4.15", files{"a.yaml": withArgument, "b.yaml.tmpl": config("b", "{{ .Role }}", "")}, "unknown", shows{"b.yaml.tmpl"}, ""},
		"ZTP's policy":    {"4.15", files{"a.yaml": withArgument, "p.yaml": "{apiVersion: ran.openshift.io/v1, kind: PolicyGenTemplate, spec: MachineConfig}"}, "match", nil, ""},
		"ZTP's site":      {"4.15", files{"s.yaml": "{apiVersion: ran.openshift.io/v1, kind: SiteConfig}"}, "unknown", shows{"makes an install-config"}, ""},
		"a patch for the assisted service": {
			"4.15", files{"c.yaml": "{apiVersion: v1, kind: ConfigMap, metadata: {name: c}, data: {a.yml.patch: '[]'}}"}, "unknown", shows{"a.yml.patch"}, "",
		},
		"a folder of folders": {"4.15", files{"n.yaml": namespace, "a/a.yaml": withArgument, "b/c/d.yaml": fatal}, "fails", shows{"b/c/d.yaml"}, ""},

		"a host's Butane file":         {"4.20", installOf(files{"w.bu": "variant: fcos\nversion: 1.5.0"}), "match", shows{"w.bu: this variant"}, "into openshift/"},
		"the same among the manifests": {"4.20", installOf(files{"openshift/w.yaml": "variant: fcos\nversion: 1.5.0"}), "stops", shows{"Move it out"}, ""},
		"the rest of a project": {
			"4.16", installOf(files{
				"templates/haproxy.j2": "{% a %}", "dnsmasq.j2": "{{ a }}", "openshift.cfg.tpl": "apiVersion", "sha256sum.txt.gpg": "\x85",
				"play.yml": "- name: {{ a }}: b", "notes.yaml": "a: b: c", "day2/a.yaml": fatal,
				"backup.yaml": onVSphere, "install-config.tmpl": onVSphere, "mirror.yaml": "{apiVersion: mirror.openshift.io/v1alpha2, kind: ImageSetConfiguration}",
			}), "match", shows{"platform aws", "left out day2/ (a.yaml)"}, "",
		},
		"a template of a manifest": {"4.16", installOf(files{"a.j2": config("{{ a }}", "master", "")}), "unknown", shows{"a.j2: a template"}, ""},
		"the same, named as YAML":  {"4.16", installOf(files{"a.yaml": "{% if a %}\n" + withArgument}), "unknown", shows{"a.yaml: a template"}, ""},
		"a broken manifest":        {"4.16", installOf(files{"a.yaml": withArgument + "a: b: c"}), "exit 2", shows{"a.yaml:5"}, ""},

		"a network plugin":           {"4.20", object("operator.tigera.io/v1", "Installation", "spec: {}"), "match", nil, ""},
		"another operator's object":  {"4.20", object("ptp.openshift.io/v1", "PtpConfig", "spec: {}"), "match", nil, ""},
		"a role for MachineConfigs":  {"4.20", object("rbac.authorization.k8s.io/v1", "ClusterRole", "rules: [{resources: [machineconfigs]}]"), "unknown", shows{"mentions"}, ""},
		"a kind in a misspelt group": {"4.20", object("config.opneshift.io/v1", "FeatureGate", "spec: {}"), "unknown", shows{"does not know"}, ""},
	})
}
