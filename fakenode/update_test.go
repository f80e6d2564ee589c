package fakenode

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"

	"github.com/mcosim/mcosim/internal/machine"
	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/internal/must"
	"github.com/mcosim/mcosim/internal/ostree"
	"github.com/mcosim/mcosim/internal/release"
)

func TestNodeThatPivotedWithoutAnArgument(t *testing.T) {
	const tmp = "/etc/kubernetes/tmp.txt"
	join := func(t *testing.T) *rig {
		r := newRig(t, "4.2")
		r.join(r.render("r1", "demo", text(tmp, "x")))
		r.wantDone(r.served, "kernel argument demo is missing")
		return r
	}
	t.Run("degrades when it is removed", func(t *testing.T) {
		r := join(t)
		r2, r3 := r.render("r2", "demo foo", text(tmp, "x")), r.render("r3", "foo")
		r.rollOut(r2)
		r.wantDone(r2, "kernel argument demo is missing")
		r.rollOut(r3)
		r.wantLog("[kargs --append=foo]", "Running rpm-ostree [kargs --delete=demo]", "No key 'demo' found", "Marking Degraded due to: exit status 1")
		r.wantStuck(mco.StateDegraded, "exit status 1")
		if _, restored := r.snapshot().Files[tmp]; !restored || !r.node().Spec.Unschedulable || r.node().Annotations[mco.CurrentConfig] != "r2" {
			t.Errorf("file restored: %t, node: %+v", restored, r.node())
		}
		r.edit(machine.Edit{AppendArgs: []string{"demo"}})
		r.wantDone(r3)
	})
	t.Run("fails at any change once all are replaced", func(t *testing.T) {
		r := join(t)
		r.deploy("4.6")
		r.rollOut(r.render("r2", "demo foo", text(tmp, "x")))
		r.wantStuck(mco.StateDegraded, "exit status 1")
	})
	t.Run("is caught by validation", func(t *testing.T) {
		r := join(t)
		r.deploy("4.11")
		r.settle()
		r.wantStuck(mco.StateDegraded, "unexpected on-disk state validating against r1: Missing expected kernel arguments: [demo]")
	})
}

func TestKernelArgumentsFollowTheConfig(t *testing.T) {
	words := []string{"a", "a=1", "a=2", "b", "c=x", "d=1 e", `f="x"`, " a  b "}
	names := release.Names()
	for seed, name := range names[slices.Index(names, "4.6"):] {
		t.Run(name, func(t *testing.T) {
			r, rng := newRig(t, name), rand.New(rand.NewPCG(uint64(seed), 0))
			r.join(r.render("start", ""))
			for i := range 10 {
				config := r.render(fmt.Sprint("config-", i), "")
				for range rng.IntN(6) {
					config.Spec.KernelArguments = append(config.Spec.KernelArguments, words[rng.IntN(len(words))])
				}
				must.Do(t, r.api.Update(t.Context(), config))
				r.rollOut(config)
				r.wantDone(config)
				want := slices.Concat(r.spec.Image.KernelArgs, ostree.SplitArgs(config.Spec.KernelArguments...))
				if got := r.snapshot().Cmdline; !slices.Equal(got, want) {
					r.failf("the command line is %q, want %q", got, want)
				}
			}
		})
	}
}

func TestTheToolFollowsTheBootedOS(t *testing.T) {
	r := newRig(t, "4.4")
	r.join(r.render("a", "hugepages=32"))
	r.deploy("4.7")
	r.rollOut(r.render("b", "hugepages=4"))
	r.wantStuck(mco.StateDegraded, "error running rpm-ostree kargs --delete=hugepages=32 --append=hugepages=4: "+
		"error: Cannot specify both --delete and --append\n: exit status 1")

	r = newRig(t, "4.7")
	r.useImage("4.4")
	r.join(r.render("a", "hugepages=32"))
	b := r.render("b", "hugepages=4")
	r.rollOut(b)
	r.wantDone(b)
}

func TestAFailedStepUndoesTheUpdate(t *testing.T) {
	for _, name := range append(must.Get(release.Load("4.12")).Node.Update.Steps[1:], machine.StepReboot) {
		t.Run(string(name), func(t *testing.T) {
			r := newRig(t, "4.12")
			a, b := r.render("a", "one", text(motd, "a")), r.render("b", "two", text(motd, "b"))
			r.join(a)
			r.fail[string(name)] = "injected"
			r.rollOut(b)
			r.wantState(mco.StateDegraded, "injected")
			if !r.node().Spec.Unschedulable {
				t.Error("the cordon was undone")
			}
			r.annotate(mco.DesiredConfig, a.Name)
			r.edit(machine.Edit{Reboot: true})
			if got := machine.Texts(machine.Audit(r.snapshot(), a)); len(got) > 0 || r.reboots != 1 {
				r.failf("after %d reboots: %q", r.reboots, got)
			}
			r.rollOut(b)
			r.wantDone(b)
		})
	}
}

func TestUpdatesWithoutReboot(t *testing.T) {
	for _, tc := range []struct {
		release, path, log string
		reboots            int
	}{
		{"4.6", "/var/lib/kubelet/config.json", "initiating reboot: Node will reboot into config b", 1},
		{"4.7", "/var/lib/kubelet/config.json", "Node has Desired Config b, skipping reboot", 0},
		{"4.12", "/etc/containers/policy.json", "Changes do not require drain", 0},
		{"4.12", "/etc/containers/registries.conf", "drain complete", 0},
		{"4.20", "/etc/containers/registries.d/x.yaml", "crio config reloaded successfully!", 0},
		{"4.20", motd, "initiating reboot", 1},
	} {
		t.Run(tc.release+tc.path, func(t *testing.T) {
			r := newRig(t, tc.release)
			r.join(r.render("a", ""))
			b := r.render("b", "", text(tc.path, "b"))
			r.rollOut(b)
			r.wantDone(b)
			r.wantLog(tc.log)
			r.wantReboots(tc.reboots)
		})
	}
}

func TestUnreconcilableUntilReverted(t *testing.T) {
	const reason = "can't reconcile config a with b: detected change to FIPS flag; refusing to modify FIPS on a running cluster"
	for name, want := range map[string]string{"4.6": reason + ": unreconcilable", "4.12": reason} {
		r := newRig(t, name)
		r.join(r.render("a", ""))
		b := r.render("b", "")
		b.Spec.FIPS = true
		must.Do(t, r.api.Update(t.Context(), b))
		r.rollOut(b)
		r.wantStuck(mco.StateUnreconcilable, want)
		r.rollOut(r.served)
		r.wantDone(r.served)
	}
}

func TestBlockedDrain(t *testing.T) {
	for _, tc := range []struct {
		release, reason string
		after           time.Duration
	}{
		{"4.2", "failed to drain node (5 tries): timed out waiting for the condition: ", 150 * time.Second},
		{"4.6", "failed to drain node : w1 after 1 hour", time.Hour},
		{"4.12", "failed to drain node: w1 after 1 hour. Please see machine-config-controller logs", time.Hour},
	} {
		t.Run(tc.release, func(t *testing.T) {
			r := newRig(t, tc.release)
			r.api = interceptor.NewClient(r.api.(client.WithWatch), interceptor.Funcs{
				SubResourceCreate: func(ctx context.Context, c client.Client, _ string, pod, _ client.Object, _ ...client.SubResourceCreateOption) error {
					if r.holdDrain {
						return errors.New("the budget forbids it")
					}
					return c.Delete(ctx, pod)
				},
			})
			r.join(r.render("a", ""))
			pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: "app"}, Spec: corev1.PodSpec{NodeName: nodeName}}
			must.Do(t, r.api.Create(t.Context(), pod))
			b, start := r.render("b", "demo"), r.now
			r.holdDrain = true
			r.rollOut(b)
			reason := r.node().Annotations[mco.Reason]
			if !strings.HasPrefix(reason, tc.reason) || r.now.Sub(start) != tc.after {
				r.failf("after %v the reason is %q", r.now.Sub(start), reason)
			}
			if r.settle(); r.last.Wait != machine.WaitRetry && r.last.Wait != machine.WaitIdle {
				r.failf("a second attempt gives %+v", r.last)
			}
			r.holdDrain = false
			r.settle()
			r.wantDone(b)
		})
	}
}

func TestDaemonRestartBeforeTheReboot(t *testing.T) {
	r := newRig(t, "4.6")
	r.join(r.render("a", ""))
	b := r.render("b", "demo")
	r.annotate(mco.DesiredConfig, b.Name)
	r.runTo(machine.StepReboot)
	r.edit(machine.Edit{RestartDaemon: true})
	r.wantLog("drain interrupted, retrying")
	r.wantDone(b)
	r.wantReboots(1)
}

func TestAnUpdateWritesTheNodeFiveTimes(t *testing.T) {
	r := newRig(t, "4.20")
	r.join(r.render("a", ""))
	r.states = nil
	r.rollOut(r.render("b", "demo"))
	// Working, the drain request, the new boot ID, the uncordon request, Done.
	if want := []string{"Working", "Working", "Working", "Working", "Done"}; !slices.Equal(r.states, want) {
		t.Errorf("states at each write: %v", r.states)
	}
}

func TestDaemonRestartWithArgumentsStaged(t *testing.T) {
	for name, disagreements := range map[string][]string{"4.12": {"kernel argument demo is doubled"}, "4.13": nil} {
		r := newRig(t, name)
		r.join(r.render("a", ""))
		b := r.render("b", "demo")
		r.annotate(mco.DesiredConfig, b.Name)
		r.runTo("store-config")
		r.edit(machine.Edit{RestartDaemon: true})
		r.wantDone(b, disagreements...)
	}
}
