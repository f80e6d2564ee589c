package release

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"github.com/mcosim/mcosim/internal/exit"
)

func TestEveryReleaseLoadsWithItsBootImage(t *testing.T) {
	if diff := cmp.Diff(Names(), BootImageNames()); diff != "" || len(Names()) == 0 {
		t.Fatalf("(-releases +boot images):\n%s", diff)
	}
	for _, name := range Names() {
		if p, err := Load(name); err != nil || p.Payload.Version != name+".0" {
			t.Errorf("release %s: %v", name, err)
		}
		if image, err := LoadBootImage(name); err != nil || len(image.Ignition.Versions) == 0 {
			t.Errorf("boot image %s: %v", name, err)
		}
	}
}

func TestEachFilePatchesTheVersionBefore(t *testing.T) {
	h := mustReadHistory(fstest.MapFS{
		"v/4.9.yaml":  {Data: []byte("{default: {A: true, B: true}, withheld: [A, B]}")},
		"v/4.10.yaml": {Data: []byte("{default: {A: null, C: false}, withheld: [C]}")},
		"v/4.11.yaml": {Data: []byte("# Nothing changes.")},
	}, "v", "release")
	if want := []string{"4.9", "4.10", "4.11"}; !slices.Equal(h.names(), want) {
		t.Errorf("the order is %q, want %q", h.names(), want)
	}
	var got Gates
	if err := h.decode("4.11", []json.RawMessage{nil, []byte(`{"default": {"C": true}}`)}, &got); err != nil {
		t.Fatal(err)
	}
	want := Gates{Default: map[string]bool{"B": true, "C": true}, Withheld: []string{"C"}}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestLoadBlamesTheInput(t *testing.T) {
	for _, tc := range []struct{ release, override, want string }{
		{"4.99", "", `unknown release "4.99"`},
		{"4.6", `{"render": {"gaets": {}}}`, `unknown field "gaets"`},
		{"4.6", `{"render": {"gates": {"custom": "yes"}}}`, "render.gates.custom"},
		{"4.6", `{"render"`, "values for release 4.6"},
	} {
		_, err := Load(tc.release, []byte(tc.override))
		if exit.CodeOf(err) != exit.BadInput || !strings.Contains(err.Error(), tc.want) {
			t.Errorf("%s with %s: got %v, want bad input with %q", tc.release, tc.override, err, tc.want)
		}
	}
}
