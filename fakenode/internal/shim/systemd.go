package shim

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/mcosim/mcosim/fakenode/internal/shim/wire"
)

var systemdCommands = []command{
	{"systemd-run --unit machine-config-daemon-reboot --description * ...", reboot},

	{"systemctl enable ...", enable(true)},
	{"systemctl disable ...", enable(false)},
	// The host has no preset files, and OpenShift's default is to disable.
	{"systemctl preset ...", enable(false)},
	{"systemctl is-enabled *", func(m Machine, args []string, _ string) (wire.Reply, error) {
		if m.Enabled(args[0]) {
			return wire.Reply{Stdout: "enabled\n"}, nil
		}
		return wire.Reply{Stdout: "disabled\n", Code: 1}, nil
	}},
	// No unit runs, so none can fail or needs to hear of a change.
	{"systemctl daemon-reload", inert},
	{"systemctl reload *", inert},
	{"systemctl restart *", inert},
	{"systemctl try-restart *", inert},
	{"systemctl list-units --state=failed --no-legend", inert},

	// The daemon's own log has these messages already.
	{"logger", inert},
	{"logger --help", prints(" --journald[=<file>]  write journald entry\n")},
	{"logger --journald", addRecord},
	{"journalctl -o json _UID=0 *", listRecords},
	{"journalctl --list-boots", inert},
	// Nobody has logged in.
	{"journalctl -b -o cat -u systemd-logind.service *", inert},
	{"journalctl -b -f -o cat -u systemd-logind.service *", inert},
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

func enable(enabled bool) func(Machine, []string, string) (wire.Reply, error) {
	return func(m Machine, units []string, _ string) (wire.Reply, error) {
		if slices.ContainsFunc(units, func(unit string) bool { return strings.HasPrefix(unit, "-") }) {
			return wire.Reply{}, errUnknown
		}
		for _, unit := range units {
			m.Enable(unit, enabled)
		}
		return wire.Reply{}, nil
	}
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
