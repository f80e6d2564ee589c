package shim

import (
	"encoding/json"
	"path"
	"strings"

	"github.com/mcosim/mcosim/fakenode/internal/host"
	"github.com/mcosim/mcosim/fakenode/internal/shim/wire"
	"github.com/mcosim/mcosim/internal/machine"
)

// RebootUnit is the transient unit in which a daemon asks for a reboot.
const RebootUnit = "machine-config-daemon-reboot"

var systemdCommands = []command{
	{"systemd-run --unit " + RebootUnit + " --description * ...", reboot},

	{"systemctl enable ...", onUnits((*host.Host).EnableUnits)},
	{"systemctl disable ...", onUnits((*host.Host).DisableUnits)},
	{"systemctl preset ...", onUnits((*host.Host).PresetUnits)},
	{"systemctl is-enabled *", func(m Machine, args []string, _ string) (wire.Reply, error) {
		state := m.Units().State(unitName(args[0]))
		code := map[machine.UnitState]int{machine.UnitDisabled: 1, machine.UnitMasked: 1, machine.UnitAbsent: 4}[state]
		return wire.Reply{Stdout: string(state) + "\n", Code: code}, nil
	}},
	{"systemctl reload *", control("reload")},
	{"systemctl restart *", control("restart")},
	{"systemctl try-restart *", control("restart")},
	{"systemctl start *", control("start")},
	{"systemctl stop *", control("stop")},
	// The host reads unit files anew at each call, and no unit runs that could fail.
	{"systemctl daemon-reload", inert},
	{"systemctl list-units --state=failed --no-legend", prints("")},

	// The daemon's own log has these messages already.
	{"logger", inert},
	{"logger --help", prints(" --journald[=<file>]  write journald entry\n")},
	{"logger --journald", addRecord},
	{"journalctl -o json _UID=0 *", listRecords},
	{"journalctl --list-boots", prints("")},
	// Nobody has logged in.
	{"journalctl -b -o cat -u systemd-logind.service *", prints("")},
	{"journalctl -b -f -o cat -u systemd-logind.service *", prints("")},
	{"journalctl -b -1 -o cat _UID=0 -u ostree-finalize-staged.service", func(m Machine, _ []string, _ string) (wire.Reply, error) {
		if cause := m.FinalizeError(); cause != "" {
			return wire.Reply{Stdout: "error: " + cause + "\n"}, nil
		}
		return wire.Reply{}, nil
	}},
}

func reboot(m Machine, args []string, _ string) (wire.Reply, error) {
	if !strings.HasSuffix(args[len(args)-1], "systemctl reboot") {
		return wire.Reply{}, errUnknown
	}
	m.Reboot()
	return wire.Reply{}, nil
}

// unitName adds the suffix that systemctl assumes.
func unitName(name string) string {
	if path.Ext(name) == "" {
		return name + ".service"
	}
	return name
}

func onUnits(do func(*host.Host, ...string) error) action {
	return func(m Machine, args []string, _ string) (wire.Reply, error) {
		var units []string
		for _, arg := range args {
			if strings.HasPrefix(arg, "-") {
				return wire.Reply{}, errUnknown
			}
			units = append(units, unitName(arg))
		}
		return failure(do(m.Host, units...))
	}
}

func control(verb string) action {
	return onUnits(func(h *host.Host, units ...string) error { return h.ControlService(verb, units[0]) })
}

func addRecord(m Machine, _ []string, stdin string) (wire.Reply, error) {
	fields := map[string]string{}
	for line := range strings.Lines(stdin) {
		name, value, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "=")
		fields[name] = value
	}
	m.AddRecord(fields)
	return wire.Reply{}, nil
}

func listRecords(m Machine, args []string, _ string) (wire.Reply, error) {
	id, known := strings.CutPrefix(args[0], "MESSAGE_ID=")
	if !known {
		return wire.Reply{}, errUnknown
	}
	var out strings.Builder
	for _, fields := range m.Records(id) {
		if err := json.NewEncoder(&out).Encode(fields); err != nil {
			return wire.Reply{}, err
		}
	}
	return wire.Reply{Stdout: out.String()}, nil
}
