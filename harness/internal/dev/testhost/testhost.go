// Package testhost gives tests what they need of the host, or skips them.
package testhost

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/mcosim/mcosim/harness/internal/infra/owner"
)

// Owner returns an owner that closes when the test ends.
func Owner(t testing.TB) *owner.Owner {
	t.Helper()
	o, err := owner.Claim()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := o.Close(); err != nil {
			t.Error(err)
		}
	})
	return o
}

// Require skips the test unless MCOSIM_TEST_REQUIRE, a list with commas, names
// the engine: podman, docker or kind. So a plain go test is quick and leaves a
// developer's engines alone, and where one is asked for, its absence is a failure.
func Require(t testing.TB, engine string) {
	t.Helper()
	if !slices.Contains(strings.Split(os.Getenv("MCOSIM_TEST_REQUIRE"), ","), engine) {
		t.Skipf("needs %[1]s: set MCOSIM_TEST_REQUIRE=%[1]s, or run under .ci/engines", engine)
	}
}
