package shim

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"net"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/godbus/dbus/v5"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/mcosim/mcosim/fakenode/internal/host"
	"github.com/mcosim/mcosim/fakenode/internal/shim/wire"
	"github.com/mcosim/mcosim/internal/machine"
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
	const config = `{"ignition": {"version": "3.2.0"}, "systemd": {"units": [{"name": "on.service", "enabled": true, "contents": "[Unit]"}]}}`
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
		if result, err := boot.Step(t.Context(), machine.StepRequest{Programs: machine.Programs{FirstBoot: &machine.Program{}}}); err != nil || result.Wait == machine.WaitHalted {
			t.Fatal(result, err)
		}
	}
	return Machine{Host: c.Host, OS: image.OS, MkdirAll: func(path string, _ fs.FileMode) error { return c.WriteFile(path+"/made", machine.File{}) }}
}

func TestCommandsActOnTheHost(t *testing.T) {
	m := newMachine(t)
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
		{line: "rpm-ostree status --json", want: `registry:old","custom-origin":["pivot://old"]},{"booted":true`},
		{line: "rpm-ostree cleanup -p"},
		{line: "rpm-ostree kargs", want: "rw\n"},
		{line: "rpm-ostree --version", want: "[container]"},
		{line: "rpm -qf /etc/logrotate.conf", want: "boot-image"},
		{line: "rpm -qf /etc/mine", want: "not owned", code: 1},

		{line: "systemctl is-enabled on.service", want: "enabled"},
		{line: "systemctl preset on.service"},
		{line: "systemctl is-enabled on.service", want: "disabled", code: 1},
		{line: "systemctl enable a.service on.service"},
		{line: "systemctl disable a.service"},
		{line: "systemctl is-enabled on.service", want: "enabled"},
		{line: "systemctl is-enabled a.service", want: "disabled", code: 1},

		{line: "logger --journald", stdin: "MESSAGE_ID=other\nPENDING=0\n"},
		{line: "logger --journald", stdin: "MESSAGE_ID=mine\nPENDING=1\n"},
		{line: "journalctl -o json _UID=0 MESSAGE_ID=mine", want: `{"MESSAGE_ID":"mine","PENDING":"1"}`},

		{line: "runuser -u core -- mkdir -m 0700 -p /home/core"},
		{line: "cp -a --reflink=auto /home/core/made /copy"},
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
	if want := []unitFile{{"/etc/systemd/system/on.service", "enabled"}}; err != nil || !slices.Equal(files, want) {
		t.Errorf("got %v, %v", files, err)
	}
	if err := manager.Call("org.freedesktop.systemd1.Manager.Reboot", 0).Err; err == nil || !errors.Is(<-ended, host.ErrUnsupported) {
		t.Errorf("an unknown call gave %v", err)
	}
}
