package corpus

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/mcosim/mcosim/harness/internal/judge/expect"
	"github.com/mcosim/mcosim/harness/internal/scenario"
	"github.com/mcosim/mcosim/internal/must"
	"github.com/mcosim/mcosim/internal/release"
)

// Whatever the release, the pool's size and the timing of new configs, a
// rollout takes down as many nodes as maxUnavailable allows and never more.
func TestMaxUnavailableHoldsThroughOverlappingRollouts(t *testing.T) {
	for seed := range uint64(20) {
		rng := rand.New(rand.NewPCG(seed, 0))
		workers := 2 + rng.IntN(6)
		limit := 1 + rng.IntN(workers-1)
		var steps strings.Builder
		for i := range 1 + rng.IntN(3) {
			fmt.Fprintf(&steps, `
  - wait: %ds
    apply:
      - apiVersion: machineconfiguration.openshift.io/v1
        kind: MachineConfig
        metadata: {name: extra, labels: {machineconfiguration.openshift.io/role: worker}}
        spec: {config: {ignition: {version: 2.2.0}, storage: {files: [{filesystem: root, path: /etc/extra, mode: 420, contents: {source: "data:,%d"}}]}}}`,
				rng.IntN(300), i)
		}
		text := fmt.Sprintf(`
apiVersion: mcosim/v1
kind: Scenario
name: rollouts
release: %q
install: {config: {compute: [{name: worker, replicas: %d}]}}
steps:
  - patch: {object: MachineConfigPool/worker, merge: {spec: {maxUnavailable: %d}}}%s
  - restart: rollout
variants:
  only:
    expect: [healthy, once: {nodes: {cordoned: true, count: %[3]d}}, never: {nodes: {cordoned: true, atLeast: %[5]d}}]
`, release.Names()[seed], workers, limit, steps.String(), limit+1)

		s, err := scenario.Parse("rollouts.yaml", []byte(text))
		must.Do(t, err)
		c := s.Case("only", "")
		if failures := expect.Judge(c, inMemory(t, c, seed)); len(failures) > 0 {
			t.Errorf("seed %d: %+v\n%s", seed, failures, text)
		}
	}
}
