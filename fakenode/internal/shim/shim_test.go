package shim

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/godbus/dbus/v5"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/mcosim/mcosim/fakenode/internal/host"
	"github.com/mcosim/mcosim/fakenode/internal/shim/wire"
	"github.com/mcosim/mcosim/internal/machine"
	"github.com/mcosim/mcosim/internal/must"
	"github.com/mcosim/mcosim/internal/release"
)

// capture is a Launcher that only gives the test its host.
type capture struct{ *host.Host }

func (c *capture) FirstBoot(h *host.Host, _ *machine.Program) host.Process         { c.Host = h; return c }
func (c *capture) Daemon(*host.Host, *machine.Program, client.Client) host.Process { return c }

func (*capture) Step(context.Context, string, error) (machine.StepResult, error) {
	return machine.Idle(machine.StepRun), nil
}

func (*capture) RoundTrip(*http.Request) (*http.Response, error) {
	const config = `{"ignition": {"version": "3.2.0"}, "systemd": {"units": [{"name": "off.service", "mask": true},
		{"name": "on.service", "enabled": true, "contents": "[Install]\nWantedBy=a.target"}]}}`
	return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(strings.NewReader(config))}, nil
}

func newMachine(t *testing.T) Machine {
	image, err := release.LoadBootImage("4.20", []byte(`{"kernelArgs": ["rw"]}`))
	if err != nil {
		t.Fatal(err)
	}
	c := &capture{}
	boot := host.PowerOn(machine.Spec{Image: *image, ConfigURL: "http://server.invalid"}, host.Hardware{Disk: host.MemoryDisk(), HTTP: c}, c)
	for c.Host == nil {
		if result, err := boot.Step(t.Context(), machine.StepRequest{Now: time.Unix(86400*20000, 0), Programs: machine.Programs{FirstBoot: &machine.Program{}}}); err != nil || result.Wait == machine.WaitHalted {
			t.Fatal(result, err)
		}
	}
	return Machine{Host: c.Host, OS: image.OS}
}

func TestCommandsActOnTheHost(t *testing.T) {
	m := newMachine(t)
	must.Do(t, m.WriteFile("/etc/yum.repos.d/a.repo", machine.Text([]byte("baseurl=/run/x/usr/share/rpm-ostree/extensions/\n"))))
	for _, step := range []struct {
		line, stdin, want string
		code              int
	}{
		{line: "rpm-ostree kargs --append=a=1 --append=b"},
		{line: "rpm-ostree kargs", want: "rw a=1 b\n"},
		{line: "rpm-ostree kargs --delete=c", want: "No key 'c' found", code: 1},
		{line: "rpm-ostree kargs --delete-if-present=c --delete=b"},
		{line: "rpm-ostree kargs", want: "rw a=1\n"},
		{line: "rpm-ostree rebase --experimental ostree-unverified-registry:new"},
		{line: "rpm-ostree status --json", want: `"booted":false,"staged":true`},
		{line: "rpm-ostree rebase --experimental /repo:c --custom-origin-url pivot://old --custom-origin-description text"},
		{line: "rpm-ostree status --json", want: `registry:old","custom-origin":["pivot://old"]`},
		{line: "rpm-ostree rebase --experimental ostree-unverified-registry:old", want: "refs are equal", code: 1},
		{line: "rpm-ostree cleanup -p"},
		{line: "rpm-ostree kargs", want: "rw\n"},
		{line: "rpm-ostree kargs --delete-if-present=c"},
		{line: "rpm-ostree update"},
		{line: "rpm-ostree status --json", want: `{"deployments":[{"booted":true`},
		{line: "rpm-ostree --version", want: "[container]"},
		{line: "rpm -qf /etc/logrotate.conf", want: "boot-image"},
		{line: "rpm -qf /etc/mine", want: "not owned", code: 1},

		{line: "systemctl is-enabled on.service", want: "enabled"},
		{line: "systemctl disable on.service"},
		{line: "systemctl enable on.service a.service", want: "a.service does not exist", code: 1},
		{line: "systemctl is-enabled on.service", want: "disabled", code: 1},
		{line: "systemctl is-enabled a.service", want: "not-found", code: 4},
		{line: "systemctl enable crio on.service"},
		{line: "systemctl disable on.service"},
		{line: "systemctl is-enabled crio", want: "enabled"},
		{line: "systemctl preset on.service crio.service"},
		{line: "systemctl is-enabled on.service", want: "enabled"},
		{line: "systemctl is-enabled crio", want: "disabled", code: 1},
		{line: "systemctl is-enabled rpm-ostreed", want: "static"},
		{line: "systemctl enable off.service", want: "is masked", code: 1},
		{line: "systemctl reload crio"},
		{line: "systemctl stop crio"},
		{line: "systemctl reload crio", want: "not active", code: 1},
		{line: "systemctl restart a.service", want: "not-found", code: 1},

		{line: "getent shadow core", want: "core:*:"},
		{line: "usermod -p hash core"},
		{line: "getent shadow core", want: "core:hash:20000:"},
		{line: "usermod -p hash stranger", want: "does not exist", code: 1},

		{line: "rpm-ostree update --install usbguard", want: "Packages not found", code: 1},
		{line: "podman images --format=json --filter reference=image", want: "[]"},
		{line: "nice -- ionice -c 3 podman pull -q image"},
		{line: "podman images --format=json --filter reference=image", want: `["image"]`},
		{line: "nice -- ionice -c 3 podman cp box:/ /run/x", want: "no such container", code: 1},
		{line: "podman create --net=none --annotation=org.openshift.machineconfigoperator.pivot=true --name box image", want: "box"},
		{line: "nice -- ionice -c 3 podman cp box:/ /run/x"},
		{line: "rpm-ostree update --install usbguard"},
		{line: "rpm-ostree update --install usbguard", want: "already requested", code: 1},
		{line: "rpm-ostree update --uninstall sysstat", want: "not currently requested", code: 1},
		{line: "rpm-ostree override remove kernel --install kernel-rt-core"},
		{line: "rpm-ostree status --json", want: `"requested-packages":["usbguard","kernel-rt-core"],"requested-base-removals":["kernel"]`},
		{line: "rpm -q usbguard", want: "not installed", code: 1},
		{line: "rpm-ostree override reset kernel --uninstall kernel-rt-core"},
		{line: "rpm-ostree override reset kernel", want: "No overrides", code: 1},
		{line: inUnit + "podman run --env-file env --privileged --pid=host --net=host --rm -v /:/run/host self rpm-ostree ex deploy-from-self /run/host"},
		{line: "rpm-ostree status --json", want: "registry:self"},

		{line: "logger --journald", stdin: "MESSAGE_ID=other\nPENDING=0\n"},
		{line: "logger --journald", stdin: "MESSAGE_ID=mine\nPENDING=1\n"},
		{line: "journalctl -o json _UID=0 MESSAGE_ID=mine", want: `{"MESSAGE_ID":"mine","PENDING":"1"}`},

		{line: "runuser -u core -- mkdir -m 0700 -p /home/core"},
		{line: "cp -a --reflink=auto /etc/motd /copy"},
		{line: "cp -a --reflink=auto /copy /second"},
		{line: "cp -a --reflink=auto /absent /copy", want: "cannot stat", code: 1},
		{line: "rpm -qf /copy", want: "not owned by any package", code: 1},

		{line: "systemd-run --unit machine-config-daemon-reboot --description why /bin/sh -c systemctl~reboot"},
		{line: "rpm-ostree kargs", want: "terminated", code: 1},
	} {
		args := strings.Fields(step.line)
		args[len(args)-1] = strings.ReplaceAll(args[len(args)-1], "~", " ")
		reply, err := Run(m, wire.Call{Args: args, Stdin: step.stdin})
		if got := reply.Stdout + reply.Stderr; err != nil || reply.Code != step.code || !strings.Contains(got, step.want) || step.want == "" && got != "" {
			t.Errorf("%s: got %+v, %v", step.line, reply, err)
		}
	}
}

func TestUnknownCommandLinesNeverSucceed(t *testing.T) {
	m := newMachine(t)
	for _, line := range []string{
		"bootc switch image", "rpm-ostree", "rpm-ostree status --verbose", "rpm-ostree kargs --replace=a=b", "rpm-ostree kargs --append",
		"rpm-ostree rebase --experimental other:image", "rpm-ostree cleanup -p -r", "systemctl enable --now a.service", "systemctl reboot",
		"systemd-run --unit other --description why systemctl", "systemd-run --unit machine-config-daemon-reboot --description why poweroff",
		"journalctl -o json _UID=0 PRIORITY=1", "systemctl restart --force", "rpm -qf --all",
		"rpm-ostree update usbguard", "rpm-ostree override remove kernel --reboot",
	} {
		reply, err := Run(m, wire.Call{Args: strings.Fields(line)})
		if !errors.Is(err, host.ErrUnsupported) || !strings.HasSuffix(err.Error(), line) || reply.Code == 0 {
			t.Errorf("%s: got %+v, %v", line, reply, err)
		}
	}
}

func TestAPasswordHashIsNotLogged(t *testing.T) {
	if got := CommandLine(wire.Call{Args: []string{"usermod", "-p", "$6$hash", "core"}}); got != "usermod -p MASKED core" {
		t.Error(got)
	}
}

func TestTheBusListsUnitsAndRefusesTheRest(t *testing.T) {
	m := newMachine(t)
	near, far := net.Pipe()
	ended := make(chan error, 1)
	go func() { ended <- errors.Join(ServeBus(m, far), far.Close()) }()
	conn, err := dbus.NewConn(near)
	if err == nil {
		err = conn.Auth([]dbus.Auth{dbus.AuthExternal("0")})
	}
	if err != nil {
		t.Fatal(err)
	}
	manager := conn.Object("org.freedesktop.systemd1", "/org/freedesktop/systemd1")
	var files []unitFile
	err = manager.Call("org.freedesktop.systemd1.Manager.ListUnitFiles", 0).Store(&files)
	own, shipped := unitFile{"/etc/systemd/system/on.service", "enabled"}, unitFile{"/usr/lib/systemd/system/crio.service", "disabled"}
	if err != nil || !slices.Contains(files, own) || !slices.Contains(files, shipped) {
		t.Errorf("got %v, %v", files, err)
	}
	var units []loadedUnit
	err = manager.Call("org.freedesktop.systemd1.Manager.ListUnits", 0).Store(&units)
	loaded := func(name string) bool {
		return slices.ContainsFunc(units, func(unit loadedUnit) bool { return unit.Name == name })
	}
	if err != nil || !loaded("on.service") || loaded("kdump.service") {
		t.Errorf("got %v, %v", units, err)
	}
	if err := manager.Call("org.freedesktop.systemd1.Manager.Reboot", 0).Err; err == nil || !errors.Is(<-ended, host.ErrUnsupported) {
		t.Errorf("an unknown call gave %v", err)
	}
}
