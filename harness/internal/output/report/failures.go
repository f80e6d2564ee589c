package report

import (
	"slices"
	"strings"

	"github.com/mcosim/mcosim/harness/internal/output/term"
	"github.com/mcosim/mcosim/harness/internal/result"
	"github.com/mcosim/mcosim/internal/mask"
)

// withoutRepeats shows errors and calls once, where several checks fail after one step.
func withoutRepeats(failures []result.Failure) []result.Failure {
	once := slices.Clone(failures)
	for i := 1; i < len(once); i++ {
		if slices.Equal(failures[i].Errors, failures[i-1].Errors) {
			once[i].Errors = nil
			if slices.Equal(failures[i].Calls, failures[i-1].Calls) {
				once[i].Calls = nil
			}
		}
	}
	return once
}

func printFailures(out *term.Printer, indent string, failures []result.Failure) {
	for _, failure := range withoutRepeats(failures) {
		out.Line(indent, term.Red(failure.Where))
		out.Labelled(indent, "  wanted  ", failure.Wanted)
		out.Labelled(indent, "  got     ", wrapped(failure.Got))
		if len(failure.Errors) > 0 {
			out.Labelled(indent, "  errors  ", wrapped(failure.Errors...))
		}
		if len(failure.Calls) > 0 {
			out.Labelled(indent, "  calls   ", wrapped(failure.Calls...))
		}
	}
}

// wrapWidth leaves most messages in one piece, so that a search finds them.
const wrapWidth = 160

// wrapped breaks long lines at spaces, and indents what follows. Masking needs whole lines, and comes first.
func wrapped(texts ...string) string {
	var out strings.Builder
	for line := range strings.Lines(strings.Join(mask.Each(texts), "\n")) {
		width := 0
		for word := range strings.SplitAfterSeq(line, " ") {
			if width > 0 && width+len(word) > wrapWidth {
				out.WriteString("\n    ")
				width = 0
			}
			out.WriteString(word)
			width += len(word)
		}
	}
	return strings.ReplaceAll(out.String(), " \n    ", "\n    ")
}
