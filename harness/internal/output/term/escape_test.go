package term

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/mcosim/mcosim/harness/internal/result"
)

var obeyed = regexp.MustCompile(`[\x00-\x08\x0b-\x1f\x7f-\x9f\x{202e}]|(?m:^[\s\x{a0}]*::)|##(vso)?\[`)

func TestTextStaysText(t *testing.T) {
	for _, text := range []string{
		"a\x1b[31m", "a\n::error::b", "::stop-commands::a", "a\r::error::b", " \t\u00a0:::a", "a ###[error]b", "##vso[task.complete]",
		"\u009b2J", "\x9b2J", "\u202eab", "\x7f",
	} {
		var direct, printed, encoded strings.Builder
		fmt.Fprintln(Guard(&direct), text)
		var out Printer
		out.Line("  ", Plain(text[:1]), Plain(text[1:]))
		out.Labelled("", "a ", text)
		if err := out.Flush(Guard(&printed)); err != nil {
			t.Fatal(err)
		}
		if err := result.WriteJSON(Guard(&encoded), text); err != nil {
			t.Fatal(err)
		}
		if all := direct.String() + printed.String() + encoded.String(); obeyed.MatchString(all) || !utf8.ValidString(all) {
			t.Errorf("%q was written as %q", text, all)
		}
		var decoded string
		if err := json.Unmarshal([]byte(encoded.String()), &decoded); err != nil || utf8.ValidString(text) && decoded != text {
			t.Errorf("%q came back from JSON as %q, %v", text, decoded, err)
		}
	}
}

func TestAPrintersOwnColoursPassTheGuard(t *testing.T) {
	var text strings.Builder
	out := Printer{Color: true}
	out.Line("", Red("fd00::1"))
	if err := out.Flush(Guard(&text)); err != nil || text.String() != "\x1b[31mfd00::1\x1b[0m\n" {
		t.Errorf("got %q, %v", &text, err)
	}
}
