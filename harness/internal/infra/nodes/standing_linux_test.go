package nodes

import (
	"context"
	"os"
	"strings"
	"testing"

	"github.com/mcosim/mcosim/internal/machine"
	"github.com/mcosim/mcosim/internal/must"
)

// standingRuntime makes machines that are told that their cluster stands, and collects what they refuse.
type standingRuntime struct {
	Runtime
	Machine
	refused []string
}

func (r *standingRuntime) Create(ctx context.Context, spec machine.Spec, wiring Wiring) (_ Machine, err error) {
	r.Machine, err = r.Runtime.Create(ctx, spec, wiring)
	return r, err
}

func (r *standingRuntime) Step(ctx context.Context, request machine.StepRequest) (machine.StepResult, error) {
	request.Standing = true
	result, err := r.Machine.Step(ctx, request)
	r.refused = append(r.refused, result.Refused...)
	return result, err
}

func (r *standingRuntime) Close() error { return r.Machine.Close() }

func TestAStandingMachineOutlivesWhatItIsAsked(t *testing.T) {
	forEachConfinement(t, func(t *testing.T, runtime Runtime) {
		outside, standing := t.TempDir(), &standingRuntime{Runtime: runtime}
		must.Do(t, os.WriteFile(outside+"/canary", nil, 0o600))
		m, err := firstBoot(t, standing, []string{"bootc", "status"}, []string{"link", outside, "/etc/out"},
			strings.Fields("runuser -u core -- mkdir -m 0700 -p /home/core/.ssh/keys"))
		must.Do(t, err)
		if len(standing.refused) != 1 || !strings.Contains(standing.refused[0], "bootc status") {
			t.Errorf("the machine reported %q", standing.refused)
		}
		for _, step := range [][2]string{
			{"cat " + reportFile, "bootc false \nlink true \nrunuser true \n"},
			{"stat --format=%U:%a /home/core/.ssh", "core:700\n"},
			{"rm -rf /etc/out/canary", ""},
			{"rm -rf --no-preserve-root /", ""},
			{"ls /etc", ""},
			{"ls " + machine.DaemonBinary, machine.DaemonBinary + "\n"},
		} {
			output := must.Get(m.Exec(t.Context(), machine.Command{Args: strings.Fields(step[0]), OnHost: true}))
			if string(output.Stdout) != step[1] {
				t.Errorf("%s printed %q and %q", step[0], output.Stdout, output.Stderr)
			}
		}
		must.Get(os.Stat(outside + "/canary"))
	})
}
