package bench

import (
	"runtime"
	"testing"
	"time"

	"github.com/mcosim/mcosim/harness/internal/suite"
)

// These two baselines cannot be run here: they are the low end of what a case
// of upstream's parity test took on the same two cores, and the install time in
// OpenShift's install guide.
const (
	upstreamParityCase = 8 * time.Second
	realInstall        = 36 * time.Minute
)

// The target is at most 0.4 s. The figure is the mean over the variants of
// featuregate-day0, with the emptying of the control plane.
func BenchmarkOneMoreCaseVsUpstreamParityTest(b *testing.B) {
	harness, cases := openHarness(b, suite.Envtest), foundingCases(b)
	pass(b, harness, cases[0])
	for b.Loop() {
		for _, c := range cases {
			pass(b, harness, c)
		}
	}
	compare(b, b.Elapsed()/time.Duration(len(cases)), upstreamParityCase*time.Duration(b.N))
}

// The target is at least 20 installs a second. Each has a MachineConfig that
// none before it had, and is judged too.
func BenchmarkMemoryInstallVsRealInstall(b *testing.B) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	const installs = 40
	harness := openHarness(b, suite.Memory)
	for b.Loop() {
		for range installs {
			pass(b, harness, cluster{workers: 3, configs: 1, files: 1}.newCase(b))
		}
	}
	compare(b, b.Elapsed()/installs, realInstall*time.Duration(b.N))
	b.ReportMetric(float64(installs*b.N)/b.Elapsed().Seconds(), "installs/s/core")
}
