package testhost

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/mcosim/mcosim/internal/must"
	"github.com/mcosim/mcosim/sim/installer"
)

// unshare returns a wrapper that runs a set-up script in new namespaces, and
// then its arguments.
func unshare(t *testing.T, namespace, setUp string) []string {
	wrapper := []string{"unshare", "--map-root-user", namespace, "sh", "-c", setUp + ` && exec "$@"`, "sh"}
	if out, err := exec.Command(wrapper[0], append(wrapper[1:], "true")...).CombinedOutput(); err != nil {
		t.Skipf("needs user namespaces, unshare and ip: %v: %s", err, out)
	}
	return wrapper
}

func TestOnlyLoopbackIsUsed(t *testing.T) {
	h := newHost(t)
	if interfaces, _ := net.Interfaces(); slices.ContainsFunc(interfaces, leadsOut) {
		rerunWithoutNetwork(t)
		return
	}
	decoy, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	must.Do(t, err)
	defer decoy.Close()
	kubeconfig := filepath.Join(t.TempDir(), "kubeconfig")
	must.Do(t, os.WriteFile(kubeconfig, fmt.Appendf(nil, `
current-context: decoy
contexts: [{name: decoy, context: {cluster: decoy}}]
clusters: [{name: decoy, cluster: {server: "https://%s"}}]`, decoy.Addr()), 0o600))
	h.env = append(h.env, "KUBECONFIG="+kubeconfig, "USE_EXISTING_CLUSTER=true", "NO_PROXY=", "no_proxy=")
	for _, name := range []string{"HTTPS_PROXY", "HTTP_PROXY", "ALL_PROXY", "https_proxy", "http_proxy"} {
		h.env = append(h.env, name+"=http://"+decoy.Addr().String())
	}

	h.start("run", "--nodes", "process", "--variant", "bug",
		"featuregate-day0", "installer-ca-skew", "proxy-noproxy-skew", "techpreview-node-config", "kargs-scaleup").wantExit(0)

	// Connections queue in order, so the first must be this one.
	own, err := net.Dial("tcp", decoy.Addr().String())
	must.Do(t, err)
	defer own.Close()
	first, err := decoy.Accept()
	must.Do(t, err)
	defer first.Close()
	if first.RemoteAddr().String() != own.LocalAddr().String() {
		t.Errorf("the decoy had a connection from %s", first.RemoteAddr())
	}
}

func leadsOut(i net.Interface) bool { return i.Flags&(net.FlagUp|net.FlagLoopback) == net.FlagUp }

func rerunWithoutNetwork(t *testing.T) {
	self, err := os.Executable()
	must.Do(t, err)
	argv := append(unshare(t, "--net", "ip link set lo up"), self, "-test.run=^"+t.Name()+"$")
	if out, err := exec.CommandContext(t.Context(), argv[0], argv[1:]...).CombinedOutput(); err != nil {
		t.Errorf("in a network namespace: %v\n%s", err, out)
	}
}

func TestKilledServerIsTheHostsFault(t *testing.T) {
	for _, server := range []string{"kube-apiserver", "etcd"} {
		for stage, args := range map[string][]string{
			"running": {"run", "featuregate-day0", "--platform", "all", "--nodes", "process"},
			"holding": oneCase("--keep"),
		} {
			t.Run(server+"/"+stage, func(t *testing.T) {
				h := newHost(t)
				r := h.start(args...)
				r.reach(func() bool { return r.holds() || stage == "running" && r.said("featuregate-day0") })
				pid := h.pidOf("/" + server + " ")
				if pid == 0 {
					t.Fatalf("no %s among %v", server, h.processes())
				}
				must.Do(t, syscall.Kill(pid, syscall.SIGKILL))
				r.wantExit(3, server+" ended (signal: killed)")
				if stage == "running" && !r.said("1 failed") {
					t.Errorf("the totals hide the case that was cut short:\n%s", r)
				}
				h.wantNothingLeft()
			})
		}
	}
}

func TestFullDisk(t *testing.T) {
	onTmpfs := func(t *testing.T, size string) *host {
		h := newHost(t)
		h.wrapper = unshare(t, "--mount", fmt.Sprintf("mount -t tmpfs -o size=%s tmpfs %q", size, h.tmp))
		return h
	}
	t.Run("from the start", func(t *testing.T) {
		h := onTmpfs(t, "1m")
		h.start(oneCase()...).wantExit(3, "no space left", "TMPDIR")
		h.wantNoProcesses()
	})
	t.Run("in mid-run", func(t *testing.T) {
		h := onTmpfs(t, "160m")
		r := h.start("run", "featuregate-day0", "--platform", "all", "--nodes", "process")
		r.reach(func() bool { return r.said("featuregate-day0") })
		// This path leads into the run's mount namespace.
		filler, err := os.Create(fmt.Sprintf("/proc/%d/root%s/filler", r.cmd.Process.Pid, h.tmp))
		must.Do(t, err)
		defer filler.Close()
		// The run frees a case's disks as it ends, so the filling goes on.
		becomes(func() bool {
			for block := make([]byte, 4096); ; {
				if _, err := filler.Write(block); err != nil {
					return false
				}
			}
		}, r.ended)
		r.wantExit(3, "no space left")
		h.wantNoProcesses()
	})
}

func TestUnusableCache(t *testing.T) {
	for options, want := range map[string]string{"ro": "read-only file system", "size=1m": "no space left"} {
		t.Run(options, func(t *testing.T) {
			h, cache := newHost(t), t.TempDir()
			h.wrapper = append(unshare(t, "--mount", fmt.Sprintf("mount -t tmpfs -o %s tmpfs %q", options, cache)),
				"env", "KUBEBUILDER_ASSETS=", "PATH=", "MCOSIM_CACHE="+cache)
			h.start(oneCase()...).wantExit(3, want, "MCOSIM_CACHE")
			h.wantNothingLeft()
		})
	}
}

// An image's build leaves such a home behind, if it runs mcosim as root.
func TestAHomeThatWasUsedAndCannotBeWritten(t *testing.T) {
	h, cache := newHost(t), t.TempDir()
	h.wrapper = append(unshare(t, "--mount", fmt.Sprintf(
		"mount -t tmpfs tmpfs %q && mkdir %[1]q/kubebuilder-envtest && mount -o remount,ro %[1]q", cache)),
		"env", "XDG_CACHE_HOME="+cache)
	h.start(oneCase()...).wantExit(0)
}

func TestCommandsThatOnlyReadNeedNoFolder(t *testing.T) {
	h := newHost(t)
	config := filepath.Join(t.TempDir(), "install-config.yaml")
	must.Do(t, os.WriteFile(config, installer.SampleConfig("aws"), 0o600))
	// Not even root can make a folder under a file.
	h.env = append(h.env, "HOME="+config, "XDG_CACHE_HOME="+config, "TMPDIR="+config)
	h.start("version").wantExit(0, "mcosim")
	h.start("check", config, "--release", "4.20").wantExit(0)
}

func TestHostWithNoWritableFolderIsNamed(t *testing.T) {
	h := newHost(t)
	h.env = append(h.env, "HOME=/tmp", "XDG_CACHE_HOME=/tmp", "TMPDIR=/tmp")
	// The mounts may hide the program, so it is opened first.
	h.wrapper = unshare(t, "--mount", `exec 3<"$(which "$1")" && shift && set -- /proc/self/fd/3 "$@" &&
		for dir in /dev/shm /tmp /var/tmp; do mount -t tmpfs -o ro tmpfs $dir || exit; done`)
	h.start("version").wantExit(3, "no folder is writable", "TMPDIR")
}

func TestCtrlCEndsACommandThatIsReading(t *testing.T) {
	for _, command := range []string{"explain", "lint", "merge", "run", "check --release 4.20", "render --release 4.20 --pool worker"} {
		pipe := filepath.Join(t.TempDir(), "input.yaml")
		must.Do(t, syscall.Mkfifo(pipe, 0o600))
		r := newHost(t).start(append(strings.Fields(command), pipe)...)
		var writer *os.File
		r.reach(func() bool {
			writer, _ = os.OpenFile(pipe, os.O_WRONLY|syscall.O_NONBLOCK, 0) // which fails until there is a reader
			return writer != nil
		})
		must.Do(t, r.cmd.Process.Signal(os.Interrupt))
		r.wantExit(130, "interrupted")
		must.Do(t, writer.Close())
	}
}
