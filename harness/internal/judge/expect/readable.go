package expect

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/mcosim/mcosim/harness/internal/result"
	"github.com/mcosim/mcosim/internal/mask"
	"github.com/mcosim/mcosim/internal/prose"
)

// A line of more than longLine characters is broken where it has a seam, and one of more than longestLine is cut.
const (
	longLine    = 120
	longestLine = 400
	mostLines   = 10
)

var (
	escapedQuote = regexp.MustCompile(`\\+"`)
	// seam is an escaped newline, or the end of one part of a list.
	seam = regexp.MustCompile(`\\+n|(;) |(",) `)
)

// unescaped undoes the quoting that each program adds as it passes a message on. Masking needs the quoting, and comes first.
func unescaped(text string) string { return escapedQuote.ReplaceAllString(mask.Text(text), `"`) }

// readable brings what a failure got down to a few lines.
func readable(failure result.Failure) result.Failure {
	var lines []string
	for line := range strings.SplitSeq(unescaped(failure.Got), "\n") {
		if len(line) > longLine {
			line = seam.ReplaceAllString(line, "$1$2\n")
		}
		lines = append(lines, strings.Split(line, "\n")...)
	}
	whole := strings.Join(lines, "\n")
	for i, line := range lines {
		lines[i] = cut(line)
	}
	if extra := len(lines) - mostLines; extra > 0 {
		lines = slices.Replace(lines, mostLines/2, mostLines/2+extra+1, fmt.Sprintf("[%d more lines]", extra+1))
	}
	if failure.Got = strings.Join(lines, "\n"); failure.Got != whole {
		failure.GotInFull = whole
	}
	return failure
}

// brief returns a message of a log as one line of bounded length.
func brief(message string) string { return cut(strings.Join(strings.Fields(unescaped(message)), " ")) }

// cut drops the middle of a line, since a chain of errors has its cause at the end.
func cut(line string) string {
	runes := []rune(line)
	if len(runes) <= longestLine {
		return line
	}
	const kept = longestLine/2 - 5
	return string(runes[:kept]) + " [...] " + string(runes[len(runes)-kept:])
}

// findings says what was seen on some nodes, with each text once.
type findings struct {
	texts []string
	nodes map[string][]string
}

func (f *findings) add(node, text string) {
	if f.nodes == nil {
		f.nodes = map[string][]string{}
	}
	if f.nodes[text] == nil {
		f.texts = append(f.texts, text)
	}
	f.nodes[text] = append(f.nodes[text], node)
}

func (f *findings) String() string {
	var parts []string
	for i, text := range f.texts {
		if i == shown {
			parts = append(parts, "and "+prose.Count(len(f.texts)-shown, "more difference"))
			break
		}
		parts = append(parts, prose.Abridge(f.nodes[text], shown)+text)
	}
	return strings.Join(parts, "; ")
}
