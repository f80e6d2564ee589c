package daemon

import (
	"encoding/json"
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"

	"github.com/mcosim/mcosim/internal/ignition"
	"github.com/mcosim/mcosim/internal/machine"
	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/internal/must"
	"github.com/mcosim/mcosim/internal/ostree"
	"github.com/mcosim/mcosim/internal/release"
)

// bareHost is a Host with no boot, Ignition or kubelet behind it. Methods that it lacks panic.
type bareHost struct {
	Host
	files    map[string]machine.File
	booted   ostree.Deployment
	staged   *ostree.Deployment
	commands []string
}

func (*bareHost) Name() string                    { return "w1" }
func (*bareHost) Now() time.Time                  { return time.Unix(1e9, 0) }
func (*bareHost) Rand() *rand.Rand                { return nil }
func (*bareHost) BootID() string                  { return "this boot" }
func (*bareHost) BootImage() *release.BootImage   { return &release.BootImage{} }
func (*bareHost) FIPS() bool                      { return false }
func (*bareHost) LogErrorf(string, ...any)        {}
func (*bareHost) Logf(string, ...any)             {}
func (*bareHost) TakeEdited() []string            { return nil }
func (*bareHost) Delivered() []string             { return nil }
func (*bareHost) Units() machine.Units            { return nil }
func (*bareHost) EnableUnits(...string) error     { return nil }
func (*bareHost) DisableUnits(...string) error    { return nil }
func (*bareHost) Fault() error                    { return nil }
func (h *bareHost) RemoveFile(path string)        { delete(h.files, path) }
func (h *bareHost) Booted() ostree.Deployment     { return h.booted }
func (h *bareHost) Staged() *ostree.Deployment    { return h.staged }
func (h *bareHost) Next() ostree.Deployment       { return ptr.Deref(h.staged, h.booted) }
func (h *bareHost) Stage(next *ostree.Deployment) { h.staged = next }
func (h *bareHost) FinishFirstBoot()              { h.commands = append(h.commands, "finish first boot") }
func (h *bareHost) Reboot()                       { h.commands = append(h.commands, "reboot") }

func (h *bareHost) ReadFile(path string) (machine.File, bool) {
	file, exists := h.files[path]
	return file, exists
}

func (h *bareHost) WriteFile(path string, file machine.File) error {
	h.files[path] = file
	return nil
}

func (h *bareHost) Kargs(change ostree.ArgsChange) ([]string, error) {
	h.commands = append(h.commands, strings.Join(append([]string{"kargs"}, change.Flags()...), " "))
	next := h.Next()
	next.Args = append(next.Args, change.Append...)
	h.staged = &next
	return next.Args, nil
}

func config(name string, args ...string) *mcfgv1.MachineConfig {
	config := &mcfgv1.MachineConfig{ObjectMeta: metav1.ObjectMeta{Name: name}}
	config.Spec.KernelArguments, config.Spec.Config.Raw = args, ignition.Empty("3.1.0")
	return config
}

func build(name string) *release.Daemon {
	return &machine.ProgramOf(must.Get(release.Load(name))).Release
}

// run steps until the process waits or ends, and fails the named step on the way.
func run(t *testing.T, d *Daemon, first, failing string) (result machine.StepResult, err error) {
	for result = machine.Then(first); err == nil && result.Wait == machine.WaitBusy; {
		var injected error
		if result.Next == failing {
			injected = errors.New("no space")
		}
		result, err = d.Step(t.Context(), result.Next, injected)
	}
	return result, err
}

func TestFirstBoot(t *testing.T) {
	newHost := func() *bareHost {
		return &bareHost{files: map[string]machine.File{mco.EncapsulatedPath: machine.Text(must.Get(json.Marshal(config("a", "nosmt"))))}}
	}
	h := newHost()
	must.Get(run(t, FirstBoot(h, build("4.20")), machine.StepFirstBoot, ""))
	if _, left := h.files[mco.EncapsulatedPath]; left || !slices.Equal(h.commands, []string{"kargs --append=nosmt", "finish first boot", "reboot"}) {
		t.Errorf("it ran %q, and left the encapsulated config: %t", h.commands, left)
	}

	h = newHost()
	if _, err := run(t, FirstBoot(h, build("4.20")), machine.StepFirstBoot, machine.StepReboot); err == nil || h.staged != nil {
		t.Errorf("after a failure it ended with %v, and left %v staged", err, h.staged)
	}

	drains := build("4.20")
	drains.Node.FirstBoot.Steps = []release.UpdateStep{release.StepDrain}
	if _, err := run(t, FirstBoot(newHost(), drains), machine.StepFirstBoot, ""); err == nil {
		t.Error("it drained without an API")
	}
}

func TestUpdate(t *testing.T) {
	for failing, want := range map[string]struct {
		state    string
		commands []string
		staged   bool
	}{
		"":                 {mco.StateWorking, []string{"kargs --delete=a --append=b", "reboot"}, true},
		machine.StepReboot: {mco.StateDegraded, []string{"kargs --delete=a --append=b"}, false},
	} {
		node := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: "w1", Annotations: map[string]string{mco.CurrentConfig: "a", mco.DesiredConfig: "b"}}}
		api := fake.NewClientBuilder().WithScheme(mco.Scheme()).WithObjects(node, config("a", "a"), config("b", "b")).
			WithIndex(&corev1.Pod{}, "spec.nodeName", func(client.Object) []string { return nil }).Build()
		h := &bareHost{files: map[string]machine.File{}}
		must.Get(run(t, Start(h, build("4.6"), api), machine.StepStartupCheck, failing))
		if err := api.Get(t.Context(), client.ObjectKeyFromObject(node), node); err != nil {
			t.Fatal(err)
		}
		if node.Annotations[mco.State] != want.state || !node.Spec.Unschedulable || !slices.Equal(h.commands, want.commands) || (h.staged != nil) != want.staged {
			t.Errorf("failing %q: the Node has %v, the host ran %q and staged %v", failing, node.Annotations, h.commands, h.staged)
		}
	}
}
