package diagnose

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/mcosim/mcosim/harness/internal/result"
	"github.com/mcosim/mcosim/internal/mask"
)

// Limits on the diff of one cause.
const (
	maxDiffLines = 200
	maxLineWidth = 400
)

// A delta is how two values differ. The zero delta says that they do not.
type delta struct {
	change result.Change
	// lines start with "-" or "+" for the two sides, and with a space for a remark.
	lines []string
	// masked is shown in place of lines, unless it is nil.
	masked []string
	// keys and values are the clues for tracing: the names of the settings that
	// differ, and what one side alone holds. They are not masked.
	keys, values []string
}

func (d *delta) differs() bool { return d.change != "" }

// mark notes a change. Changes of several sorts add up to one of content.
func (d *delta) mark(change result.Change) {
	switch {
	case !d.differs():
		d.change = change
	case change != "" && change != d.change:
		d.change = result.Content
	}
}

func (d *delta) remark(format string, args ...any) {
	d.add(delta{lines: []string{" " + fmt.Sprintf(format, args...)}})
}

// show notes a value that one side alone has, under key if it has a name.
func (d *delta) show(sign, key, value string) {
	d.values = append(d.values, value)
	if key != "" {
		d.keys = append(d.keys, key)
		value = key + ": " + value
	}
	d.lines = append(d.lines, sign+value)
}

func (d *delta) add(other delta) {
	d.mark(other.change)
	if d.masked == nil && other.masked != nil {
		d.masked = append([]string{}, d.lines...)
	}
	if d.masked != nil {
		d.masked = append(d.masked, other.shown()...)
	}
	d.lines = append(d.lines, other.lines...)
	d.keys = append(d.keys, other.keys...)
	d.values = append(d.values, other.values...)
}

// addUnder adds other below a heading.
func (d *delta) addUnder(heading string, other delta) {
	if other.differs() {
		d.remark("%s:", heading)
		d.add(other)
	}
}

// shownAs returns d with the lines of masked for display. That is the same comparison, made of the masked values.
func (d delta) shownAs(masked delta) delta {
	d.masked = append([]string{}, masked.lines...)
	if d.differs() && (!masked.differs() || d.change == result.Content && masked.change != result.Content) {
		d.masked = append(d.masked, " a masked value differs")
	}
	return d
}

func (d *delta) shown() []string {
	if d.masked != nil {
		return d.masked
	}
	return d.lines
}

// diffText is the diff for people. Lines are masked before they are cut, since half
// a secret has no shape.
func diffText(all []string, masked func(string) string) string {
	lines := slices.Clone(all[:min(len(all), maxDiffLines)])
	for i, line := range lines {
		lines[i] = line[:1] + shorten(masked(line[1:]), maxLineWidth)
	}
	if more := len(all) - len(lines); more > 0 {
		lines = append(lines, fmt.Sprintf(" … and %d more lines", more))
	}
	return strings.Join(lines, "\n")
}

func shorten(s string, width int) string {
	if utf8.RuneCountInString(s) <= width {
		return s
	}
	return string([]rune(s)[:width-1]) + "…"
}

// An edit is an item that one side has more often than the other.
type edit struct {
	sign, item string
	// index is its place on that side.
	index int
}

// diffItems compares two lists as multisets, which takes linear time. It also
// reports whether the items that they share come in another order.
func diffItems(a, b []string) (edits []edit, reordered bool) {
	surplus := map[string]int{}
	for _, item := range a {
		surplus[item]++
	}
	for _, item := range b {
		surplus[item]--
	}
	lengthA, lengthB := len(a), len(b)
	for len(a) > 0 || len(b) > 0 {
		switch {
		case len(a) > 0 && len(b) > 0 && a[0] == b[0]:
			a, b = a[1:], b[1:]
		case len(a) > 0 && surplus[a[0]] > 0:
			surplus[a[0]]--
			edits, a = append(edits, edit{"-", a[0], lengthA - len(a)}), a[1:]
		case len(b) > 0 && surplus[b[0]] < 0:
			surplus[b[0]]++
			edits, b = append(edits, edit{"+", b[0], lengthB - len(b)}), b[1:]
		default:
			reordered = true
			a, b = a[min(1, len(a)):], b[min(1, len(b)):]
		}
	}
	return edits, reordered
}

// compareLists compares two lists by entry.
func compareLists(key string, a, b []string) delta {
	var d delta
	edits, reordered := diffItems(a, b)
	for _, e := range edits {
		d.mark(result.Content)
		d.show(e.sign, key, visible(e.item))
	}
	if reordered && len(edits) > 0 {
		d.remark("the other entries are in another order too")
	} else if reordered {
		d.mark(result.Order)
		a, b = trimCommon(a, b)
		d.show("-", key, strings.Join(mask.Each(a), ", "))
		d.show("+", key, strings.Join(mask.Each(b), ", "))
		d.values = slices.Clone(a)
	}
	return d
}

// trimCommon drops the items with which both lists start and end.
func trimCommon(a, b []string) ([]string, []string) {
	for len(a) > 0 && len(b) > 0 && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	for len(a) > 0 && len(b) > 0 && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	return a, b
}

// visible quotes an entry that would otherwise look like another one.
func visible(s string) string {
	if s == "" || s != strings.TrimSpace(s) || strings.Contains(s, "\n") {
		return fmt.Sprintf("%q", s)
	}
	return s
}
