package fakenode

import (
	"errors"
	"os"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/mcosim/mcosim/internal/exit"
	"github.com/mcosim/mcosim/internal/machine"
	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/internal/must"
	"github.com/mcosim/mcosim/internal/release"
)

func TestEveryReleaseJoinsAndUpdates(t *testing.T) {
	if !slices.Equal(release.BootImageNames(), release.Names()) {
		t.Fatalf("boot images %v, releases %v", release.BootImageNames(), release.Names())
	}
	for _, name := range release.Names() {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, name)
			shipped := r.spec.Image.OS
			shipped.Kubelet = r.profile.Node.OS.Kubelet // which never runs from a boot image
			if shipped != r.profile.Node.OS {
				t.Errorf("the boot image's OS is %+v, the release's %+v", shipped, r.profile.Node.OS)
			}
			a, b := r.render("a", "", text(motd, "a"), text("/etc/stale", "a")), r.render("b", "", text(motd, "b"))
			b.Spec.OSImageURL = "os-2"
			must.Do(t, r.api.Update(t.Context(), b))
			r.join(a)
			r.wantDone(a)
			r.wantReboots(0)
			r.rollOut(b)
			r.wantDone(b)
			r.wantReboots(1)
			if _, ok := r.snapshot().Files["/etc/stale"]; ok {
				t.Error("a stale file stayed")
			}
		})
	}
}

func TestOnlyTheDiskSurvivesABoot(t *testing.T) {
	r := newRig(t, "4.12")
	r.disk = must.Get(OpenDisk(t.TempDir()))
	a := r.render("a", "demo", text(motd, "a"))
	r.join(a)
	before := r.snapshot()
	r.edit(machine.Edit{Write: map[string]machine.File{"/run/note": {}, "/etc/note": {}}, AppendArgs: []string{"staged"}})
	r.powerOn()
	r.settle()
	r.wantDone(a)

	after := r.snapshot()
	_, volatile := after.Files["/run/note"]
	if _, lasting := after.Files["/etc/note"]; volatile || !lasting {
		t.Errorf("/run/note survived: %t, /etc/note survived: %t", volatile, lasting)
	}
	if reported := r.node().Status.NodeInfo.BootID; after.BootID == before.BootID || reported != after.BootID {
		t.Errorf("boot IDs: %s, then %s, reported as %s", before.BootID, after.BootID, reported)
	}
	if log := string(must.Get(r.disk.Read("/var/log/mcosim/node.log")).Contents); !strings.Contains(log, before.BootID) || !strings.Contains(log, after.BootID) {
		t.Errorf("the log on disk lacks a boot:\n%s", log)
	}
	r.edit(machine.Edit{AppendArgs: []string{"staged"}, Reboot: true})
	r.wantDone(a, "kernel argument staged is extra")
}

func TestFetchBacksOffUntilServed(t *testing.T) {
	r := newRig(t, "4.6")
	r.join(nil)
	var delays []time.Duration
	for range 8 {
		delays = append(delays, r.last.After/time.Second)
		r.settle()
	}
	if want := []time.Duration{1, 2, 4, 8, 16, 32, 60, 60}; !slices.Equal(delays, want) || r.last.Next != machine.StepServe {
		t.Errorf("waited %d seconds for %s, want %d", delays, r.last.Next, want)
	}
	r.served = r.render("a", "")
	r.settle()
	r.wantDone(r.served)
}

func TestKubeletRegistersAgainAfterABoot(t *testing.T) {
	r := newRig(t, "4.6")
	a := r.render("a", "")
	r.join(a)
	must.Do(t, r.api.Delete(t.Context(), r.node()))
	if r.settle(); r.last.Wait != machine.WaitIdle {
		t.Errorf("without a Node the daemon gives %+v", r.last)
	}
	r.edit(machine.Edit{Reboot: true})
	r.wantLog("Setting initial node config based on current configuration on disk: a")
	r.rollOut(a)
	r.wantDone(a)
	node := r.node()
	if node.Status.Conditions[0].Status != corev1.ConditionTrue || len(node.Spec.Taints) != 1 || len(node.Labels) != 1 {
		t.Errorf("registered as %+v", node)
	}
}

func TestFirstBootKernelArguments(t *testing.T) {
	const noTuning = `{"firstBoot":{"steps":["os-image","kernel-args"]}}`
	for _, tc := range []struct{ name, release, image, values, args, tuning, want string }{
		{name: "pivot skips them", release: "4.2", image: "4.2", args: "demo", want: "kernel argument demo is missing"},
		{name: "old image pivots", release: "4.5", image: "4.2", args: "demo", want: "kernel argument demo is missing"},
		{name: "new image applies them", release: "4.3", image: "4.3", args: "demo"},
		{name: "pulled tool on any image", release: "4.6", image: "4.2", args: "demo"},
		{name: "old OS is replaced first", release: "4.20", image: "4.2", args: "rw demo"},
		{name: "running one is doubled", release: "4.14", image: "4.14", args: "rw", want: "kernel argument rw is doubled"},
		{name: "running one is counted", release: "4.15", image: "4.15", args: "rw demo"},
		{name: "pivot tunes", release: "4.1", image: "4.1", tuning: "ADD nosmt"},
		{name: "first boot tunes", release: "4.6", image: "4.6", values: `{"kernelArgs":{"tunable":["rw"]}}`, tuning: "DELETE rw"},
		{name: "tuning left out", release: "4.6", image: "4.6", values: noTuning, tuning: "ADD nosmt", want: "kernel argument nosmt is missing"},
		{name: "not tunable", release: "4.6", image: "4.6", tuning: "DELETE rw", want: "kernel argument rw is extra"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			r := newRig(t, tc.release, tc.values)
			r.useImage(tc.image)
			r.join(r.render("a", tc.args, text(machine.TuningPath, tc.tuning)))
			r.wantDone(r.served, slices.DeleteFunc([]string{tc.want}, func(s string) bool { return s == "" })...)
		})
	}
}

func TestOldImagesFailToJoin(t *testing.T) {
	t.Run("no first-boot command", func(t *testing.T) {
		r := newRig(t, "4.4", `{"firstBoot":{"command":"image"}}`)
		r.useImage("4.2")
		r.join(r.render("a", ""))
		r.wantHalted("machine-config-daemon-firstboot.service failed: unknown command")
	})
	t.Run("encapsulated config too new", func(t *testing.T) {
		r := newRig(t, "4.5")
		r.innerVersion = "3.1.0"
		r.join(r.render("a", ""))
		r.wantHalted(`failed to parse MachineConfig: unsupported config version "3.1.0"`)
	})
}

func TestIgnitionAndDaemonWriteDifferently(t *testing.T) {
	t.Run("unset mode", func(t *testing.T) {
		r := newRig(t, "4.11")
		r.useImage("4.5")
		file := text(motd, "a")
		file.Mode = nil
		r.join(r.render("a", "", file))
		r.wantStuck(mco.StateDegraded, `unexpected on-disk state validating against a: mode mismatch for file: "/etc/motd"; `+
			`expected: -rw-r--r--/420/0644; received: ----------/0/0`)
	})
	shipped := text("/etc/logrotate.conf", "daily\n")
	shipped.Overwrite = nil
	t.Run("Ignition does not overwrite", func(t *testing.T) {
		r := newRig(t, "4.12")
		r.join(r.render("a", "", shipped))
		r.wantHalted("A file exists there already and overwrite is false")
	})
	t.Run("the daemon overwrites, and restores", func(t *testing.T) {
		r := newRig(t, "4.12")
		a, b := r.render("a", ""), r.render("b", "", shipped)
		r.join(a)
		r.rollOut(b)
		r.wantDone(b)
		r.rollOut(a)
		if got := string(r.snapshot().Files[shipped.Path].Contents); got != r.spec.Image.Files[shipped.Path] {
			t.Errorf("after removal the file holds %q", got)
		}
	})
}

func TestPowerCutInFirstBoot(t *testing.T) {
	for name, want := range map[string][]string{"4.4": {"kernel argument demo is missing"}, "4.5": nil} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, name)
			r.served = r.render("a", "demo")
			r.powerOn()
			r.runTo(string(release.StepOSImage))
			r.powerOn()
			r.settle()
			r.wantDone(r.served, want...)
		})
	}
}

func TestBootstrapPivot(t *testing.T) {
	r := newRig(t, "4.1", `{"firstBoot":{"command":"none"}}`)
	r.join(r.render("a", ""))
	r.wantLog("Bootstrap pivot required to: os-1", "No bootstrap pivot required")
	r.wantDone(r.served)

	r = newRig(t, "4.1", `{"firstBoot":{"command":"none"},"startup":{"bootstrapPivot":false}}`)
	r.join(r.render("a", ""))
	r.wantStuck(mco.StateDegraded, "unexpected on-disk state validating against a")
}

type fullDisk struct {
	Disk
	full bool
}

func (d *fullDisk) Write(name string, file machine.File) error {
	if d.full {
		return syscall.ENOSPC
	}
	return d.Disk.Write(name, file)
}

func TestAFullDiskIsTheHostsFault(t *testing.T) {
	r := newRig(t, "4.12")
	disk := &fullDisk{Disk: r.disk}
	r.disk = disk
	r.join(r.render("a", ""))
	r.annotate(mco.DesiredConfig, r.render("b", "", text(motd, "b")).Name)
	r.runTo(string(release.StepWriteFiles))
	disk.full = true
	if _, err := r.machine.Step(t.Context(), machine.StepRequest{}); !errors.Is(err, syscall.ENOSPC) || exit.CodeOf(err) != exit.Environment {
		t.Errorf("got %v", err)
	}
	r.wantState(mco.StateWorking, "")
}

func TestDocsListEveryStep(t *testing.T) {
	var documented []string
	section := regexp.MustCompile(`(?s)### Steps\n.*?\n#`).Find(must.Get(os.ReadFile("../docs/architecture.md")))
	for _, row := range regexp.MustCompile("(?m)^\\| `([a-z-]+)` \\|").FindAllSubmatch(section, -1) {
		documented = append(documented, string(row[1]))
	}
	if !slices.Equal(documented, machine.Steps()) {
		t.Errorf("docs/architecture.md lists %v, want %v", documented, machine.Steps())
	}
}
