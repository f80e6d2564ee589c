package harness_test

import (
	"testing"

	"github.com/mcosim/mcosim/harness"
)

// This is all that another module needs to run its own scenario file. Without
// options it runs on envtest, whose binaries it gets by itself.
func TestScenarioFile(t *testing.T) {
	harness.Test(t, "../scenarios/featuregate-day0.yaml", harness.Options{Backend: "memory"})
}
