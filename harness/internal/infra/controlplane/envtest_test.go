package controlplane

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"

	"github.com/mcosim/mcosim/harness/internal/dev/testhost"
	"github.com/mcosim/mcosim/harness/internal/infra/binaries"
	"github.com/mcosim/mcosim/internal/exit"
)

func TestEnvtest(t *testing.T) {
	// A socket's address cannot hold a path this long.
	long := filepath.Join(t.TempDir(), strings.Repeat("long folder ", 10))
	must(t, os.Mkdir(long, 0o700))
	t.Setenv("TMPDIR", long)
	t.Setenv("ETCD_DATA_DIR", "/must/be/ignored")
	t.Setenv("TEST_ASSET_ETCD", "/must/be/ignored")
	b := startBackend(t, StartEnvtest)
	conform(t, b, check{"a client without credentials is refused", func(t *testing.T, b backend) {
		_, err := kubernetes.NewForConfigOrDie(rest.AnonymousClientConfig(b.Config())).ServerVersion()
		if !apierrors.IsUnauthorized(err) {
			t.Errorf("got %v, want unauthorized", err)
		}
	}})

	t.Run("a killed API server is lost", func(t *testing.T) {
		b.Plane.(*envtestPlane).servers[1].Stop()
		err := <-b.Lost()
		if exit.CodeOf(err) != exit.Environment || !strings.Contains(err.Error(), "kube-apiserver ended (signal: killed)") {
			t.Errorf("Lost yielded %v", err)
		}
	})
}

// fakeBinaries stands shell scripts in for the servers.
func fakeBinaries(t *testing.T, etcd, apiServer string) {
	dir := t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, binaries.Etcd), []byte("#!/bin/sh\n"+etcd), 0o700))
	must(t, os.WriteFile(filepath.Join(dir, binaries.APIServer), []byte("#!/bin/sh\n"+apiServer), 0o700))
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
