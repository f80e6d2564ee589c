package term

import (
	"io"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/mcosim/mcosim/internal/mask"
)

// Escape masks text, and then makes it one line that a terminal does not obey.
func Escape(text string) string { return spellOut(mask.Text(text)) }

// spellOut spells out the characters that a terminal would obey. JSON stays valid, and means the same.
func spellOut(text string) string {
	obeyed := func(r rune) bool { return r != '\t' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) }
	if utf8.ValidString(text) && !strings.ContainsFunc(text, obeyed) {
		return text
	}
	var out strings.Builder
	for _, r := range text {
		switch {
		case r == unicode.MaxASCII:
			out.WriteString(`\u007f`)
		case obeyed(r):
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		default:
			out.WriteRune(r)
		}
	}
	return out.String()
}

// GitHub's runner obeys a line that starts with two colons. It and Azure's also obey a marker anywhere in a line.
var (
	leadingColons = regexp.MustCompile(`^([\s\p{Z}]*):(:)`)
	marker        = regexp.MustCompile(`##(?:vso)?\[`)
)

func withoutCommands(line string) string {
	if strings.Contains(line, "::") {
		line = leadingColons.ReplaceAllString(line, `$1\u003a$2`)
	}
	if strings.Contains(line, "##") {
		line = marker.ReplaceAllStringFunc(line, func(found string) string { return `#\u0023` + found[2:] })
	}
	return line
}

// EscapeLines makes text of several lines safe for a terminal and a CI log.
func EscapeLines(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = withoutCommands(spellOut(line))
	}
	return strings.Join(lines, "\n")
}

type guarded struct{ out io.Writer }

// Guard returns a writer that masks and escapes all that it is given, unless that comes from a Printer.
func Guard(w io.Writer) io.Writer { return mask.Writer(guarded{w}) }

func (g guarded) Write(text []byte) (int, error) {
	if _, err := io.WriteString(g.out, EscapeLines(string(text))); err != nil {
		return 0, err
	}
	return len(text), nil
}

// Unguarded undoes Guard, for mcosim's own escape sequences.
func Unguarded(w io.Writer) io.Writer {
	if g, ok := mask.Bypass(w).(guarded); ok {
		return g.out
	}
	return w
}
