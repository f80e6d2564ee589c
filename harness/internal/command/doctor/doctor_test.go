package doctor

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/mcosim/mcosim/harness/internal/dev/testhost"
	"github.com/mcosim/mcosim/harness/internal/infra/binaries"
)

// bareHost hides the binaries and the engines.
func bareHost(t *testing.T) {
	empty := t.TempDir()
	for name, value := range map[string]string{
		"PATH": empty, "MCOSIM_CACHE": empty, "KUBEBUILDER_ASSETS": "",
		"CONTAINER_HOST": "", "CONTAINERS_CONF": os.DevNull, "DOCKER_HOST": "unix://" + empty + "/absent.sock",
	} {
		t.Setenv(name, value)
	}
}

func want(t *testing.T, report Report, name string, status Status, cure string) {
	t.Helper()
	for _, check := range report.Checks {
		if check.Name == name && check.Status == status && strings.Contains(check.Cure, cure) {
			return
		}
	}
	t.Errorf("want %s to be %s with a cure of %q, got %+v", name, status, cure, report.Checks)
}

func TestBareHostIsUsable(t *testing.T) {
	bareHost(t)
	report := Examine(t.Context(), "")
	want(t, report, "binaries", Warning, "mcosim setup")
	want(t, report, "--nodes podman", Warning, "Install podman")
	want(t, report, "--nodes docker", Warning, "Start Docker")
	want(t, report, "--backend kind", Warning, "Install and start")
	if !report.Usable {
		t.Error("warnings made the host unusable")
	}
}

func TestFailures(t *testing.T) {
	for _, tc := range []struct{ variable, check, cure string }{
		{"KUBEBUILDER_ASSETS", "binaries", "unset it"},
		{"MCOSIM_CACHE", "binaries", "Set MCOSIM_CACHE"},
		{"TMPDIR", "temporary folder", "Set TMPDIR"},
	} {
		t.Run(tc.variable, func(t *testing.T) {
			bareHost(t)
			t.Setenv(tc.variable, os.DevNull+"/no-folder")
			report := Examine(t.Context(), "")
			want(t, report, tc.check, Failed, tc.cure)
			if report.Usable {
				t.Error("the host counts as usable")
			}
		})
	}
}

func TestAJobWithoutUserNamespacesIsToldItsSetting(t *testing.T) {
	check := checkSandbox(t.Context())
	if check.Status != OK {
		want(t, Report{Checks: []Check{check}}, check.Name, Warning, "nested_podman: true")
		return
	}
	if _, err := exec.LookPath("unshare"); err != nil {
		t.Skip("the test needs unshare")
	}
	// The limit is that of the new namespace alone.
	denied := exec.CommandContext(t.Context(), "unshare", "--map-root-user", "sh", "-c",
		`echo 0 >/proc/sys/user/max_user_namespaces && exec "$@"`, "sh", os.Args[0], "-test.run=^"+t.Name()+"$")
	if out, err := denied.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
}

func TestControlPlaneIsReallyStarted(t *testing.T) {
	dir, err := binaries.Ensure(t.Context(), t.Output())
	if err != nil {
		t.Fatal(err)
	}
	bareHost(t)
	t.Setenv("KUBEBUILDER_ASSETS", dir)
	want(t, Examine(t.Context(), ""), "--backend envtest", OK, "")

	// These report a version, and do nothing else.
	fakes := t.TempDir()
	for _, name := range []string{binaries.APIServer, binaries.Etcd} {
		if err := os.WriteFile(filepath.Join(fakes, name), []byte("#!/bin/sh\necho v1"), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("KUBEBUILDER_ASSETS", fakes)
	want(t, Examine(t.Context(), ""), "--backend envtest", Failed, "KUBEBUILDER_ASSETS")
}

func TestWithEngines(t *testing.T) {
	for _, engine := range []string{"podman", "docker", "kind"} {
		testhost.Require(t, engine)
	}
	report := Examine(t.Context(), "")
	for _, name := range []string{"--nodes podman", "--nodes docker", "--backend kind"} {
		want(t, report, name, OK, "")
	}
}

func TestPrintLowLimit(t *testing.T) {
	dir := t.TempDir()
	for name, value := range map[string]string{"max_user_instances": "128\n", "max_user_watches": "8192\n"} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(value), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	var out strings.Builder
	if err := (Report{Checks: checkInotify(dir)}).Print(&out, false); err != nil {
		t.Fatal(err)
	}
	const want = `✓ fs.inotify.max_user_instances: 128
! fs.inotify.max_user_watches: 8192
    kind needs more: run sysctl fs.inotify.max_user_watches=65536
`
	if diff := cmp.Diff(want, out.String()); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
