package ignition

import (
	"fmt"
	"testing"

	"github.com/coreos/ignition/config/v2_2"
	"github.com/google/go-cmp/cmp"
)

func TestSpec2IsReadAsTheLibraryReadsIt(t *testing.T) {
	for _, version := range []string{"2.0.0", "2.1.0", "2.2.0", "2.3.0"} {
		for _, file := range []string{
			`"path": "/a", "mode": 420, "contents": {"source": "data:,a"}`,
			`"PATH": "/a", "unknown": true`,
			`"path": "relative"`,
			`"path": "/a", "mode": "420"`,
			`"path": "/a", "contents": {"source": "ftp://a"}`,
			`"path": `,
		} {
			raw := fmt.Appendf(nil, `{"ignition": {"version": %q}, "storage": {"files": [{"filesystem": "root", %s}]}}`, version, file)
			want, _, wantErr := v2_2.Parse(raw)
			got, err := ParseSpec2(raw)
			if diff := cmp.Diff(want, got); diff != "" || (err != nil) != (wantErr != nil) {
				t.Errorf("%s: got the error %v, want %v\n%s", raw, err, wantErr, diff)
			}
		}
	}
}
