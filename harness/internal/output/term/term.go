// Package term writes masked lines for a terminal. Text from users and clusters stays
// text: it cannot move the cursor, change colours, or give a CI runner a command.
package term

import (
	"io"
	"strings"

	"github.com/mcosim/mcosim/internal/mask"
)

// Span is text in one style.
type Span struct{ text, style string }

// Plain is text in the terminal's own style.
func Plain(text string) Span { return Span{text, ""} }

// Bold is for names.
func Bold(text string) Span { return Span{text, "1"} }

// Faint is for labels and remarks.
func Faint(text string) Span { return Span{text, "2"} }

// Red is for failures and the first side of a diff.
func Red(text string) Span { return Span{text, "31"} }

// Green is for successes and the second side of a diff.
func Green(text string) Span { return Span{text, "32"} }

// Yellow is for what needs attention.
func Yellow(text string) Span { return Span{text, "33"} }

// Printer collects lines, so that they reach a writer in one piece.
type Printer struct {
	// Color turns the styles on.
	Color bool
	text  strings.Builder
}

// Line adds one line.
func (p *Printer) Line(indent string, spans ...Span) { p.line(Escape, indent, spans...) }

func (p *Printer) line(escape func(string) string, indent string, spans ...Span) {
	var line strings.Builder
	line.WriteString(indent)
	for _, span := range spans {
		text := escape(span.text)
		if p.Color && span.style != "" {
			text = "\x1b[" + span.style + "m" + text + "\x1b[0m"
		}
		line.WriteString(text)
	}
	p.text.WriteString(withoutCommands(line.String()) + "\n")
}

// Labelled adds text of any number of lines, aligned behind a label.
func (p *Printer) Labelled(indent, label, text string) {
	for line := range strings.SplitSeq(strings.TrimRight(mask.Text(text), "\n"), "\n") {
		p.line(spellOut, indent, Faint(label), Plain(line))
		label = strings.Repeat(" ", len(label))
	}
}

func (p *Printer) String() string { return p.text.String() }

// Flush writes the lines to w.
func (p *Printer) Flush(w io.Writer) error {
	_, err := io.WriteString(Unguarded(w), p.text.String())
	p.text.Reset()
	return err
}
