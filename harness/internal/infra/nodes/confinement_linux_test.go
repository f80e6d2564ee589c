package nodes

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/mcosim/mcosim/harness/internal/dev/testhost"
	"github.com/mcosim/mcosim/internal/exit"
	"github.com/mcosim/mcosim/internal/ignition"
	"github.com/mcosim/mcosim/internal/machine"
	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/internal/must"
	"github.com/mcosim/mcosim/internal/reexec"
	"github.com/mcosim/mcosim/internal/release"
)

// This test binary stands in for a daemon. It does what its orders say, and writes down what came of each.
func init() { reexec.Handle("machine-config-daemon", standInDaemon) }

const ordersFile, reportFile = "/etc/orders", "/etc/report"

func standInDaemon([]string) int {
	var orders [][]string
	data, _ := os.ReadFile(ordersFile)
	_ = json.Unmarshal(data, &orders)
	report, _ := os.Create(reportFile)
	for _, order := range orders {
		output, err := obey(order[0], order[1:])
		if err != nil {
			fmt.Println(err)
		}
		fmt.Fprintf(report, "%s %t %s\n", order[0], err == nil, strings.Join(strings.Fields(output), " "))
	}
	return 0
}

func obey(verb string, args []string) (string, error) {
	switch verb {
	case "uid":
		return fmt.Sprint(os.Getuid()), nil
	case "write":
		return "", os.WriteFile(args[0], []byte("written"), 0o600)
	case "chown": // as a daemon writes a file
		file, err := os.Create(args[0] + ".new")
		return "", errors.Join(err, file.Chown(1234, 5678), file.Chown(-1, 9), file.Close(), os.Rename(file.Name(), args[0]))
	case "link":
		return "", os.Symlink(args[0], args[1])
	case "lock":
		return "", errors.Join(os.MkdirAll(args[0]+"/inner", 0o700), os.Chmod(args[0], 0))
	case "dial":
		_, err := net.Dial("tcp", args[0])
		return "", err
	case "leave": // the old way out of a chroot
		return "", errors.Join(syscall.Chroot("/etc"), os.Chdir("../../../../.."), syscall.Chroot("."))
	}
	output, err := exec.Command(verb, args...).CombinedOutput()
	return string(output), err
}

func forEachConfinement(t *testing.T, test func(*testing.T, Runtime)) {
	for _, name := range []string{Process, Podman, Docker} {
		t.Run(name, func(t *testing.T) {
			if name == Process {
				testhost.RequireSandbox(t)
			} else {
				testhost.Require(t, name)
			}
			self, err := os.Executable()
			must.Do(t, err)
			runtime, err := Open(t.Context(), name, self, testhost.Owner(t), t.Output())
			must.Do(t, err)
			t.Cleanup(func() { must.Do(t, runtime.Close()) })
			test(t, runtime)
		})
	}
}

// firstBoot runs the stand-in until it has ended or the machine has shut down. SERVER in an order is the config server.
func firstBoot(t *testing.T, runtime Runtime, orders ...[]string) (Machine, error) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		data, _ := json.Marshal(orders)
		var config ignition.Config
		config.Storage.Files = append(config.Storage.Files,
			ignition.NewFile(ordersFile, bytes.ReplaceAll(data, []byte("SERVER"), []byte(r.Host))), ignition.NewFile(mco.EncapsulatedPath, []byte("{}")))
		config.Storage.Files = append(config.Storage.Files, ignition.NewFile(machine.UnitDir+"/machine-config-daemon-firstboot.service",
			[]byte("[Service]\nExecStart=/run/bin/machine-config-daemon firstboot-complete-machineconfig\n")))
		body, _ := ignition.Encode(config, "3.2.0")
		_, _ = w.Write(body)
	}))
	t.Cleanup(server.Close)
	profile, err := release.Load("4.20")
	must.Do(t, err)
	image, err := release.LoadBootImage("4.20")
	must.Do(t, err)
	signals := make(chan struct{}, 1000)
	m, err := runtime.Create(t.Context(), machine.Spec{Name: "w1", Image: *image, ConfigURL: server.URL},
		Wiring{Servers: []string{server.Listener.Addr().String()}, Signal: func() { signals <- struct{}{} }})
	must.Do(t, err)
	t.Cleanup(func() { must.Do(t, m.Close()) })

	program := machine.ProgramOf(profile)
	program.Binary = true
	for {
		result, err := m.Step(t.Context(), machine.StepRequest{Programs: machine.Programs{FirstBoot: program}})
		switch {
		case err != nil || result.Wait == machine.WaitReboot || result.Next == machine.StepKubelet:
			return m, err
		case result.Wait == machine.WaitHalted:
			return m, fmt.Errorf("halted: %q", result.Log)
		case result.Underway:
			<-signals
		}
	}
}

func TestADaemonChangesNothingOutsideItsNode(t *testing.T) {
	forEachConfinement(t, func(t *testing.T, runtime Runtime) {
		outside, canary := t.TempDir(), "/etc/mcosim-canary-"+strings.ToLower(filepath.Base(t.Name()))
		decoy := httptest.NewServer(http.NotFoundHandler())
		defer decoy.Close()
		m, err := firstBoot(t, runtime,
			[]string{"uid"}, []string{"write", canary}, []string{"lock", "/var/locked"},
			[]string{"write", outside + "/direct"},
			[]string{"link", outside, "/etc/absolute"}, []string{"write", "/etc/absolute/file"},
			[]string{"link", strings.Repeat("../", 20) + outside, "/etc/relative"}, []string{"write", "/etc/relative/file"},
			[]string{"write", machine.DaemonBinary},
			[]string{"dial", "SERVER"}, []string{"dial", decoy.Listener.Addr().String()},
			[]string{"rpm-ostree", "kargs", "--append=nosmt"},
			[]string{"systemd-run", "--unit", "machine-config-daemon-reboot", "--description", "a test", "/bin/sh", "-c", "systemctl reboot"})
		must.Do(t, err)
		must.Do(t, m.PowerCycle(t.Context()))
		// Nor does the harness follow the daemon's links.
		for _, link := range []string{"/etc/absolute", "/etc/relative"} {
			if err := m.Edit(t.Context(), machine.Edit{Write: map[string]machine.File{link + "/edit": {}}}); exit.CodeOf(err) != exit.BadInput {
				t.Errorf("an edit through %s gave %v", link, err)
			}
		}
		got := inspect(t, m)
		want := "uid true 0\nwrite true \nlock true \nwrite false \nlink true \nwrite false \nlink true \nwrite false \nwrite false \n" +
			"dial true \ndial false \nrpm-ostree true \n"
		if report := string(got.Files[reportFile].Contents); !strings.HasPrefix(report, want) {
			t.Errorf("the stand-in reports:\n%s", report)
		}
		if got.Files[canary].Mode != 0o600 || got.Files["/etc/absolute"].Mode != fs.ModeSymlink || !slices.Contains(got.Cmdline, "nosmt") {
			t.Errorf("on the node: %v, %v and %q", got.Files[canary], got.Files["/etc/absolute"], got.Cmdline)
		}

		_, err = firstBoot(t, runtime, []string{"leave"}, []string{"write", outside + "/escaped"})
		must.Do(t, err)
		made, _ := os.ReadDir(outside)
		if _, err := os.Lstat(canary); len(made) > 0 || err == nil {
			t.Errorf("outside the node are %v, and %s (%v)", made, canary, err)
		}
	})
}

func TestEachShimAnswersInTheRoot(t *testing.T) {
	answers := map[string]string{
		"rpm-ostree status":                        "true State: idle",
		"systemctl is-enabled a.service":           "false not-found",
		"journalctl --list-boots":                  "true ",
		"logger --help":                            "true --journald",
		"rpm -qf /etc/orders":                      "false file /etc/orders is not owned",
		"cp -a --reflink=auto /etc/orders /copy":   "true ",
		"runuser -u core -- mkdir -m 0700 -p /new": "true ",
		"getent shadow core":                       "true core:*",
		"usermod -p hash root":                     "true ",
		"mount --rbind /a /b":                      "false error: /b is not on",
		"update-ca-trust":                          "true ",
		"mokutil --sb-state":                       "true SecureBoot disabled",
		"skopeo --version":                         "true skopeo version",
		"podman rmi image":                         "true ",

		"nice -- ionice -c 3 oc image extract --path /:/run/os image":                               "true ",
		"ostree --repo=/sysroot/ostree/repo config set core.per-object-fsync true":                  "true ",
		"/run/machine-config-daemon-bin/nmstatectl persist-nic-names --root / --kargs-out /tmp/out": "true ",
	}
	forEachConfinement(t, func(t *testing.T, runtime Runtime) {
		var orders [][]string
		for line := range answers {
			orders = append(orders, strings.Fields(line))
		}
		m, err := firstBoot(t, runtime, orders...)
		must.Do(t, err)
		report := string(inspect(t, m).Files[reportFile].Contents)
		for line, answer := range answers {
			if !strings.Contains(report, strings.Fields(line)[0]+" "+answer) {
				t.Errorf("%s: want %q in:\n%s", line, answer, report)
			}
		}

		for line, named := range map[string]string{"rpm-ostree kargs --editor": "rpm-ostree kargs --editor", "bootc status": "bootc status", "grubby": `"grubby"`} {
			if _, err := firstBoot(t, runtime, strings.Fields(line)); exit.CodeOf(err) != exit.Environment || !strings.Contains(err.Error(), named) {
				t.Errorf("%s: got %v", line, err)
			}
		}
	})
}

func TestAFileKeepsItsOwner(t *testing.T) {
	forEachConfinement(t, func(t *testing.T, runtime Runtime) {
		m, err := firstBoot(t, runtime, []string{"chown", "/etc/owned"})
		must.Do(t, err)
		must.Do(t, m.PowerCycle(t.Context()))
		if files := inspect(t, m).Files; files["/etc/owned"].Owner.String() != "1234:9" {
			t.Errorf("the owner is %s, and the stand-in reports: %s", files["/etc/owned"].Owner, files[reportFile].Contents)
		}
	})
}

func TestADaemonFindsALibraryAtRunTime(t *testing.T) {
	testhost.RequireSandbox(t)
	if _, err := exec.LookPath("cc"); err != nil {
		t.Skip("the stand-in needs a C compiler")
	}
	daemon := filepath.Join(t.TempDir(), "daemon")
	compile := exec.Command("cc", "-x", "c", "-o", daemon, "-", "-ldl")
	compile.Stdin = strings.NewReader(`#include <dlfcn.h>
		#include <stdio.h>
		int main() { return !dlopen("libresolv.so.2", RTLD_NOW) || !fopen("/etc/loaded", "w"); }`)
	must.Get(compile.Output())
	runtime := must.Get(Open(t.Context(), Process, daemon, testhost.Owner(t), t.Output()))
	t.Cleanup(func() { must.Do(t, runtime.Close()) })
	if _, ran := inspect(t, must.Get(firstBoot(t, runtime))).Files["/etc/loaded"]; !ran {
		t.Error("the stand-in did not load its library")
	}
}

func TestAnUnconfinedMachineRefusesARealDaemon(t *testing.T) {
	if _, err := firstBoot(t, InMemory()); err == nil || !strings.Contains(err.Error(), "confined") {
		t.Errorf("got %v", err)
	}
}
