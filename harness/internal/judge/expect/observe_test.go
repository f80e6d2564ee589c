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
