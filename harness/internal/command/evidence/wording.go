package evidence

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// A wording finds one form of a message in text whose lines may be broken anywhere.
type wording struct {
	*message
	// rank is the message's place in the table.
	rank int
	text string
	// hint is the longest run of fixed words, and squeezedHint the same without spaces. They spare most text the pattern.
	hint, squeezedHint string
	pattern            func() *regexp.Regexp
}

var placeholder = regexp.MustCompile(`<(\w+)>`)

var wordings = sync.OnceValue(func() (all []*wording) {
	for i := range messages {
		for _, text := range messages[i].wordings {
			hint := slices.MaxFunc(placeholder.Split(text, -1), func(a, b string) int { return len(a) - len(b) })
			hint = strings.Trim(hint, `" `)
			all = append(all, &wording{&messages[i], i, text, hint, squeezed(hint), sync.OnceValue(func() *regexp.Regexp { return compile(text) })})
		}
	}
	return all
})

func squeezed(text string) string { return strings.Join(strings.Fields(text), "") }

func compile(text string) *regexp.Regexp {
	pattern, at := "", 0
	for _, found := range placeholder.FindAllStringSubmatchIndex(text, -1) {
		name := text[found[2]:found[3]]
		pattern += breakable(text[at:found[0]]) + "(?P<" + name + ">" + valuePattern(name, text[found[1]:]) + ")"
		at = found[1]
	}
	return regexp.MustCompile(strings.TrimPrefix(pattern+breakable(text[at:]), `\n?`))
}

// breakable returns a pattern for words that a line end may break anywhere.
func breakable(words string) string {
	var pattern strings.Builder
	for _, char := range strings.Split(words, "") {
		if char == " " {
			pattern.WriteString(`\s+`)
		} else {
			pattern.WriteString(`\n?` + regexp.QuoteMeta(char))
		}
	}
	return pattern.String()
}

// valuePattern returns the pattern of a placeholder. A value goes on in the next line only
// where its end can be told, since that line may be anything.
func valuePattern(name, following string) string {
	const brokenWord, word = `(?:\n?[\w./@+-])+?`, `[\w./@+-]*\w`
	switch {
	case strings.HasPrefix(following, `"`):
		return `[^"\n]*(?:\n[^"\s]*)*`
	case strings.IndexAny(following, `']`) == 0:
		other := `[^\` + following[:1] + `\n]*`
		return other + `(?:\n` + other + `){0,3}`
	case following != "":
		return brokenWord
	case name == "config" || name == "other":
		return brokenWord + `\n?-(?:\n?[0-9a-f]){32}|` + word
	case name == "want":
		return `\S+@sha256:[0-9a-f]+|` + word
	}
	return word
}

// A match is a wording at one place in a text.
type match struct {
	*wording
	start, end int
	// said is the wording with its values, as it was before any line was broken.
	said   string
	values map[string]string
}

// matchesIn returns the known messages of a text in order. Of two that overlap, the earlier or else the longer wins.
func matchesIn(text string) []match {
	var matches []match
	haystack := squeezed(text)
	for _, w := range wordings() {
		if !strings.Contains(haystack, w.squeezedHint) {
			continue
		}
		for _, found := range w.pattern().FindAllStringSubmatchIndex(text, -1) {
			// Other objects go missing in the same words.
			if m := w.matchAt(text, found); m.fault != MissingConfig || strings.HasPrefix(m.values["config"], "rendered-") {
				matches = append(matches, m)
			}
		}
	}
	slices.SortStableFunc(matches, func(a, b match) int { return cmp.Or(a.start-b.start, b.end-a.end) })
	end := 0
	return slices.DeleteFunc(matches, func(m match) bool {
		overlaps := m.start < end
		if !overlaps {
			end = m.end
		}
		return overlaps
	})
}

func (w *wording) matchAt(text string, found []int) match {
	m := match{wording: w, start: found[0], end: found[1], values: map[string]string{}}
	m.said = placeholder.ReplaceAllStringFunc(w.text, func(name string) string {
		found, name = found[2:], strings.Trim(name, "<>")
		joint := ""
		if name == "args" {
			joint = " "
		}
		m.values[name] = strings.ReplaceAll(text[found[0]:found[1]], "\n", joint)
		return m.values[name]
	})
	return m
}
