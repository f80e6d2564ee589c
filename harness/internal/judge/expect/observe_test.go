package expect_test

import (
	"strings"
	"testing"

	"github.com/mcosim/mcosim/harness/internal/judge/expect"
)

func TestRunsThatEndOtherwiseAreToldApart(t *testing.T) {
	observe := func(setup string) expect.Observation {
		observed, err := expect.Observe(play(t, setup))
		if err != nil {
			t.Fatal(err)
		}
		return observed
	}
	plain := observe("release: '4.6'")
	for setup, wanted := range map[string][]string{
		rolledOut:    {"reboots 1; arguments [a b]"},
		tampered:     {"Done, unlike its config"},
		drifted:      {`drift of master: none on the model, ["/etc/kubernetes/kubelet.conf"`, "NodeDegraded", "Degraded, behind its pool"},
		unrenderable: {"bootstrap fails: false on the model, true on the build"},
	} {
		got := strings.Join(expect.Differences(plain, observe(setup)), "\n")
		for _, want := range wanted {
			if !strings.Contains(got, want) {
				t.Errorf("no %q in\n%s", want, got)
			}
		}
	}
	other := strings.Replace(tampered, "worker-1", "worker-2", 1)
	if got := expect.Differences(observe(tampered), observe(other)); len(got) > 0 {
		t.Errorf("which node it was matters: %q", got)
	}
}

func TestOnlyAStoppedRolloutIsComparedInAnyOrder(t *testing.T) {
	const updated, waiting, failed = "Done; reboots 1", "Done, behind its pool; reboots 0", "Degraded, behind its pool; reboots 1"
	pool := func(nodes ...string) expect.Observation {
		return expect.Observation{Nodes: map[string][]string{"worker": nodes}}.InAnyOrder()
	}
	for name, test := range map[string]struct {
		model, build expect.Observation
		differ       bool
	}{
		"stopped at another place": {pool(failed, updated), pool(failed, waiting), false},
		"stopped on one side":      {pool(failed, updated), pool(updated, updated), true},
		"stopped at more nodes":    {pool(failed, updated), pool(failed, failed), true},
		"behind for no reason":     {pool(updated, updated), pool(updated, waiting), true},
	} {
		if got := expect.Differences(test.model, test.build); (got != nil) != test.differ {
			t.Errorf("%s: got %q", name, got)
		}
	}
}
