package owner

import (
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/google/go-cmp/cmp"
)

func numbered(indent string, first, last int) string {
	var text strings.Builder
	for n := first; n <= last; n++ {
		fmt.Fprintf(&text, "%s%d\n", indent, n)
	}
	return text.String()
}

func TestBuffer(t *testing.T) {
	const indent = "    "
	for name, tc := range map[string]struct{ stream, want string }{
		"no text":           {"\n \n", ""},
		"the last lines":    {numbered("", 1, 100), numbered(indent, 81, 100)},
		"an unended line":   {"one\ntwo", "    one\n    two"},
		"an endless line":   {strings.Repeat("x ", keptWidth) + "\nend", indent + strings.Repeat("x ", shownWidth/2) + "\n    end"},
		"a crash's opening": {numbered("", 1, 50) + "panic: why\n" + numbered("", 1, 99), numbered(indent, 45, 50) + "    panic: why\n" + numbered(indent, 1, 13)},
	} {
		t.Run(name, func(t *testing.T) {
			for _, reader := range []io.Reader{strings.NewReader(tc.stream), iotest.OneByteReader(strings.NewReader(tc.stream))} {
				var b Tail
				if _, err := io.Copy(&b, reader); err != nil {
					t.Fatal(err)
				}
				if diff := cmp.Diff(strings.TrimSuffix(tc.want, "\n"), b.String()); diff != "" {
					t.Errorf("from a %T (-want +got):\n%s", reader, diff)
				}
			}
		})
	}
}

func TestSecretsAreMaskedBeforeLinesAreCut(t *testing.T) {
	for _, stream := range []string{
		strings.Repeat("x", shownWidth-25) + " http://user:hunter2hunter2@proxy.example.com",
		"-----BEGIN PRIVATE KEY-----\nhunter2\n-----END PRIVATE KEY-----\n",
		"-----BEGIN RSA PRIVATE KEY-----\n" + strings.Repeat("hunter2\n", 2*shownLines) + "-----END RSA PRIVATE KEY-----\n",
	} {
		var b Tail
		fmt.Fprint(&b, stream)
		if got := b.String(); strings.Contains(got, "hunter2") || !strings.Contains(got, "MASKED-") {
			t.Errorf("got %q", got)
		}
	}
}
