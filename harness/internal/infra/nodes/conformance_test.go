package nodes

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/coreos/ignition/v2/config/v3_1/types"

	"github.com/mcosim/mcosim/harness/internal/dev/testhost"
	"github.com/mcosim/mcosim/internal/ignition"
	"github.com/mcosim/mcosim/internal/machine"
	"github.com/mcosim/mcosim/internal/must"
	"github.com/mcosim/mcosim/internal/release"
)

func TestConformance(t *testing.T) {
	for _, name := range []string{"memory", Process, Podman, Docker} {
		t.Run(name, func(t *testing.T) {
			runtime := openForTest(t, name)
			for name, check := range map[string]func(*testing.T, Runtime){
				"a machine ignites from its config server": ignites,
				"only the disk survives a reboot":          onlyDiskSurvives,
				"machines share nothing":                   shareNothing,
				"no path leads to the host":                staysOnDisk,
			} {
				t.Run(name, func(t *testing.T) { check(t, runtime) })
			}
		})
	}
}

func openForTest(t testing.TB, name string) Runtime {
	if name == "memory" {
		return InMemory()
	}
	if name != Process {
		testhost.Require(t, name)
	}
	runtime, err := Open(t.Context(), name, "", testhost.Owner(t), t.Output())
	must.Do(t, err)
	t.Cleanup(func() { must.Do(t, runtime.Close()) })
	return runtime
}

// create returns a machine whose config server serves this storage section.
func create(t testing.TB, runtime Runtime, storage types.Storage) Machine {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_ = json.NewEncoder(w).Encode(types.Config{Ignition: types.Ignition{Version: "3.1.0"}, Storage: storage})
	}))
	t.Cleanup(server.Close)
	image, err := release.LoadBootImage("4.6")
	must.Do(t, err)
	m, err := runtime.Create(t.Context(), machine.Spec{Name: "master-0", Image: *image, ConfigURL: server.URL + "/config/master"}, Wiring{})
	must.Do(t, err)
	t.Cleanup(func() { _ = m.Close() })
	return m
}

func files(paths ...string) (storage types.Storage) {
	for _, path := range paths {
		storage.Files = append(storage.Files, types.File{
			Node:          types.Node{Path: path},
			FileEmbedded1: types.FileEmbedded1{Contents: types.Resource{Source: new(ignition.DataURL([]byte("served")))}},
		})
	}
	return storage
}

func step(t testing.TB, m Machine) machine.StepResult {
	t.Helper()
	programs := machine.Programs{FirstBoot: machine.ProgramOf(must.Get(release.Load("4.6")))}
	result, err := m.Step(t.Context(), machine.StepRequest{Now: time.Unix(0, 0), Programs: programs})
	must.Do(t, err)
	return result
}

// ignite boots, fetches the config and runs Ignition.
func ignite(t testing.TB, m Machine) machine.StepResult {
	step(t, m)
	step(t, m)
	return step(t, m)
}

func inspect(t testing.TB, m Machine) machine.Snapshot {
	t.Helper()
	snapshot, err := m.Inspect(t.Context())
	must.Do(t, err)
	return snapshot
}

func ignites(t *testing.T, runtime Runtime) {
	m := create(t, runtime, files("/etc/greeting"))
	result := ignite(t, m)
	if got := inspect(t, m).Files["/etc/greeting"]; string(got.Contents) != "served" {
		t.Errorf("/etc/greeting = %q after %q", got.Contents, result.Log)
	}
}

func onlyDiskSurvives(t *testing.T, runtime Runtime) {
	m := create(t, runtime, files("/etc/greeting"))
	ignite(t, m)
	// A staged deployment is in memory until a clean shutdown.
	must.Do(t, m.Edit(t.Context(), machine.Edit{AppendArgs: []string{"lost=1"}}))
	before := inspect(t, m)

	must.Do(t, m.PowerCycle(t.Context()))
	step(t, m)
	must.Do(t, m.Edit(t.Context(), machine.Edit{AppendArgs: []string{"kept=1"}, Reboot: true}))
	for step(t, m).Wait != machine.WaitReboot {
		t.Log("shutting down")
	}
	must.Do(t, m.PowerCycle(t.Context()))
	step(t, m)

	after := inspect(t, m)
	if cmdline := strings.Join(after.Cmdline, " "); strings.Contains(cmdline, "lost=1") || !strings.Contains(cmdline, "kept=1") {
		t.Errorf("command line = %s, want kept=1 without lost=1", cmdline)
	}
	if after.BootID == before.BootID {
		t.Errorf("the boot ID stayed %s", after.BootID)
	}
	if _, ok := after.Files["/etc/greeting"]; !ok {
		t.Error("the disk lost /etc/greeting")
	}
}

func shareNothing(t *testing.T, runtime Runtime) {
	first, second := create(t, runtime, files("/etc/first")), create(t, runtime, files("/etc/second"))
	ignite(t, first)
	ignite(t, second)
	must.Do(t, first.Close())
	disk := inspect(t, second).Files
	if _, shared := disk["/etc/first"]; shared || disk["/etc/second"].Contents == nil {
		t.Error("two machines of one name share a disk")
	}
}

func staysOnDisk(t *testing.T, runtime Runtime) {
	host := t.TempDir()
	precious := filepath.Join(host, "precious")
	must.Do(t, os.WriteFile(precious, []byte("the host's"), 0o600))
	climbing := "/etc" + strings.Repeat("/..", 20) + host

	ignite(t, create(t, runtime, files(climbing+"/served")))
	m := create(t, runtime, types.Storage{Links: []types.Link{
		{Node: types.Node{Path: "/etc/absolute"}, LinkEmbedded1: types.LinkEmbedded1{Target: host}},
		{Node: types.Node{Path: "/etc/relative"}, LinkEmbedded1: types.LinkEmbedded1{Target: strings.TrimPrefix(climbing, "/etc/")}},
	}})
	ignite(t, m)
	if _, linked := inspect(t, m).Files["/etc/absolute"]; !linked {
		t.Fatal("the machine did not make its link")
	}
	for _, dir := range []string{host, climbing, "/etc/absolute", "/etc/relative"} {
		// The machine may refuse, or write to its own disk.
		_ = m.Edit(t.Context(), machine.Edit{Write: map[string]machine.File{dir + "/written": {Mode: 0o644}}})
		_ = m.Edit(t.Context(), machine.Edit{Remove: []string{dir + "/precious"}})
	}
	if entries, _ := os.ReadDir(host); len(entries) != 1 || entries[0].Name() != "precious" {
		t.Errorf("the host's folder now holds %v", entries)
	}
}

// BenchmarkInstall measures what a runtime adds to a six-node install: opening,
// six machines with a reboot each, and removal.
func BenchmarkInstall(b *testing.B) {
	for _, name := range []string{Process, Podman, Docker} {
		b.Run(name, func(b *testing.B) {
			openForTest(b, name) // builds the image
			o := testhost.Owner(b)
			for b.Loop() {
				runtime, err := Open(b.Context(), name, "", o, nil)
				must.Do(b, err)
				installSix(b, runtime)
				must.Do(b, runtime.Close())
			}
		})
	}
}

func installSix(b *testing.B, runtime Runtime) {
	var machines []Machine
	// The masters come first, and then the workers.
	for range 2 {
		for range 3 {
			machines = append(machines, create(b, runtime, files("/etc/greeting")))
		}
		wave := machines[len(machines)-3:]
		for _, m := range wave {
			ignite(b, m)
			must.Do(b, m.PowerCycle(b.Context()))
		}
		for _, m := range wave {
			step(b, m)
		}
	}
	for _, m := range machines {
		must.Do(b, m.Close())
	}
}
