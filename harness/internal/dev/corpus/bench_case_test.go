package corpus

import (
	"testing"
	"time"

	"github.com/mcosim/mcosim/harness/internal/suite"
)

// upstreamParityCase cannot be run here. It is the low end of what a case of
// upstream's parity test took on the same two cores.
const upstreamParityCase = 8 * time.Second

// The target is at most 0.4 s. The figure is the mean over the variants of
// featuregate-day0, with the emptying of the control plane.
func BenchmarkOneMoreCaseVsUpstreamParityTest(b *testing.B) {
	harness, cases := openWithoutTimelines(b, suite.Envtest), foundingCases(b)
	pass(b, harness, cases[0])
	for b.Loop() {
		for _, c := range cases {
			pass(b, harness, c)
		}
	}
	compare(b, b.Elapsed()/time.Duration(len(cases)), upstreamParityCase*time.Duration(b.N))
}
