package server_test

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/mcosim/mcosim/internal/ignition"
	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/internal/must"
	"github.com/mcosim/mcosim/internal/release"
	"github.com/mcosim/mcosim/sim/bootstrap"
	"github.com/mcosim/mcosim/sim/internal/installtest"
	"github.com/mcosim/mcosim/sim/render"
	"github.com/mcosim/mcosim/sim/server"
)

const (
	kubeletCA  = "/etc/kubernetes/kubelet-ca.crt"
	kubeconfig = "kind: Config"
)

func bootstrapped(t testing.TB, name, values string) (*release.Profile, bootstrap.Output) {
	t.Helper()
	p, assets := installtest.Install{Release: name, Values: values}.Generate(t)
	return p, must.Get(installtest.Bootstrap(p, render.Extras{}, assets.Bootstrap))
}

func bootstrapServer(t *testing.T, name, values string) http.Handler {
	t.Helper()
	p, out := bootstrapped(t, name, values)
	return server.Bootstrap(p, out, []byte(kubeconfig), t.Logf)
}

func ask(handler http.Handler, method, path, spec string) *httptest.ResponseRecorder {
	request, response := httptest.NewRequest(method, path, nil), httptest.NewRecorder()
	if spec != "" {
		request.Header.Set("Accept", "application/vnd.coreos.ignition+json;version="+spec+", */*;q=0.1")
	}
	handler.ServeHTTP(response, request)
	return response
}

func files(raw []byte) map[string]string {
	contents := map[string]string{}
	for _, file := range must.Get(ignition.Parse(raw)).Storage.Files {
		contents[file.Path] = string(must.Get(ignition.Contents(file)))
	}
	return contents
}

func TestFilesAddedByEra(t *testing.T) {
	always := []string{mco.KubeconfigPath, mco.NodeAnnotationsPath}
	for name, want := range map[string][]string{
		"4.1":  {mco.PivotImagePath},
		"4.2":  {mco.PivotImagePath, mco.EncapsulatedPath},
		"4.4":  {mco.PivotImagePath, mco.EncapsulatedPath, mco.ServedConfigPath},
		"4.6":  {mco.EncapsulatedPath, mco.ServedConfigPath},
		"4.20": {mco.EncapsulatedPath, mco.ServedConfigPath, kubeletCA},
	} {
		p, out := bootstrapped(t, name, "")
		served := files(ask(server.Bootstrap(p, out, []byte(kubeconfig), t.Logf), "GET", "/config/master", "3.5.0").Body.Bytes())
		own := files(out.Rendered[0].Spec.Config.Raw)
		var added []string
		for path, contents := range served {
			if before, ok := own[path]; !ok || before != contents {
				added = append(added, path)
			}
		}
		want = append(want, always...)
		slices.Sort(want)
		slices.Sort(added)
		if diff := cmp.Diff(want, added); diff != "" || len(served) != len(own)+len(want) {
			t.Errorf("%s: %d files became %d; added (-want +got):\n%s", name, len(own), len(served), diff)
		}
		var seed map[string]string
		if err := json.Unmarshal([]byte(served[mco.NodeAnnotationsPath]), &seed); err != nil || seed[mco.CurrentConfig] != out.Rendered[0].Name || seed[mco.State] != mco.StateDone {
			t.Errorf("%s: the annotations are %v, %v", name, seed, err)
		}
		if served[mco.KubeconfigPath] != kubeconfig {
			t.Errorf("%s: the kubeconfig or the release values are wrong", name)
		}
	}
}

func TestSpecFollowsTheAcceptHeader(t *testing.T) {
	for _, test := range []struct{ release, values, asked, outer, inner string }{
		{"4.5", "", "3.1.0", "2.2.0", "2.2.0"},
		{"4.6", "", "", "2.2.0", "3.1.0"},
		{"4.6", "", "2.4.0", "2.2.0", "3.1.0"},
		{"4.6", "", "3.4.0", "3.1.0", "3.1.0"},
		{"4.20", "", "3.2.0", "3.2.0", "3.5.0"},
		{"4.20", "", "3.5.0", "3.5.0", "3.5.0"},
	} {
		body := ask(bootstrapServer(t, test.release, test.values), "GET", "/config/master", test.asked).Body.Bytes()
		var stub mcfgv1.MachineConfig
		if err := json.Unmarshal([]byte(files(body)[mco.EncapsulatedPath]), &stub); err != nil {
			t.Fatal(err)
		}
		if outer := must.Get(ignition.Version(body)); outer != test.outer || string(stub.Spec.Config.Raw) != string(ignition.Empty(test.inner)) || stub.Spec.OSImageURL == "" {
			t.Errorf("%+v: got %s around %+v", test, outer, stub.Spec)
		}
	}
}

func TestAnOlderConfigIsEncapsulatedInTheServersOwnSpec(t *testing.T) {
	_, older := bootstrapped(t, "4.5", "")
	p, _ := bootstrapped(t, "4.6", "server: {encapsulated: rendered}")
	body := ask(server.Bootstrap(p, older, []byte(kubeconfig), t.Logf), "GET", "/config/master", "2.2.0").Body.Bytes()
	if stub := files(body)[mco.EncapsulatedPath]; !strings.Contains(stub, string(ignition.Empty("3.1.0"))) {
		t.Errorf("got %s", stub)
	}
}

func TestStatusCodes(t *testing.T) {
	for _, test := range []struct {
		release, method, path, spec string
		want                        int
	}{
		{"4.3", "GET", "/config/worker", "", http.StatusOK},
		{"4.20", "GET", "/config/master", "3.6.0", http.StatusBadRequest},
		{"4.21", "GET", "/config/master", "3.6.0", http.StatusOK},
		{"4.3", "GET", "/config/infra", "", http.StatusNotFound},
		{"4.4", "GET", "/config/worker", "", http.StatusInternalServerError},
		{"4.6", "HEAD", "/config/master", "", http.StatusOK},
		{"4.6", "POST", "/config/master", "", http.StatusMethodNotAllowed},
		{"4.6", "GET", "/master", "", http.StatusNotFound},
		{"4.6", "GET", "/config/master", "3.0.0", http.StatusBadRequest},
		{"4.6", "GET", "/config/master", "4.0.0", http.StatusBadRequest},
	} {
		got := ask(bootstrapServer(t, test.release, ""), test.method, test.path, test.spec)
		if hasBody := test.method == "GET" && test.want == http.StatusOK; got.Code != test.want || (got.Body.Len() > 0) != hasBody {
			t.Errorf("%+v: got %d with %d bytes", test, got.Code, got.Body.Len())
		}
	}
}

func TestWhichConfigTheClusterServes(t *testing.T) {
	for _, test := range []struct {
		release string
		updated int32
		want    string
	}{{"4.5", 1, "old"}, {"4.6", 0, "old"}, {"4.6", 1, "new"}} {
		p, out := bootstrapped(t, test.release, "")
		pool, older, newer := out.Pools[1], mco.Copy(out.Rendered[1]), mco.Copy(out.Rendered[1])
		older.Name, newer.Name = "old", "new"
		pool.Status.Configuration.Name, pool.Spec.Configuration.Name, pool.Status.UpdatedMachineCount = "old", "new", test.updated
		handler := server.Cluster(p, installtest.Cluster(pool, older, newer), []byte(kubeconfig), t.Logf)
		if seed := files(ask(handler, "GET", "/config/worker", "").Body.Bytes())[mco.NodeAnnotationsPath]; !strings.Contains(seed, `"`+test.want+`"`) {
			t.Errorf("%+v: got %s", test, seed)
		}
	}
}

func TestARememberedResponseIsNeverStale(t *testing.T) {
	p, out := bootstrapped(t, "4.20", "")
	api := installtest.Cluster(out.Pools[1], out.Rendered[1], out.ControllerConfig)
	handler := server.Cluster(p, api, []byte(kubeconfig), t.Logf)
	get := func() *httptest.ResponseRecorder { return ask(handler, "GET", "/config/worker", "3.5.0") }
	if first, second := get(), get(); first.Code != http.StatusOK || first.Body.String() != second.Body.String() {
		t.Fatalf("got %d, or two different bodies", first.Code)
	}
	rotated := mco.Copy(out.ControllerConfig)
	rotated.Spec.KubeAPIServerServingCAData = []byte("rotated")
	if err := api.Patch(t.Context(), rotated, client.MergeFrom(out.ControllerConfig)); err != nil {
		t.Fatal(err)
	}
	if got := files(get().Body.Bytes())[kubeletCA]; got != "rotated" {
		t.Errorf("after a rotation the CA is %q", got)
	}
	if err := api.Delete(t.Context(), out.Rendered[1]); err != nil {
		t.Fatal(err)
	}
	if got := get().Code; got != http.StatusInternalServerError {
		t.Errorf("a deleted config got %d", got)
	}
}

func BenchmarkServe(b *testing.B) {
	for _, name := range []string{"4.5", "4.20"} {
		p, out := bootstrapped(b, name, "")
		start := func() http.Handler { return server.Bootstrap(p, out, []byte(kubeconfig), func(string, ...any) {}) }
		b.Run(name+"/first", func(b *testing.B) {
			for b.Loop() {
				ask(start(), "GET", "/config/master", "3.5.0")
			}
		})
		b.Run(name+"/again", func(b *testing.B) {
			for handler := start(); b.Loop(); {
				ask(handler, "GET", "/config/master", "3.5.0")
			}
		})
	}
}
