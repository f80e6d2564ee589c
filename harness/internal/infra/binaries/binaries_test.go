package binaries

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"context"
	"crypto/sha512"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/mcosim/mcosim/internal/exit"
)

const script = "#!/bin/sh\necho Version: 1.2.3\n"

// isolate hides the host's binaries, and returns an empty cache.
func isolate(t *testing.T) string {
	cache := t.TempDir()
	t.Setenv("MCOSIM_CACHE", cache)
	t.Setenv("KUBEBUILDER_ASSETS", "")
	t.Setenv("PATH", t.TempDir())
	return cache
}

func putScripts(t *testing.T, dir, text string, names ...string) string {
	for _, name := range names {
		if err := errors.Join(os.MkdirAll(dir, 0o700), os.WriteFile(filepath.Join(dir, name), []byte(text), 0o700)); err != nil {
			t.Error(err)
		}
	}
	return dir
}

func wantWorking(t *testing.T, dir string, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
	if version, err := Version(t.Context(), dir, APIServer); version != "1.2.3" {
		t.Errorf("Version = %q, %v", version, err)
	}
}

func wantFailure(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if exit.CodeOf(err) != exit.Environment || !strings.Contains(err.Error(), part) {
			t.Errorf("got %v, want an environment error with %q", err, part)
		}
	}
}

func TestFindOrder(t *testing.T) {
	cache := isolate(t)
	want := func(dir string) {
		t.Helper()
		if got, err := Find(); got != dir || err != nil {
			t.Errorf("Find = %q, %v; want %q", got, err, dir)
		}
	}
	want("")
	want(putScripts(t, os.Getenv("PATH"), script, APIServer, Etcd))
	want(putScripts(t, binDir(cache), script, APIServer, Etcd))

	named := putScripts(t, t.TempDir(), script, APIServer)
	t.Setenv("KUBEBUILDER_ASSETS", named)
	_, err := Find()
	wantFailure(t, err, "has no executable etcd")
	want(putScripts(t, named, script, Etcd))
}

func TestBinariesInSeparateFoldersOfPath(t *testing.T) {
	isolate(t)
	t.Setenv("PATH", putScripts(t, t.TempDir(), script, APIServer)+":"+putScripts(t, t.TempDir(), script, Etcd))
	dir, err := ensure(t.Context(), nil, []source{fromPath()})
	wantWorking(t, dir, err)
}

func scripted(t *testing.T, name, text string, calls *atomic.Int32) source {
	return source{name: name, get: func(_ context.Context, work string, _ io.Writer) (string, error) {
		calls.Add(1)
		return putScripts(t, work, text, APIServer, Etcd), nil
	}}
}

func TestADamagedCacheIsNamedAndRepaired(t *testing.T) {
	dir := putScripts(t, binDir(isolate(t)), script, Etcd)
	putScripts(t, dir, "\x7fELF", APIServer)
	wantFailure(t, Blame(t.Context(), dir), filepath.Join(dir, APIServer), "mcosim setup")
	var calls atomic.Int32
	for range 2 {
		dir, err := repair(t.Context(), io.Discard, []source{scripted(t, "good", script, &calls)})
		wantWorking(t, dir, err)
	}
	if err := Blame(t.Context(), dir); err != nil || calls.Load() != 1 {
		t.Errorf("got %v after %d downloads", err, calls.Load())
	}
}

func TestEnsureGetsWorkingBinariesOnce(t *testing.T) {
	isolate(t)
	var broken, good atomic.Int32
	sources := []source{scripted(t, "broken", "#!/bin/sh\nexit 1", &broken), scripted(t, "good", script, &good)}
	var runs sync.WaitGroup
	for range 4 {
		runs.Go(func() {
			if _, err := ensure(t.Context(), nil, sources); err != nil {
				t.Error(err)
			}
		})
	}
	runs.Wait()
	dir, err := Find()
	wantWorking(t, dir, err)
	if broken.Load() != 1 || good.Load() != 1 {
		t.Errorf("the sources were tried %d and %d times, want once", broken.Load(), good.Load())
	}
}

func TestEnsureSaysWhatItTried(t *testing.T) {
	cache := isolate(t)
	putScripts(t, os.Getenv("PATH"), "#!/bin/sh\necho no such channel; exit 1", "micromamba")
	sources := []source{fromPath(), fromConda(), fromEnvtest(mockIndex(t, "0000")), fromGoModules()}
	for i := range sources {
		sources[i].megabytes = 0
	}
	_, err := ensure(t.Context(), nil, sources)
	wantFailure(t, err, "PATH: no kube-apiserver", "no such channel", "checksum mismatch", "go is not on PATH", "Set KUBEBUILDER_ASSETS")
	if entries, _ := os.ReadDir(cache); len(entries) != 1 {
		t.Errorf("the cache holds %v, want the lock alone", entries)
	}
}

func TestUnusableCache(t *testing.T) {
	cache := isolate(t)
	_, err := ensure(t.Context(), nil, []source{{name: "huge", megabytes: math.MaxUint64}, {name: "never tried"}})
	wantFailure(t, err, "no space left", "MCOSIM_CACHE")

	t.Setenv("MCOSIM_CACHE", filepath.Join(cache, "setup.lock", "under-a-file"))
	_, err = ensure(t.Context(), nil, nil)
	wantFailure(t, err, "not a directory", "MCOSIM_CACHE")
}

// homeless returns the cache of a user whose home cannot be written, not even by root.
func homeless(t *testing.T) string {
	isolate(t)
	for name, value := range map[string]string{"MCOSIM_CACHE": "", "XDG_CACHE_HOME": "", "HOME": os.DevNull, "TMPDIR": t.TempDir()} {
		t.Setenv(name, value)
	}
	cache, err := CacheDir()
	if err != nil || filepath.Dir(cache) != os.TempDir() {
		t.Fatalf("CacheDir = %q, %v", cache, err)
	}
	return cache
}

func TestAUserWithNoHomeGetsTheBinariesOnce(t *testing.T) {
	homeless(t)
	dir, err := ensure(t.Context(), nil, []source{{get: func(_ context.Context, work string, _ io.Writer) (string, error) {
		return putScripts(t, work, script, APIServer, Etcd), nil
	}}})
	wantWorking(t, dir, err)
	dir, err = ensure(t.Context(), nil, nil)
	wantWorking(t, dir, err)
}

func TestATemporaryCacheMustBePrivate(t *testing.T) {
	for name, spoil := range map[string]func(string) error{
		"open to others": func(cache string) error { return os.Chmod(cache, 0o777) },
		"a link": func(cache string) error {
			return errors.Join(os.Rename(cache, cache+".moved"), os.Symlink(cache+".moved", cache))
		},
	} {
		t.Run(name, func(t *testing.T) {
			cache := homeless(t)
			putScripts(t, binDir(cache), script, APIServer, Etcd)
			if err := spoil(cache); err != nil {
				t.Fatal(err)
			}
			_, err := ensure(t.Context(), nil, nil)
			wantFailure(t, err, "not a private folder", "MCOSIM_CACHE")
		})
	}
}

func TestEnvtestDownload(t *testing.T) {
	isolate(t)
	dir, err := ensure(t.Context(), nil, []source{fromEnvtest(mockIndex(t, ""))})
	wantWorking(t, dir, err)
}

// mockIndex serves an index of envtest releases and its one archive. The index
// has the archive's true hash unless another is given.
func mockIndex(t *testing.T, hash string) string {
	var data bytes.Buffer
	zipped := gzip.NewWriter(&data)
	archive := tar.NewWriter(zipped)
	if err := errors.Join(archive.AddFS(os.DirFS(putScripts(t, t.TempDir(), script, APIServer, Etcd, kubectl))), archive.Close(), zipped.Close()); err != nil {
		t.Fatal(err)
	}
	if hash == "" {
		hash = fmt.Sprintf("%x", sha512.Sum512(data.Bytes()))
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/archive" {
			_, _ = w.Write(data.Bytes())
			return
		}
		fmt.Fprintf(w, "releases: {v%[1]s: {envtest-v%[1]s-%s-%s.tar.gz: {hash: %q, selfLink: 'http://%s/archive'}}}",
			envtestVersion, runtime.GOOS, runtime.GOARCH, hash, r.Host)
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func TestPinsMatchTheStampedVersion(t *testing.T) {
	module, err := pins.ReadFile("pins/go.mod.txt")
	if err != nil || !strings.Contains(string(module), "k8s.io/kubernetes "+moduleVersion) {
		t.Errorf("pins/go.mod.txt does not require Kubernetes %s (%v)", moduleVersion, err)
	}
}
