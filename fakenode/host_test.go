package fakenode

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	operatorv1 "github.com/openshift/api/operator/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/mcosim/mcosim/internal/machine"
	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/internal/must"
)

const (
	siteLink = "/etc/systemd/system/a.target.wants/site.service"
	// site has one of everything that the host keeps beside contents and modes.
	site = `"passwd": {"users": [{"name": "core", "passwordHash": "hash", "sshAuthorizedKeys": ["key"]}]},
		"storage": {"files": [{"path": "/etc/site", "user": {"name": "core"}, "group": {"id": 7}}]},
		"systemd": {"units": [{"name": "site.service", "enabled": true, "contents": "[Install]\nWantedBy=a.target"},
			{"name": "chronyd.service", "enabled": false}, {"name": "iscsid.service", "enabled": true}, {"name": "kdump.service", "mask": true}]}`
)

// renderJSON creates a rendered config with these sections of an Ignition config.
func (r *rig) renderJSON(name, sections, kernelType string, extensions ...string) *mcfgv1.MachineConfig {
	config := r.render(name, "")
	config.Spec.Config.Raw = fmt.Appendf(nil, `{"ignition": {"version": "3.4.0"}, %s}`, sections)
	config.Spec.KernelType, config.Spec.Extensions = kernelType, extensions
	must.Do(r.t, r.api.Update(r.t.Context(), config))
	return config
}

func TestUnitsUsersAndPackagesComeAndGo(t *testing.T) {
	for _, day := range []string{"day 0", "day 2"} {
		t.Run(day, func(t *testing.T) {
			r := newRig(t, "4.20")
			plain, full := r.render("plain", ""), r.renderJSON("full", site, "realtime", "usbguard")
			r.join(map[string]*mcfgv1.MachineConfig{"day 0": full, "day 2": plain}[day])
			r.rollOut(full)
			r.wantDone(full)
			s := r.snapshot()
			units := machine.Units(s.Files)
			got := fmt.Sprintln(s.Files["/etc/site"].Owner, s.PasswordHash(), s.Packages.Has("usbguard"), s.Packages.Has("kernel-rt-core"),
				string(s.Files[siteLink].Contents), units.State("chronyd.service"), units.State("iscsid.service"), units.State("kdump.service"))
			if got != "1000:7 hash true true /etc/systemd/system/site.service disabled enabled masked\n" {
				t.Error(got)
			}
			r.rollOut(plain)
			r.wantDone(plain)
		})
	}
}

func TestTheAuditCoversTheHost(t *testing.T) {
	r := newRig(t, "4.20")
	r.join(r.renderJSON("a", site, "realtime", "usbguard"))
	layered := func(names ...string) func(*machine.Snapshot) {
		return func(s *machine.Snapshot) { s.Packages.Layered = names }
	}
	disown := func(path string) func(*machine.Snapshot) {
		return func(s *machine.Snapshot) {
			s.Files[path] = machine.File{Contents: s.Files[path].Contents, Mode: s.Files[path].Mode}
		}
	}
	for want, change := range map[string]func(*machine.Snapshot){
		"unit site.service is disabled":                                   func(s *machine.Snapshot) { delete(s.Files, siteLink) },
		"unit crio.service is stopped":                                    func(s *machine.Snapshot) { s.Services[machine.CrioUnit] = machine.Service{Stopped: true} },
		"the password of core is not the config's":                        func(s *machine.Snapshot) { delete(s.Files, machine.ShadowPath) },
		"file /etc/site has owner 0:0, not 1000:7":                        disown("/etc/site"),
		"core cannot read the SSH keys in " + machine.SSHKeysFragmentPath: disown(machine.SSHKeysFragmentPath),
		"extension usbguard is missing":                                   layered("kernel-rt-core"),
		"kernel type realtime is missing":                                 layered("usbguard"),
		"package sysstat is extra":                                        layered("kernel-rt-core", "usbguard", "sysstat"),
		"":                                                                layered("kernel-rt-core", "usbguard", "usbguard-of-a-later-build"),
	} {
		snapshot := r.snapshot()
		change(&snapshot)
		if got := strings.Join(machine.Texts(machine.Audit(snapshot, r.served)), "; "); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestValidationNoticesADisabledUnit(t *testing.T) {
	r := newRig(t, "4.20")
	r.join(r.renderJSON("a", site, ""))
	r.edit(machine.Edit{Remove: []string{siteLink}, Reboot: true})
	r.wantLog(`unit "site.service" expected enabled=true, but systemd reports "disabled"`)
}

func TestAServiceMustHearOfAChange(t *testing.T) {
	const path = "/etc/containers/policy.json"
	for action, want := range map[string][]string{"reload-crio": nil, "none": {"file " + path + " has not been read by crio.service"}} {
		r := newRig(t, "4.20", fmt.Sprintf(`{"update": {"withoutReboot": {%q: %q}}}`, path, action))
		r.join(r.render("a", "", text(path, "a")))
		b := r.render("b", "", text(path, "b"))
		r.rollOut(b)
		r.wantDone(b, want...)
		if got := r.snapshot().Services[machine.CrioUnit].Reloads; got != 1-len(want) {
			t.Errorf("%s: %d reloads", action, got)
		}
		settings := &operatorv1.MachineConfiguration{ObjectMeta: metav1.ObjectMeta{Name: mco.Singleton}}
		settings.Spec.NodeDisruptionPolicy.Files = []operatorv1.NodeDisruptionPolicySpecFile{{Path: "/etc/containers"}}
		if got := machine.AuditInCluster(r.snapshot(), b, r.node(), mco.Objects{settings}); len(got) > 0 {
			t.Errorf("%s, under the administrator's policy: %v", action, got)
		}
	}
}

func TestTheAuditReadsDeliveredBundles(t *testing.T) {
	r := newRig(t, "4.20")
	source := &mcfgv1.ControllerConfig{ObjectMeta: metav1.ObjectMeta{Name: mco.ControllerConfigName}}
	source.Spec.KubeAPIServerServingCAData = []byte("old")
	must.Do(t, r.api.Create(t.Context(), source))
	r.join(r.render("a", ""))
	want := func(texts ...string) {
		t.Helper()
		if got := machine.Texts(machine.AuditInCluster(r.snapshot(), r.served, r.node(), mco.Objects{source})); !slices.Equal(got, texts) {
			t.Errorf("got %q, want %q", got, texts)
		}
	}
	want()
	source.Spec.KubeAPIServerServingCAData = []byte("new")
	want("CA bundle " + mco.KubeletCAPath + " has other contents")
	must.Do(t, r.api.Update(t.Context(), source))
	want() // the daemon has yet to see this version
}

func TestIgnitionAppliesItsOwnSections(t *testing.T) {
	r := newRig(t, "4.20")
	r.join(r.renderJSON("a", `"kernelArguments": {"shouldExist": ["early"], "shouldNotExist": ["rw"]},
		"passwd": {"users": [{"name": "ada", "uid": 1500}]},
		"systemd": {"units": [{"name": "crio.service", "dropins": [{"name": "empty.conf", "contents": ""}]}]},
		"storage": {"directories": [{"path": "/etc/folder"}], "links": [{"path": "/etc/hard", "target": "/etc/ada", "hard": true}],
			"files": [{"path": "/etc/ada", "user": {"name": "ada"}, "contents": {"source": "data:,",
				"verification": {"hash": "sha256-e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"}}}]}`, ""))
	r.wantDone(r.served)
	s := r.snapshot()
	_, dropin := s.Files[machine.UnitDir+"/crio.service.d/empty.conf"]
	if !slices.Contains(s.Cmdline, "early") || slices.Contains(s.Cmdline, "rw") || s.Files["/etc/hard"].Owner.UID != 1500 || !dropin {
		t.Errorf("command line %q, hard link %v, drop-in %t", s.Cmdline, s.Files["/etc/hard"], dropin)
	}
	if r.machine.Edit(t.Context(), write("/etc/folder", "")) == nil {
		t.Error("a file took the place of the folder")
	}
}

func TestWhatStopsARealBootStopsIgnition(t *testing.T) {
	for cause, storage := range map[string]string{
		`no such user "nemo"`:      `"files": [{"path": "/etc/a", "user": {"name": "nemo"}}]`,
		`no such group "nemo"`:     `"directories": [{"path": "/etc/a", "group": {"name": "nemo"}}]`,
		"hash verification failed": `"files": [{"path": "/etc/a", "contents": {"source": "data:,a", "verification": {"hash": "sha256-` + strings.Repeat("0", 64) + `"}}}]`,
		"link /etc/b: no such":     `"links": [{"path": "/etc/a", "target": "/etc/b", "hard": true}]`,
		"read-only file system":    `"directories": [{"path": "/usr/share/a"}]`,
	} {
		r := newRig(t, "4.20")
		r.join(r.renderJSON("a", `"storage": {`+storage+`}`, ""))
		r.wantHalted(cause)
	}
}
