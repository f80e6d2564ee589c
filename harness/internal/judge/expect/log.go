package expect

import (
	"slices"
	"strings"

	"github.com/mcosim/mcosim/harness/internal/record"
	"github.com/mcosim/mcosim/harness/internal/scenario"
	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/internal/prose"
)

// shownLines is how many lines of a log a check quotes.
const shownLines = 3

func (m *moment) checkLog(check *scenario.LogCheck) verdict {
	if !m.knowsActor(check.From) {
		return moot("this run has no %s", check.From)
	}
	log := m.logOf(check.From)
	matching := slices.DeleteFunc(slices.Clone(log), func(entry record.Entry) bool { return !check.Matches.Match(entry.Message) })
	holds := len(matching) > 0
	if check.Count != nil {
		holds = len(matching) == *check.Count
	}
	if len(matching) > 0 {
		return holdsIf(holds, "%d lines match:%s", len(matching), quoteLines(matching))
	}
	if near := nearest(log, check.Matches); near != nil {
		return holdsIf(holds, "0 lines match; the nearest are:%s", quoteLines(near))
	}
	return holdsIf(holds, "0 lines match; nothing is like it among %s", prose.Count(len(log), "line"))
}

func (m *moment) logOf(from string) (log []record.Entry) {
	for _, entry := range m.past()[m.from:] {
		if entry.Type == record.Log && speaksFor(entry.Actor, from) {
			log = append(log, entry)
		}
	}
	return log
}

// nearest returns the lines that have the most of a pattern's words.
func nearest(log []record.Entry, pattern scenario.Pattern) (near []record.Entry) {
	words := strings.FieldsFunc(strings.ToLower(string(pattern)), func(r rune) bool { return !isWordRune(r) })
	best := 4 // fewer letters agree by chance
	for _, entry := range log {
		message, letters := strings.ToLower(entry.Message), 0
		for _, word := range words {
			if len(word) > 2 && strings.Contains(message, word) {
				letters += len(word)
			}
		}
		if letters > best {
			best, near = letters, nil
		}
		if letters == best {
			near = append(near, entry)
		}
	}
	return near
}

func quoteLines(entries []record.Entry) string {
	return "\n  " + strings.Join(digest(entries, 0, shownLines, func(record.Entry) bool { return true }), "\n  ")
}

// speaksFor reports whether an actor's log is one that a pattern asks for. A real controller has one log for all its parts.
func speaksFor(actor, pattern string) bool {
	named := func(name string) bool { return scenario.Matches(pattern, name) }
	return named(actor) || actor == record.ActorController && slices.ContainsFunc(mco.SubControllers(), named)
}

func (m *moment) knowsActor(pattern string) bool {
	named := func(name string) bool { return scenario.Matches(pattern, name) }
	return named(record.ActorBootstrap) || named(record.ActorServer) ||
		slices.ContainsFunc(m.Controllers, func(c record.Controller) bool { return named(c.Name) }) ||
		slices.ContainsFunc(m.Machines, func(host record.Machine) bool { return named(host.Name) }) ||
		slices.ContainsFunc(m.past(), func(entry record.Entry) bool { return speaksFor(entry.Actor, pattern) })
}

func (m *moment) lastLine(from string) string {
	if log := m.logOf(from); log != nil {
		return log[len(log)-1].Message
	}
	return ""
}
