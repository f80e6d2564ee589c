package fakenode

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"slices"
	"strings"
	"testing"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/mcosim/mcosim/internal/machine"
	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/internal/must"
	"github.com/mcosim/mcosim/internal/release"
)

// joinWithUnknownConfig boots from config b, which the cluster lacks, while its pool is at c.
func joinWithUnknownConfig(r *rig) (b, c *mcfgv1.MachineConfig) {
	b, c = r.render("b", "", text(motd, "b")), r.render("c", "", text(motd, "c"))
	must.Do(r.t, r.api.Delete(r.t.Context(), b))
	pool := &mcfgv1.MachineConfigPool{ObjectMeta: metav1.ObjectMeta{Name: mco.Master}}
	pool.Spec.Configuration.Name = c.Name
	must.Do(r.t, r.api.Create(r.t.Context(), pool))
	r.join(b)
	return b, c
}

func TestConfigThatTheClusterNeverRendered(t *testing.T) {
	const notFound = `machineconfig.machineconfiguration.openshift.io "b" not found`
	for name, reason := range map[string]string{
		"4.2": notFound, "4.6": notFound, "4.12": notFound,
		"4.16": "missing MachineConfig b\n" + notFound,
		"4.19": "bootstrap generated MC b and in-cluster generated MC c for this node do not match. Please check " +
			"machine-config-daemon logs or the on disk diff file located at /etc/machine-config-daemon/bootstrapconfigdiff",
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, name)
			b, _ := joinWithUnknownConfig(r)
			r.wantLog("Setting initial node config: b", "In bootstrap mode", "Marking Degraded due to: "+reason)
			r.edit(write(mco.ForceFilePath, ""))
			r.wantStuck(mco.StateDegraded, reason)
			if report := r.snapshot().Files["/etc/machine-config-daemon/bootstrapconfigdiff"].Contents; bytes.Contains(report, []byte(motd)) != strings.Contains(reason, "/etc/machine-config-daemon/bootstrapconfigdiff") {
				t.Errorf("the mismatch report is %q", report)
			}

			b.ResourceVersion = ""
			must.Do(t, r.api.Create(t.Context(), b))
			r.edit(machine.Edit{Remove: []string{mco.ForceFilePath}})
			r.wantDone(b)
		})
	}
}

func TestAPendingRecordOutlastsRepointing(t *testing.T) {
	for _, name := range []string{"4.3", "4.6", "4.13"} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, name)
			_, c := joinWithUnknownConfig(r)
			r.annotate(mco.CurrentConfig, c.Name)
			r.rollOut(c)
			r.edit(machine.Edit{Write: map[string]machine.File{mco.ForceFilePath: {}}, Remove: []string{mco.CurrentConfigPath}})
			r.wantState(mco.StateDegraded, `machineconfig.machineconfiguration.openshift.io "b" not found`)
			r.wantReboots(0)
		})
	}
}

func TestPointingAnnotationsAtAnotherConfigNeedsForce(t *testing.T) {
	for _, name := range []string{"4.14", "4.20"} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, name)
			_, c := joinWithUnknownConfig(r)
			r.annotate(mco.CurrentConfig, c.Name)
			r.rollOut(c)
			r.wantState(mco.StateDegraded, `unexpected on-disk state validating against c: content mismatch for file "/etc/motd"`)
			r.edit(machine.Edit{Write: map[string]machine.File{mco.ForceFilePath: {}}, Remove: []string{mco.CurrentConfigPath}})
			r.wantDone(c)
			r.wantReboots(1)
		})
	}
}

func TestDrift(t *testing.T) {
	const mismatch = `content mismatch for file "/etc/motd"`
	start := func(t *testing.T, name string) *rig {
		r := newRig(t, name)
		r.join(r.render("a", "", text(motd, "a")))
		r.edit(write(motd, "by hand"))
		return r
	}
	t.Run("unseen until the daemon restarts", func(t *testing.T) {
		r := start(t, "4.9")
		r.wantDone(r.served, "file /etc/motd has other contents")
		r.edit(machine.Edit{RestartDaemon: true})
		r.wantStuck(mco.StateDegraded, "unexpected on-disk state validating against a: "+mismatch)
	})
	t.Run("restored", func(t *testing.T) {
		r := start(t, "4.10")
		r.wantLog("Event(ConfigDriftDetected)")
		r.wantStuck(mco.StateDegraded, mismatch)
		r.edit(write(motd, "a"))
		r.wantDone(r.served)
		r.wantReboots(0)
	})
	t.Run("forced", func(t *testing.T) {
		r := start(t, "4.20")
		r.edit(write(mco.ForceFilePath, ""))
		r.wantDone(r.served)
		r.wantReboots(1)
	})
	t.Run("old force only skips validation", func(t *testing.T) {
		r := start(t, "4.2")
		r.edit(machine.Edit{Write: map[string]machine.File{mco.ForceFilePath: {}}, RestartDaemon: true})
		r.wantLog("Skipping on-disk validation")
		r.wantDone(r.served, "file /etc/motd has other contents")
	})
}

func TestCompressedFile(t *testing.T) {
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	must.Get(writer.Write([]byte("a")))
	must.Do(t, writer.Close())
	file := text(motd, packed.String())
	file.Contents.Compression = new("gzip")

	r := newRig(t, "4.10")
	r.join(r.render("a", "", file))
	r.wantDone(r.served)
	r.deploy("4.10", `{"validation":{"decompresses":false}}`)
	r.settle()
	r.wantStuck(mco.StateDegraded, `unexpected on-disk state validating against a: content mismatch for file "/etc/motd"`)
}

func TestMissingCurrentConfigFile(t *testing.T) {
	r := newRig(t, "4.14")
	r.join(r.render("a", ""))
	r.edit(machine.Edit{Remove: []string{mco.CurrentConfigPath}})
	b := r.render("b", "demo")
	r.rollOut(b)
	r.wantStuck(mco.StateDegraded, "could not get on-disk config: open /etc/machine-config-daemon/currentconfig: no such file or directory")

	r = newRig(t, "4.15")
	r.join(r.render("a", ""))
	r.edit(machine.Edit{Remove: []string{mco.CurrentConfigPath}})
	r.rollOut(r.render("b", "demo"))
	r.wantDone(b)
}

func TestRewoundAnnotations(t *testing.T) {
	rewind := func(values string) *rig {
		r := newRig(t, "4.12", values)
		r.join(r.render("a", "", text(motd, "a")))
		r.rollOut(r.render("b", "", text(motd, "b")))
		r.annotate(mco.CurrentConfig, "a")
		r.annotate(mco.DesiredConfig, "a")
		r.edit(machine.Edit{RestartDaemon: true})
		return r
	}
	r := rewind("")
	r.wantLog("Disk currentConfig b overrides node's currentConfig annotation a")
	r.wantDone(r.served)
	rewind(`{"startup":{"trustsDisk":false}}`).wantStuck(mco.StateDegraded,
		`unexpected on-disk state validating against a: content mismatch for file "/etc/motd"`)
}

func TestPowerCutBeforeOSChanges(t *testing.T) {
	for name, want := range map[string][]string{"4.9": {"kernel argument demo is missing"}, "4.10": nil} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, name)
			r.join(r.render("a", ""))
			b := r.render("b", "demo")
			r.annotate(mco.DesiredConfig, b.Name)
			r.runTo(string(release.StepKernelArgs))
			r.powerOn()
			r.settle()
			r.wantDone(b, want...)
		})
	}
}

func TestFailedFinalize(t *testing.T) {
	lose := func(name string) (*rig, *mcfgv1.MachineConfig) {
		r := newRig(t, name)
		r.join(r.render("a", ""))
		r.fail[machine.StepFinalize] = "timeout"
		b := r.render("b", "demo")
		r.rollOut(b)
		return r, b
	}
	r, b := lose("4.10")
	r.wantDone(b, "kernel argument demo is missing")

	const reason = "unexpected on-disk state validating against b: missing expected kernel arguments: [demo]"
	r, b = lose("4.14")
	r.wantStuck(mco.StateDegraded, reason)
	r.edit(write(mco.ForceFilePath, ""))
	r.wantStuck(mco.StateDegraded, reason)
	r.edit(machine.Edit{Write: map[string]machine.File{mco.ForceFilePath: {}, mco.CurrentConfigPath: {Contents: must.Get(json.Marshal(r.served))}}})
	r.wantDone(b)
}

func TestSyncWhileRebooting(t *testing.T) {
	for values, wantDegraded := range map[string]bool{"": false, `{"update":{"syncsWhileRebooting":true}}`: true} {
		r := newRig(t, "4.12", values)
		r.join(r.render("a", ""))
		b := r.render("b", "demo")
		r.rollOut(b)
		r.wantDone(b)
		if slices.Contains(r.states, mco.StateDegraded) != wantDegraded {
			t.Errorf("with %q the states were %v", values, r.states)
		}
		if wantDegraded {
			r.wantLog("Marking Degraded due to: error running rpm-ostree kargs: signal: terminated")
		}
	}
}

func TestFailureOfTheFirstSyncIsRetriedAsASync(t *testing.T) {
	r := newRig(t, "4.12")
	r.fail[machine.StepSync] = "injected"
	r.join(r.render("a", ""))
	r.wantState(mco.StateDegraded, "injected")
	if r.last.Next != machine.StepSync {
		r.failf("the retry is of %s, which would report Done again", r.last.Next)
	}
}

func TestCertificatesBypassTheConfig(t *testing.T) {
	for name, want := range map[string]string{"4.12": "old", "4.14": "new\n"} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, name)
			r.join(r.render("a", "", text(mco.KubeletCAPath, "old")))
			config := &mcfgv1.ControllerConfig{ObjectMeta: metav1.ObjectMeta{Name: mco.ControllerConfigName}}
			config.Spec.KubeAPIServerServingCAData = []byte("new")
			must.Do(t, r.api.Create(t.Context(), config))
			r.settle()
			b := r.render("b", "demo", text(mco.KubeletCAPath, "old"))
			r.rollOut(b)
			r.wantDone(b)
			if got := string(r.snapshot().Files[mco.KubeletCAPath].Contents); got != want {
				t.Errorf("the bundle is %q, want %q", got, want)
			}
		})
	}
}
