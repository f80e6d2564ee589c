package harness

import (
	"errors"
	"testing"

	"k8s.io/client-go/rest"

	"github.com/mcosim/mcosim/harness/internal/suite"
	"github.com/mcosim/mcosim/internal/mask"
)

// Test runs a scenario file, with a subtest for each variant and platform.
func Test(t *testing.T, file string, options Options) {
	t.Helper()
	cases, err := Cases(nil, options, file)
	if err != nil {
		t.Fatal(err)
	}
	h, err := Start(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	defer func() {
		if err := h.Close(); err != nil {
			t.Error(err)
		}
	}()
	for _, c := range cases {
		t.Run(c.Variant+"/"+c.Platform, func(t *testing.T) {
			if c.SkipReason != "" {
				t.Skip(c.SkipReason)
			}
			switch result, err := h.Run(t.Context(), c); {
			case err != nil:
				t.Fatal(err)
			case !result.Passed:
				t.Error(result.Report)
			default:
				t.Log(result.Report)
			}
		})
	}
}

// Up installs a healthy cluster, as `mcosim up` does, and returns an administrator's
// client settings. The cluster runs in real time until the test ends.
func Up(t testing.TB, options Options) *rest.Config {
	t.Helper()
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(mask.Error(err))
		}
	}
	settings, err := options.forSuite(t.Context())
	check(err)
	h, err := suite.Up(t.Context(), settings, suite.Install{
		Selection: suite.Selection{Variant: options.Variant, Platform: options.Platform, Release: options.Release},
	})
	check(err)
	t.Cleanup(func() { check(errors.Join(h.Lost(), h.Close())) })
	access, err := h.Stand("")
	check(err)
	return access.Config
}
