// Package testhost gives tests what they need of the host, or skips them. Its own
// tests show that a run leaves nothing on the host, reaches nothing outside, and
// blames a broken host on the host.
package testhost

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/mcosim/mcosim/harness/internal/infra/owner"
	"github.com/mcosim/mcosim/harness/internal/infra/sandbox"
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
	if !required(engine) {
		t.Skipf("needs %[1]s: set MCOSIM_TEST_REQUIRE=%[1]s, or run under .ci/engines", engine)
	}
}

// RequireSandbox skips the test on a host that allows no private namespaces,
// unless MCOSIM_TEST_REQUIRE names sandbox, which makes that a failure.
func RequireSandbox(t testing.TB) {
	t.Helper()
	if err := sandbox.Check(t.Context()); err != nil && required("sandbox") {
		t.Fatal(err)
	} else if err != nil {
		t.Skip(err)
	}
}

func required(name string) bool {
	return slices.Contains(strings.Split(os.Getenv("MCOSIM_TEST_REQUIRE"), ","), name)
}
