package expect

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/mcosim/mcosim/harness/internal/record"
	"github.com/mcosim/mcosim/harness/internal/result"
	"github.com/mcosim/mcosim/internal/machine"
	"github.com/mcosim/mcosim/internal/prose"
)

// How many different errors and calls a failure shows.
const (
	shownErrors = 5
	shownCalls  = 8
)

// routineCall matches the commands that change nothing on a node. An update runs dozens.
var routineCall = regexp.MustCompile(`^(?:rpm -q|journalctl|getent|mokutil|nmstatectl|skopeo|podman (?:images|inspect)|systemctl (?:list|is)-|rpm-ostree (?:status|--version|kargs$))`)

// withEvidence adds to a failure the errors and the calls of the step that led to it. For a
// check that looked into the past, v says which steps those are.
func (m *moment) withEvidence(failure result.Failure, v verdict) result.Failure {
	from, until := m.stepAround(cmp.Or(v.seenAt, m.Entries))
	if v.since > 0 && v.seenAt == 0 {
		from = min(from, v.since)
	}
	timeline := m.past()[:until]
	failure.Errors = digest(timeline, from, shownErrors, func(entry record.Entry) bool { return entry.IsError })
	// A failure concerns the machines that it names.
	named := strings.FieldsFunc(failure.Wanted+" "+failure.Got, func(r rune) bool { return !isWordRune(r) && r != '-' && r != '.' })
	failure.Calls = digest(timeline, from, shownCalls, func(entry record.Entry) bool {
		call, isCall := strings.CutPrefix(entry.Message, machine.CallPrefix)
		return isCall && slices.Contains(named, entry.Actor) && !routineCall.MatchString(call)
	})
	return failure
}

func isWordRune(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// stepAround returns the span of the timeline from the last action among its first
// entries to the next action. Before any action, the step is the install.
func (m *moment) stepAround(entries int) (from, until int) {
	for i, entry := range m.past() {
		switch {
		case !entry.IsAction():
		case i < entries:
			from = i
		default:
			return from, i
		}
	}
	return from, m.Entries
}

// repeated is a message, with who logged it and how often.
type repeated struct {
	message string
	actors  []string
	count   int
	// usual says that it was logged before the step too, so it is unlikely to be the cause.
	usual bool
}

// digest lists the selected messages from an entry on, each once. Over the limit, the usual ones go first, and then the earliest.
func digest(timeline []record.Entry, from, limit int, selects func(record.Entry) bool) (lines []string) {
	var found []*repeated
	byMessage, earlier := map[string]*repeated{}, map[string]bool{}
	for i, entry := range timeline {
		if !selects(entry) {
			continue
		}
		if i < from {
			earlier[entry.Message] = true
			continue
		}
		r := byMessage[entry.Message]
		if r == nil {
			r = &repeated{message: entry.Message, usual: earlier[entry.Message]}
			byMessage[entry.Message], found = r, append(found, r)
		}
		if r.count++; !slices.Contains(r.actors, entry.Actor) {
			r.actors = append(r.actors, entry.Actor)
		}
	}
	total := len(found)
	for len(found) > limit {
		i := max(0, slices.IndexFunc(found, func(r *repeated) bool { return r.usual }))
		found = slices.Delete(found, i, i+1)
	}
	for _, r := range found {
		lines = append(lines, r.String())
	}
	if total > limit {
		lines = append(lines, fmt.Sprintf("and %d more in the timeline", total-limit))
	}
	return lines
}

func (r *repeated) String() string {
	var notes []string
	if r.count > len(r.actors) {
		notes = append(notes, fmt.Sprintf("%d times", r.count))
	}
	if r.usual {
		notes = append(notes, "also before this step")
	}
	line := prose.Abridge(r.actors, shown) + ": " + brief(strings.TrimPrefix(r.message, machine.CallPrefix))
	if notes != nil {
		line += " (" + strings.Join(notes, ", ") + ")"
	}
	return line
}
