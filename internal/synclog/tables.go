// Package synclog tells from the log of one of upstream's programs whether it is at rest.
// The API cannot tell a program that has nothing to write from one that has yet to write it.
//
// A Table turns a program's lines into events, and a Tracker follows the events.
// All wording that rest depends on is in this file. The programs run at -v=4.
package synclog

import (
	"regexp"
	"slices"
	"strings"
)

// Event is what a line says.
type Event int

// The events.
const (
	// Other is any line that says nothing of rest.
	Other Event = iota
	// Routine is the same, and of no use to a reader either.
	Routine
	// Started is a part of the program that has listed all the kinds that it watches.
	Started
	Queued
	SyncStarted
	SyncEnded
	// SyncFailed follows the end of its sync, and SyncSucceeded precedes it.
	SyncFailed
	SyncSucceeded
	// Checked is the success of a daemon's start-up check.
	Checked
	// KindUnserved is an informer whose kind has no CRD, and KindListed one that has its list.
	KindUnserved
	KindListed
	// GaveUp is a first boot that has failed, and would fail again each minute.
	GaveUp
)

// Table is how one program words its events.
type Table struct {
	// rules are tried in order.
	rules []rule
	// required are the lines that the program logs in every cluster.
	required []requirement
}

// rule makes an event of a message. The pattern's group, if it has one, is the event's key.
type rule struct {
	event Event
	// file is how the name of the line's source file starts.
	file    string
	pattern *regexp.Regexp
}

func says(event Event, pattern string) rule {
	return rule{event: event, pattern: regexp.MustCompile(pattern)}
}

// requirement is an event with its key, or with any key, in the words of a part or of any part.
type requirement struct {
	event     Event
	part, key string
}

// examples name an awaited line for people.
var examples = map[Event]string{
	Started: "Starting MachineConfigController-", SyncStarted: "Started syncing", SyncEnded: "Finished syncing", Checked: "In desired state",
}

var informerRules = []rule{
	says(KindUnserved, `[Ff]ailed to list \*?([\w.]+): the server could not find`),
	says(KindListed, `^"?Caches populated"? (?:for |type=")\*([\w.]+)`),
}

var syncRules = []rule{
	// A drain may be blocked for hours, and its Node says more.
	{Routine, "drain_", regexp.MustCompile(`^(?:Started|Finished) syncing `)},
	says(SyncStarted, `^Started syncing [^"]+ "([^"]*)"`),
	says(SyncEnded, `^Finished syncing [^"]+ "([^"]*)"`),
	says(SyncFailed, `^Error syncing [a-zA-Z ]+ (\S+): `),
}

// Controller is the table of machine-config-controller. parts are the further ones that
// must sync, by the first word of their source files.
func Controller(parts ...string) Table {
	t := Table{
		rules: slices.Concat(syncRules, informerRules, []rule{says(Started, `^Starting MachineConfigController-(\w+)`)}),
	}
	// A part that never starts lacks a CRD, and the others would go on to render without it.
	for _, name := range []string{"Template", "KubeletConfig", "ContainerRuntimeConfig", "Render", "Node"} {
		t.required = append(t.required, requirement{event: Started, key: name + "Controller"})
	}
	for _, part := range append([]string{"template", "render", "node"}, parts...) {
		t.required = append(t.required, requirement{event: SyncStarted, part: part})
	}
	return t
}

// Operator is the table of machine-config-operator.
func Operator() Table {
	return Table{rules: slices.Concat(syncRules, informerRules), required: []requirement{{event: SyncStarted}}}
}

// Server is the table of machine-config-server, which has no syncs.
func Server() Table { return Table{rules: informerRules} }

// Daemon is the table of the machine-config-daemon of a node.
func Daemon(node string) Table {
	key := "(" + regexp.QuoteMeta(node) + ")"
	return Table{
		rules: []rule{
			says(Started, `^Starting MachineConfigDaemon$`),
			says(Queued, `^Updating Node `+key+`$`),
			says(SyncStarted, `^Started syncing node "`+key+`"`),
			says(SyncEnded, `^Finished syncing node "`+key+`"`),
			says(SyncFailed, `^Error syncing node `+key+` `),
			says(SyncSucceeded, `^Node `+key+` is already synced$`),
			says(Checked, `^In desired (?:state|config)`),
			says(GaveUp, `^Sleeping 1 minute for retry$`),
			says(Routine, `^(?:Updating Node|Started syncing|Finished syncing) `),
		},
		required: []requirement{{event: SyncStarted}, {event: Checked}},
	}
}

// JournalLines has the start of the line with which a daemon tells the journal that it enters a step.
var JournalLines = map[string]string{"drain": "Update prepared", "write-files": "drain complete", "reboot": "initiating reboot"}

// Line is one line of a log.
type Line struct {
	// Severity and File are from klog's header. They are empty if the line has none.
	Severity, File string
	Message        string
	Event          Event
	Key            string
}

// Noise reports whether the line only marks a sync, and so is not worth recording.
func (l Line) Noise() bool {
	return slices.Contains([]Event{Routine, Queued, SyncStarted, SyncEnded, SyncSucceeded}, l.Event)
}

// IsError reports whether the line was logged as an error, or as fatal.
func (l Line) IsError() bool { return l.Severity == "E" || l.Severity == "F" }

// part tells a program's controllers apart by the first word of their files' names.
func (l Line) part() string {
	part, _, _ := strings.Cut(strings.TrimSuffix(l.File, ".go"), "_")
	return part
}

var header = regexp.MustCompile(`^([IWEF])\d{4} [\d:.]+ +\d+ ([^ :]+):\d+\] `)

// Parse reads a line by the table. The zero Table only takes off the header.
func (t Table) Parse(text string) Line {
	line := Line{Message: text}
	if found := header.FindStringSubmatch(text); found != nil {
		line = Line{Severity: found[1], File: found[2], Message: text[len(found[0]):]}
	}
	for _, r := range t.rules {
		if found := r.pattern.FindStringSubmatch(line.Message); found != nil && strings.HasPrefix(line.File, r.file) {
			line.Event, line.Key = r.event, strings.Join(found[1:], "")
			break
		}
	}
	return line
}
