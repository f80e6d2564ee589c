package check_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"github.com/mcosim/mcosim/harness/internal/command/check"
	"github.com/mcosim/mcosim/internal/must"
)

func TestAKustomizationIsBuilt(t *testing.T) {
	const k = "kustomization.yaml"
	base := files{"base/" + k: "resources: [mc.yaml]", "base/mc.yaml": config("a", "master", writing("/etc/a", "a"))}
	fatal := config("a", "master", clashing)
	patched := base.with(files{"prod/" + k: "{resources: [../base], patches: [{path: p.yaml}]}", "prod/p.yaml": fatal})
	expectReports(t, map[string]report{
		"a list of files": {
			"4.20", files{k: "resources: [a.yaml]", "a.yaml": withArgument, "b.yaml": fatal}, "match", shows{"left out b.yaml: kustomization.yaml does not list it"}, "a.yaml:",
		},
		"several objects in a file": {"4.20", files{k: "resources: [a.yaml]", "a.yaml": workerMC + "---\n" + withArgument}, "match", nil, "left out"},
		"a base in a subfolder":     {"4.20", base.with(files{k: "resources: [base]", "base/mc.yaml": fatal}), "fails", shows{"base/mc.yaml"}, ""},
		"an overlay and its base":   {"4.20", patched, "fails", shows{"base/mc.yaml", "/etc/logrotate.conf"}, ""},
		"two overlays of a base":    {"4.20", patched.with(files{"test/" + k: "resources: [../base]"}), "unknown", shows{"shares a base"}, ""},
		"two that share nothing":    {"4.20", base.with(files{"b/" + k: "resources: [b.yaml]", "b/b.yaml": workerMC}), "match", nil, ""},
		"one in manifests/":         {"4.20", files{"manifests/" + k: "resources: [a.yaml]", "manifests/a.yaml": fatal}, "fails", shows{"manifests/a.yaml"}, ""},
		"a ConfigMap of manifests": {
			"4.6", files{k: "configMapGenerator: [{name: c, files: [extra/g.yaml]}]", "extra/g.yaml": featureGate}, "drift", shows{"/g.yaml)"}, "",
		},
		"a Secret with the install-config": {
			"4.20", files{k: "secretGenerator: [{name: s, files: [install-config.yaml]}]", configName: onAWS}, "match", shows{"platform aws"}, "",
		},
		"a plugin":       {"4.20", files{k: "generators: [site.yaml]", "site.yaml": "{apiVersion: ran.openshift.io/v1, kind: SiteConfig}"}, "unknown", shows{"plugin"}, ""},
		"a chart":        {"4.20", files{k: "helmCharts: [{name: a}]"}, "unknown", shows{"Helm"}, ""},
		"a missing file": {"4.20", files{k: "resources: [gone.yaml]"}, "exit 2: kustomization.yaml: gone.yaml: file does not exist", nil, ""},
		"a broken file":  {"4.20", base.with(files{k: "resources: [base]", "base/mc.yaml": "a: b\nc: d: e"}), "exit 2: kustomization.yaml: base/mc.yaml:2: ", nil, ""},
		"a cycle":        {"4.20", files{"a/" + k: "resources: [../b]", "b/" + k: "resources: [../a]"}, "unknown", nil, ""},
		"a broken patch": {"4.20", base.with(files{k: "{resources: [base], patches: [{patch: hunter2}]}"}), "exit 2: kustomization.yaml: ", nil, "hunter2"},
	})
}

func TestAKustomizationFetchesNothing(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { t.Errorf("%s was fetched", r.URL) }))
	defer server.Close()
	for _, field := range []string{
		"resources: [%q]", "bases: [%q]", "components: [%q]", "crds: [%q]", "configurations: [%q]", "openapi: {path: %q}",
		"patches: [{path: %q}]", "patchesStrategicMerge: [%q]", "patchesJson6902: [{path: %q, target: {name: a}}]", "replacements: [{path: %q}]",
		"configMapGenerator: [{name: a, files: ['key=%s']}]", "configMapGenerator: [{name: a, env: %q}]", "secretGenerator: [{name: a, envs: [%q]}]",
		"generators: [%q]", "validators: [%q]", "transformers: ['{apiVersion: builtin, kind: PatchTransformer, metadata: {name: a}, path: %q}']",
	} {
		for _, address := range []string{server.URL + "/a.yaml", strings.ToUpper(server.URL) + "/a/b.git"} {
			// The kustomization is a base's, and behind a link.
			files{"kustomization.yaml": "resources: [base]", "base/linked": fmt.Sprintf(field, address)}.enter(t)
			must.Do(t, os.Symlink("linked", "base/kustomization.yaml"))
			if got := must.Get(check.Load("kustomization.yaml")).NotModelled; !holds(got, "base/kustomization.yaml") {
				t.Errorf("%s: got %q", field, got)
			}
		}
	}
}
