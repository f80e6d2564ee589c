package harness

import "testing"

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
