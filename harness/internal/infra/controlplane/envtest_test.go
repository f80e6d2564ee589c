package controlplane

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	apiextv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/envtest"

	"github.com/mcosim/mcosim/harness/internal/dev/testhost"
	"github.com/mcosim/mcosim/harness/internal/infra/binaries"
	"github.com/mcosim/mcosim/internal/exit"
	"github.com/mcosim/mcosim/internal/loopback"
	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/internal/must"
)

func TestEnvtest(t *testing.T) {
	// A socket's address cannot hold a path this long.
	long := filepath.Join(t.TempDir(), strings.Repeat("long folder ", 10))
	must.Do(t, os.Mkdir(long, 0o700))
	t.Setenv("TMPDIR", long)
	t.Setenv("ETCD_DATA_DIR", "/must/be/ignored")
	t.Setenv("TEST_ASSET_ETCD", "/must/be/ignored")
	b := startBackend(t, StartEnvtest)
	conform(t, b, check{"a client without credentials is refused", func(t *testing.T, b backend) {
		_, err := kubernetes.NewForConfigOrDie(rest.AnonymousClientConfig(b.Config())).ServerVersion()
		if !apierrors.IsForbidden(err) {
			t.Errorf("got %v, want forbidden", err)
		}
	}}, check{"etcd's port serves no data", func(t *testing.T, b backend) {
		etcd := b.ControlPlane.(*envtestPlane).servers.Etcd.URL
		response, err := http.Post(etcd.JoinPath("v3/kv/range").String(), "application/json", strings.NewReader(`{"key":"Lw=="}`))
		must.Do(t, err)
		defer response.Body.Close()
		if response.StatusCode != http.StatusNotFound {
			t.Errorf("got %s, want not found", response.Status)
		}
	}})

	t.Run("a killed API server is lost", func(t *testing.T) {
		b.ControlPlane.(*envtestPlane).guards[1].Kill()
		err := <-b.Lost()
		if exit.CodeOf(err) != exit.Environment || !strings.Contains(err.Error(), "kube-apiserver ended") {
			t.Errorf("Lost yielded %v", err)
		}
	})
}

// fakeBinaries stands shell scripts in for the servers.
func fakeBinaries(t *testing.T, etcd, apiServer string) {
	dir := t.TempDir()
	must.Do(t, os.WriteFile(filepath.Join(dir, binaries.Etcd), []byte("#!/bin/sh\n"+etcd), 0o700))
	must.Do(t, os.WriteFile(filepath.Join(dir, binaries.APIServer), []byte("#!/bin/sh\n"+apiServer), 0o700))
	t.Setenv("KUBEBUILDER_ASSETS", dir)
}

const hang = "exec /bin/sleep 600"

func TestEnvtestShowsWhyAServerEnded(t *testing.T) {
	for _, tc := range []struct{ name, etcd, apiServer, want string }{
		{"etcd", "echo bad flag >&2; exit 2", hang, "etcd ended (exit status 2); its last output:\n    bad flag"},
		{"API server", hang, "echo bad key; exit 1", "kube-apiserver ended (exit status 1); its last output:\n    bad key"},
		{"full disk", "echo no space left on device; exit 1", hang, "set TMPDIR"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			fakeBinaries(t, tc.etcd, tc.apiServer)
			o := testhost.Owner(t)
			_, err := StartEnvtest(t.Context(), Options{Owner: o})
			if exit.CodeOf(err) != exit.Environment || !strings.Contains(err.Error(), tc.want) {
				t.Errorf("got %v, want %q", err, tc.want)
			}
			if left, _ := filepath.Glob(filepath.Join(o.Dir(), "envtest*")); len(left) > 0 {
				t.Errorf("left %q", left)
			}
		})
	}
}

func TestEnvtestStartCanBeCancelled(t *testing.T) {
	fakeBinaries(t, hang, hang)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := StartEnvtest(ctx, Options{Owner: testhost.Owner(t)}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want the context's error", err)
	}
}

func BenchmarkEnvtestCycle(b *testing.B) {
	options := Options{Owner: testhost.Owner(b)}
	for b.Loop() {
		plane, err := StartEnvtest(b.Context(), options)
		if err != nil {
			b.Fatal(err)
		}
		if err := errors.Join(plane.Reset(b.Context()), plane.Close()); err != nil {
			b.Fatal(err)
		}
	}
}

// BenchmarkEtcdShortcuts is the case for envtest_etcd.go: each job done in etcd, and through the API server.
func BenchmarkEtcdShortcuts(b *testing.B) {
	plane, err := StartEnvtest(b.Context(), Options{Owner: testhost.Owner(b)})
	must.Do(b, err)
	defer plane.Close()
	c, err := loopback.Connect(plane.Kubeconfig())
	must.Do(b, err)
	throughAPI := &kindPlane{kinds: mco.Kinds(), core: kubernetes.NewForConfigOrDie(plane.Config()), metadata: metadata.NewForConfigOrDie(plane.Config())}
	for name, reset := range map[string]func(context.Context) error{"etcd": plane.Reset, "API": throughAPI.Reset} {
		b.Run("reset/"+name, func(b *testing.B) {
			for b.Loop() {
				b.StopTimer()
				for i := range 60 { // about as many objects as an install makes
					must.Do(b, c.Create(b.Context(), &mcfgv1.MachineConfig{ObjectMeta: metav1.ObjectMeta{Name: fmt.Sprint("config-", i)}}))
				}
				b.StartTimer()
				must.Do(b, reset(b.Context()))
			}
		})
	}
	serial := 0
	for name, install := range map[string]func(*mco.Kind) error{
		"etcd": func(kind *mco.Kind) error {
			etcd := must.Get(newStore(plane.(*envtestPlane).dir, []*mco.Kind{kind}))
			return errors.Join(etcd.seed(b.Context()), etcd.client.Close())
		},
		"API": func(kind *mco.Kind) error {
			_, err := envtest.InstallCRDs(plane.Config(), envtest.CRDInstallOptions{CRDs: []*apiextv1.CustomResourceDefinition{definition(kind)}})
			return err
		},
	} {
		b.Run("first object of a new kind/"+name, func(b *testing.B) {
			for b.Loop() {
				serial++
				kind := &mco.Kind{GVK: mcfgv1.GroupVersion.WithKind(fmt.Sprint("Thing", serial)), Plural: fmt.Sprint("things", serial)}
				must.Do(b, install(kind))
				must.Do(b, awaitKinds(b.Context(), plane.Config(), []*mco.Kind{kind}))
				body := fmt.Appendf(nil, `{"apiVersion": %q, "kind": %q, "metadata": {"name": "a"}}`, mcfgv1.GroupVersion, kind.GVK.Kind)
				must.Do(b, throughAPI.core.Discovery().RESTClient().Post().AbsPath("/apis", mcfgv1.GroupVersion.String(), kind.Plural).Body(body).Do(b.Context()).Error())
			}
		})
	}
}
