package corpus

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/go-logr/logr"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/mcosim/mcosim/harness/internal/infra/nodes"
	"github.com/mcosim/mcosim/harness/internal/scenario"
	"github.com/mcosim/mcosim/harness/internal/suite"
	"github.com/mcosim/mcosim/internal/must"
)

const checkout = "../../../.."

func TestMain(m *testing.M) {
	log.SetLogger(logr.Discard())
	os.Exit(m.Run())
}

func timed(work func()) time.Duration {
	began := time.Now()
	work()
	return time.Since(began)
}

// compare reports two totals over all iterations, and their ratio.
func compare(b *testing.B, measured, baseline time.Duration) {
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(measured.Seconds()/float64(b.N), "s")
	b.ReportMetric(baseline.Seconds()/float64(b.N), "s-baseline")
	b.ReportMetric(float64(measured)/float64(baseline), "ratio")
}

// openWithoutTimelines spares a benchmark what only the HTML report needs.
func openWithoutTimelines(b *testing.B, backend string) *suite.Harness {
	harness, err := suite.Open(b.Context(), suite.Options{Backend: backend, Nodes: nodes.Process})
	must.Do(b, err)
	b.Cleanup(func() { must.Do(b, harness.Close()) })
	return harness
}

func foundingCases(b *testing.B) []scenario.Case {
	scenarios, err := suite.Catalog{FS: os.DirFS(checkout + "/scenarios")}.Load("featuregate-day0")
	must.Do(b, err)
	cases, err := suite.Selection{}.Cases(scenarios)
	must.Do(b, err)
	return cases
}

// cluster describes a healthy install, and what is rolled out over it.
type cluster struct {
	workers int
	// configs day-0 MachineConfigs have files files each.
	configs, files int
	rollout        bool
}

const rolloutConfig = "99-rolled-out"

func (c cluster) newCase(b *testing.B) scenario.Case {
	s, err := scenario.Parse("bench.yaml", c.scenario("bench"))
	must.Do(b, err)
	return s.Case("only", "")
}

// scenario gives each call contents of its own, so that no cache has seen them.
func (c cluster) scenario(name string) []byte {
	var text strings.Builder
	fmt.Fprintf(&text, `
apiVersion: mcosim/v1
kind: Scenario
name: %s
release: "4.12"
variants: {only: {expect: [healthy]}}
install:
  config: {compute: [{name: worker, replicas: %d}]}
  manifests:
`, name, c.workers)
	const config = `{apiVersion: machineconfiguration.openshift.io/v1, kind: MachineConfig,
      metadata: {name: %s, labels: {machineconfiguration.openshift.io/role: worker}}, spec: %s}`
	novelty := time.Now().UnixNano()
	for i := range c.configs {
		var files []string
		for j := range c.files {
			files = append(files, fmt.Sprintf(`{path: /etc/bench/%d/%d, contents: {source: "data:,%d"}}`, i, j, novelty))
		}
		spec := fmt.Sprintf("{config: {ignition: {version: 3.2.0}, storage: {files: [%s]}}}", strings.Join(files, ", "))
		fmt.Fprintf(&text, "    - "+config+"\n", fmt.Sprint("50-bench-", i), spec)
	}
	if c.rollout {
		fmt.Fprintf(&text, `steps:
  - patch: {object: MachineConfigPool/worker, merge: {spec: {maxUnavailable: 10%%}}}
  - apply: [`+config+"]\n", rolloutConfig, "{kernelArguments: [rolled]}")
	}
	return []byte(text.String())
}
