package fakenode

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/coreos/ignition/v2/config/v3_5/types"
	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	clienttesting "k8s.io/client-go/testing"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"

	"github.com/mcosim/mcosim/internal/ignition"
	"github.com/mcosim/mcosim/internal/machine"
	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/internal/must"
	"github.com/mcosim/mcosim/internal/release"
)

const (
	nodeName   = "w1"
	kubeconfig = "the served kubeconfig"
	motd       = "/etc/motd"
)

// rig is one machine, with a config server and a cluster whose controllers the test plays.
type rig struct {
	t        testing.TB
	api      client.Client
	profile  *release.Profile
	programs machine.Programs
	spec     machine.Spec
	disk     Disk
	machine  machine.Control

	served       *mcfgv1.MachineConfig
	innerVersion string
	holdDrain    bool
	// fail maps a step to the error that its next run gets.
	fail map[string]string

	now     time.Time
	last    machine.StepResult
	log     []string
	states  []string
	reboots int
}

func patches(values []string) []json.RawMessage {
	var raw []json.RawMessage
	for _, value := range values {
		if value != "" {
			raw = append(raw, json.RawMessage(`{"node":`+value+`}`))
		}
	}
	return raw
}

// newRig deploys a release's daemon, with JSON overrides of its node values.
func newRig(t testing.TB, name string, values ...string) *rig {
	r := &rig{t: t, disk: MemoryDisk(), fail: map[string]string{}, now: time.Unix(1e9, 0)}
	tracker := clienttesting.NewObjectTracker(mco.Scheme(), serializer.NewCodecFactory(mco.Scheme()).UniversalDecoder())
	r.api = fake.NewClientBuilder().WithScheme(mco.Scheme()).WithObjectTracker(tracker).
		WithIndex(&corev1.Pod{}, "spec.nodeName", func(o client.Object) []string { return []string{o.(*corev1.Pod).Spec.NodeName} }).Build()
	r.spec = machine.Spec{Name: nodeName, Labels: map[string]string{mco.NodeRolePrefix + mco.Worker: ""}, ConfigURL: "http://server.invalid/config/worker"}
	r.useImage(name)
	r.deploy(name, values...)
	return r
}

func (r *rig) useImage(name string) { r.spec.Image = *must.Get(release.LoadBootImage(name)) }

func (r *rig) deploy(name string, values ...string) {
	r.profile = must.Get(release.Load(name, patches(values)...))
	r.programs = machine.Programs{FirstBoot: machine.ProgramOf(r.profile), Daemon: machine.ProgramOf(r.profile)}
	deployment := &appsv1.DaemonSet{ObjectMeta: metav1.ObjectMeta{Namespace: mco.Namespace, Name: mco.DaemonName}}
	deployment.Spec.Template.Spec.Containers = []corev1.Container{{Image: fmt.Sprint(name, values)}}
	must.Do(r.t, client.IgnoreNotFound(r.api.Delete(r.t.Context(), deployment)))
	must.Do(r.t, r.api.Create(r.t.Context(), deployment))
}

func text(path, contents string) types.File { return ignition.NewFile(path, []byte(contents)) }

// render creates a rendered config with one unit, these arguments and these files.
func (r *rig) render(name, args string, files ...types.File) *mcfgv1.MachineConfig {
	var config ignition.Config
	config.Storage.Files = files
	config.Systemd.Units = []types.Unit{{Name: "kubelet.service", Contents: new("[Unit]\n")}}
	mc := &mcfgv1.MachineConfig{ObjectMeta: metav1.ObjectMeta{Name: name}}
	mc.Spec.OSImageURL, mc.Spec.KernelArguments = "os-1", strings.Fields(args)
	mc.Spec.Config.Raw = must.Get(ignition.Encode(config, r.configVersion()))
	must.Do(r.t, r.api.Create(r.t.Context(), mc))
	return mc
}

func (r *rig) configVersion() string {
	if r.profile.Node.KernelArgs.Split {
		return "3.1.0"
	}
	return "2.2.0"
}

// RoundTrip is the config server.
func (r *rig) RoundTrip(request *http.Request) (*http.Response, error) {
	response := httptest.NewRecorder()
	if r.served == nil {
		response.WriteHeader(http.StatusInternalServerError)
		return response.Result(), nil
	}
	_, version, _ := strings.Cut(request.Header.Get("Accept"), "version=")
	version, _, _ = strings.Cut(version, ",")
	encapsulated := r.served.DeepCopy()
	if encapsulated.Spec.Config.Raw = ignition.Empty(version); r.innerVersion != "" {
		encapsulated.Spec.Config.Raw = ignition.Empty(r.innerVersion)
	}
	seed := map[string]string{mco.CurrentConfig: r.served.Name, mco.DesiredConfig: r.served.Name, mco.State: mco.StateDone}
	config := must.Get(ignition.Parse(r.served.Spec.Config.Raw))
	config.Storage.Files = append(slices.Clone(config.Storage.Files),
		text(mco.KubeconfigPath, kubeconfig),
		ignition.NewFile(mco.NodeAnnotationsPath, must.Get(json.Marshal(seed))),
		ignition.NewFile(mco.EncapsulatedPath, must.Get(json.Marshal(encapsulated))),
		ignition.NewFile(mco.ServedConfigPath, must.Get(json.Marshal(r.served))))
	must.Get(response.Write(must.Get(ignition.Encode(config, version))))
	return response.Result(), nil
}

func (r *rig) powerOn() {
	r.last = machine.Then(machine.StepBoot)
	r.machine = PowerOn(r.spec, Hardware{Disk: r.disk, HTTP: r, Connect: func(data []byte) (client.Client, error) {
		if string(data) != kubeconfig {
			return nil, fmt.Errorf("unknown credentials")
		}
		return r.api, nil
	}})
}

func (r *rig) join(config *mcfgv1.MachineConfig) {
	r.served = config
	r.powerOn()
	r.settle()
}

func (r *rig) step() {
	request := machine.StepRequest{Now: r.now, Programs: r.programs, Fail: r.fail[r.last.Next]}
	delete(r.fail, r.last.Next)
	r.last = must.Get(r.machine.Step(r.t.Context(), request))
	r.log = append(r.log, r.last.Log...)
	if r.last.LastWrite != "" {
		r.states = append(r.states, r.node().Annotations[mco.State])
	}
}

// runTo runs until the named step is next, or the machine is idle, halted or has failed.
func (r *rig) runTo(name string) {
	for range 500 {
		r.step()
		if r.last.Wait != machine.WaitBusy && r.answerDrainRequest() {
			continue
		}
		if r.last.Wait == machine.WaitIdle || r.last.Wait == machine.WaitRetry || r.last.Wait == machine.WaitHalted || r.last.Next == name {
			return
		}
		r.now = r.now.Add(r.last.After)
		if r.last.Wait == machine.WaitReboot {
			if !r.last.FirstBoot {
				r.reboots++
			}
			r.powerOn()
		}
	}
	r.t.Fatalf("the machine does not settle:\n%s", strings.Join(r.log, "\n"))
}

func (r *rig) settle() { r.runTo("") }

func (r *rig) answerDrainRequest() bool {
	node := r.node()
	request := node.Annotations[mco.DesiredDrain]
	if r.holdDrain || request == node.Annotations[mco.LastAppliedDrain] {
		return false
	}
	node.Annotations[mco.LastAppliedDrain], node.Spec.Unschedulable = request, strings.HasPrefix(request, "drain-")
	must.Do(r.t, r.api.Update(r.t.Context(), node))
	return true
}

func (r *rig) node() *corev1.Node {
	node := &corev1.Node{}
	must.Do(r.t, client.IgnoreNotFound(r.api.Get(context.Background(), client.ObjectKey{Name: nodeName}, node)))
	return node
}

func (r *rig) annotate(key, value string) {
	node := r.node()
	node.Annotations[key] = value
	must.Do(r.t, r.api.Update(r.t.Context(), node))
}

func (r *rig) rollOut(config *mcfgv1.MachineConfig) {
	r.annotate(mco.DesiredConfig, config.Name)
	r.settle()
}

func (r *rig) edit(edit machine.Edit) {
	must.Do(r.t, r.machine.Edit(r.t.Context(), edit))
	r.settle()
}

func write(path, contents string) machine.Edit {
	return machine.Edit{Write: map[string]machine.File{path: {Contents: []byte(contents), Mode: 0o644}}}
}

func (r *rig) snapshot() machine.Snapshot { return must.Get(r.machine.Inspect(r.t.Context())) }

func (r *rig) failf(format string, args ...any) {
	r.t.Helper()
	r.t.Fatalf("%s\nlog:\n%s", fmt.Sprintf(format, args...), strings.Join(r.log, "\n"))
}

// wantDone checks that the node says Done at config, and that the audit finds just these disagreements.
func (r *rig) wantDone(config *mcfgv1.MachineConfig, disagreements ...string) {
	r.t.Helper()
	r.wantState(mco.StateDone, "")
	if node := r.node(); node.Annotations[mco.CurrentConfig] != config.Name || node.Spec.Unschedulable || r.last.Wait != machine.WaitIdle {
		r.failf("want an idle, schedulable node at %s, got %v, %+v, %s", config.Name, node.Annotations, node.Spec, r.last.Wait)
	}
	if got := machine.Texts(machine.Audit(r.snapshot(), config)); !slices.Equal(got, disagreements) {
		r.failf("the audit found %q, want %q", got, disagreements)
	}
}

func (r *rig) wantState(state, reason string) {
	r.t.Helper()
	if got := r.node().Annotations; got[mco.State] != state || got[mco.Reason] != reason {
		r.failf("got %s %q, want %s %q", got[mco.State], got[mco.Reason], state, reason)
	}
}

// wantStuck checks the state, and that retries change nothing.
func (r *rig) wantStuck(state, reason string) {
	r.t.Helper()
	r.wantState(state, reason)
	version := r.node().ResourceVersion
	for retries := 0; retries < 2; {
		r.now = r.now.Add(r.last.After)
		if r.step(); r.last.Progressed || r.last.Wait != machine.WaitBusy && r.last.Wait != machine.WaitRetry {
			r.failf("a retry gave %+v", r.last)
		}
		if r.last.Wait == machine.WaitRetry {
			retries++
		}
	}
	if r.node().ResourceVersion != version {
		r.failf("a retry wrote to the Node")
	}
}

func (r *rig) wantLog(parts ...string) {
	r.t.Helper()
	rest := strings.Join(r.log, "\n")
	for _, part := range parts {
		var found bool
		if _, rest, found = strings.Cut(rest, part); !found {
			r.failf("the log lacks %q, or has it too early", part)
		}
	}
}

func (r *rig) wantReboots(want int) {
	r.t.Helper()
	if r.reboots != want {
		r.failf("%d reboots, want %d", r.reboots, want)
	}
}

func (r *rig) wantHalted(cause string) {
	r.t.Helper()
	if r.wantLog(cause); r.last.Wait != machine.WaitHalted || r.node().Name != "" {
		r.failf("want a halted machine with no Node, got %+v", r.last)
	}
}
