package host

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"

	"github.com/coreos/ignition/v2/config/v3_5/types"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"

	"github.com/mcosim/mcosim/internal/ignition"
	"github.com/mcosim/mcosim/internal/machine"
	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/internal/must"
	"github.com/mcosim/mcosim/internal/ostree"
	"github.com/mcosim/mcosim/internal/release"
)

// bench is a host with no daemon on it. Its programs only note that they were started.
type bench struct {
	*Boot
	t       *testing.T
	api     client.Client
	spec    machine.Spec
	disk    Disk
	started []string
}

func newBench(t *testing.T) *bench {
	b := &bench{t: t, api: fake.NewClientBuilder().WithScheme(mco.Scheme()).Build(), disk: MemoryDisk()}
	b.spec = machine.Spec{Name: "w1", Image: *must.Get(release.LoadBootImage("4.20")), ConfigURL: "http://server.invalid/config/worker"}
	b.powerOn()
	return b
}

func (b *bench) powerOn() {
	b.Boot = PowerOn(b.spec, Hardware{Disk: b.disk, HTTP: b, Connect: func([]byte) (client.Client, error) { return b.api, nil }}, b)
}

func (b *bench) RoundTrip(*http.Request) (*http.Response, error) {
	var config ignition.Config
	config.Storage.Files = []types.File{ignition.NewFile(mco.KubeconfigPath, []byte("credentials")), ignition.NewFile("/run/volatile", []byte("x"))}
	response := httptest.NewRecorder()
	must.Get(response.Write(must.Get(ignition.Encode(config, "3.2.0"))))
	return response.Result(), nil
}

// says is a process that gives one answer to everything.
type says machine.StepResult

func (s says) Step(context.Context, string, error) (machine.StepResult, error) {
	return machine.StepResult(s), nil
}

func (b *bench) FirstBoot(h *Host, _ *machine.Program) Process {
	b.started = append(b.started, "first boot")
	h.FinishFirstBoot()
	return says(machine.Then(machine.StepKubelet))
}

func (b *bench) Daemon(*Host, *machine.Program, client.Client) Process {
	b.started = append(b.started, "daemon")
	return says(machine.Idle(machine.StepSync))
}

// settle steps until the host waits, and fails the named step on the way.
func (b *bench) settle(failing string) machine.StepResult {
	program := machine.ProgramOf(must.Get(release.Load("4.20")))
	for {
		request := machine.StepRequest{Programs: machine.Programs{FirstBoot: program, Daemon: program}}
		if b.last.Next == failing {
			request.Fail = "no space"
		}
		if result := must.Get(b.Step(b.t.Context(), request)); result.Wait != machine.WaitBusy {
			return result
		}
	}
}

func (b *bench) wantStarted(programs ...string) {
	b.t.Helper()
	if !slices.Equal(b.started, programs) {
		b.t.Fatalf("started %q, want %q", b.started, programs)
	}
}

func TestTheDaemonFollowsItsDaemonSet(t *testing.T) {
	b := newBench(t)
	b.settle("")
	b.wantStarted("first boot")
	must.Do(t, b.api.Get(t.Context(), client.ObjectKey{Name: "w1"}, &corev1.Node{}))

	set := &appsv1.DaemonSet{ObjectMeta: metav1.ObjectMeta{Namespace: mco.Namespace, Name: mco.DaemonName}}
	must.Do(t, b.api.Create(t.Context(), set))
	b.settle("")
	b.wantStarted("first boot", "daemon")

	set.Labels = map[string]string{"not": "the pod"}
	must.Do(t, b.api.Update(t.Context(), set))
	b.settle("")
	b.wantStarted("first boot", "daemon")

	set.Spec.Template.Spec.Containers = []corev1.Container{{Image: "another build"}}
	must.Do(t, b.api.Update(t.Context(), set))
	b.settle("")
	b.wantStarted("first boot", "daemon", "daemon")
}

func TestOnlyACleanShutdownKeepsAStagedDeployment(t *testing.T) {
	for name, test := range map[string]struct {
		reboot, kept bool
		failing      string
	}{
		"a reboot":              {reboot: true, kept: true},
		"a failed finalisation": {reboot: true, failing: machine.StepFinalize},
		"a power cut":           {},
	} {
		b := newBench(t)
		b.settle("")
		before := must.Get(b.Inspect(t.Context()))
		must.Do(t, b.Edit(t.Context(), machine.Edit{AppendArgs: []string{"nosmt"}, Reboot: test.reboot}))
		if asked := b.settle(test.failing).Wait == machine.WaitReboot; asked != test.reboot {
			t.Errorf("%s: the boot ended: %t", name, asked)
		}
		b.powerOn()
		b.settle("")
		after := must.Get(b.Inspect(t.Context()))
		if _, volatile := after.Files["/run/volatile"]; slices.Contains(after.Cmdline, "nosmt") != test.kept || after.BootID == before.BootID || volatile {
			t.Errorf("%s: the next boot is %s, with %q; /run was kept: %t", name, after.BootID, after.Cmdline, volatile)
		}
		b.wantStarted("first boot")
	}
}

func TestKargsAnswersForTheNextBootUntilShutdown(t *testing.T) {
	b := newBench(t)
	b.settle("")
	if next := must.Get(b.host.Kargs(ostree.ArgsChange{Append: []string{"a"}})); !slices.Contains(next, "a") || slices.Contains(b.host.Booted().Args, "a") {
		t.Errorf("the next boot has %q, and this one %q", next, b.host.Booted().Args)
	}
	b.host.Reboot()
	if _, err := b.host.Kargs(ostree.ArgsChange{}); !errors.Is(err, errTerminated) {
		t.Errorf("during a shutdown: %v", err)
	}
}
