package fakenode

import (
	"slices"
	"strings"
	"testing"

	"github.com/mcosim/mcosim/internal/machine"
)

func TestDisagreements(t *testing.T) {
	const unit = "/etc/systemd/system/kubelet.service"
	cmdline := func(line string) func(*machine.Snapshot) {
		return func(s *machine.Snapshot) { s.Cmdline = strings.Fields(line) }
	}
	r := newRig(t, "4.20")
	r.spec.Image.KernelArgs = []string{"x", "y"}
	r.join(r.render("a", "a b a", text(motd, "a")))
	for want, change := range map[string]func(*machine.Snapshot){
		"file /etc/motd is missing":              func(s *machine.Snapshot) { delete(s.Files, motd) },
		"file /etc/motd has mode 0000, not 0644": func(s *machine.Snapshot) { s.Files[motd] = machine.File{Contents: []byte("a")} },
		"unit " + unit + " has other contents":   func(s *machine.Snapshot) { s.Files[unit] = machine.File{Mode: 0o644} },
		"OS image is other, not os-1":            func(s *machine.Snapshot) { s.OSImage = "other" },

		"kernel argument a is missing": cmdline("x y a b"),
		"kernel argument x is missing": cmdline("y a b a"),
		"kernel argument z is extra":   cmdline("x y a b a z"),
		"kernel argument b is doubled": cmdline("x y a b a b"),

		"kernel arguments are reordered: [x y a a b], not [x y a b a]": cmdline("x y a a b"),
		"kernel arguments are reordered: [y x a b a], not [x y a b a]": cmdline("y x a b a"),
	} {
		snapshot := r.snapshot()
		change(&snapshot)
		if got := machine.Texts(machine.Audit(snapshot, r.served)); !slices.Equal(got, []string{want}) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
