package evidence

import (
	"bufio"
	"io"
	"slices"
	"strings"
	"sync"
)

// Limits on a daemon's log.
const (
	maxLogSize    = 2 << 30
	maxLineSize   = 16 << 10
	maxComplaints = 16
	maxTail       = 100
)

// DaemonLog is what one machine-config-daemon's log says of its present state.
type DaemonLog struct {
	// Node is empty if the evidence does not say where the daemon ran.
	Node string
	// Bootstrapping says that the daemon never got past bootstrap mode, and Started that it did.
	Bootstrapping, Started bool
	// Complaints is the last lines that can tell what failed, oldest first.
	Complaints []string
	// Tail is the last lines of any sort.
	Tail []string

	file, pod string
}

// progress is what a daemon logs once it has found its config.
var progress = []string{"Current config:", "Current+desired config:", "Validated on-disk state", "In desired config"}

func readLog(file, pod string, log io.Reader) DaemonLog {
	found := DaemonLog{file: file, pod: pod}
	// A long line comes in pieces, and a read error ends the log.
	reader := bufio.NewReaderSize(io.LimitReader(log, maxLogSize), maxLineSize)
	for {
		line, _, err := reader.ReadLine()
		if err != nil {
			return found
		}
		found.add(string(line))
	}
}

// add takes in the next line. A copy of the log from before stays as it was.
func (l *DaemonLog) add(line string) {
	keep := func(lines []string, limit int) []string { return append(lines[max(0, len(lines)+1-limit):], line) }
	l.Tail = keep(l.Tail, maxTail)
	has := func(text string) bool { return strings.Contains(line, text) }
	switch {
	case has("In bootstrap mode"):
		l.Bootstrapping, l.Started = true, false
	case slices.ContainsFunc(progress, has):
		l.Bootstrapping, l.Started = false, true
	case slices.ContainsFunc(complaints(), has):
		l.Complaints = keep(l.Complaints, maxComplaints)
	}
}

// complaints has a part of each line that can say how a node differs from its config.
var complaints = sync.OnceValue(func() []string {
	hints := []string{"rpm-ostree [kargs", "rpm-ostree kargs"}
	for _, w := range wordings() {
		if slices.Contains([]Fault{FileContent, FileMode, FileMissing, UnitState, WrongImage, MissingArguments}, w.fault) {
			hints = append(hints, w.hint)
		}
	}
	slices.Sort(hints)
	return slices.Compact(hints)
})
