package upstream

import (
	"bytes"
	"cmp"
	"sync"
	"time"

	"github.com/mcosim/mcosim/harness/internal/infra/owner"
	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/internal/synclog"
)

// programLog takes a program's output as it comes.
type programLog struct {
	// arrived is signalled after each line that bears on rest.
	arrived chan struct{}
	tail    owner.Tail

	// The mutex guards the rest.
	sync.Mutex
	tracker *synclog.Tracker
	partial []byte
	// unread are the lines that the record lacks, and missing the kinds that have yet to be served.
	unread  []synclog.Line
	missing []*mco.Kind
}

func newProgramLog(table synclog.Table) *programLog {
	return &programLog{arrived: make(chan struct{}, 1), tracker: synclog.NewTracker(table)}
}

func (l *programLog) Write(data []byte) (int, error) {
	l.Lock()
	defer l.Unlock()
	l.partial = append(l.partial, data...)
	news := false
	for {
		text, rest, whole := bytes.Cut(l.partial, []byte("\n"))
		if !whole {
			break
		}
		line := l.tracker.Read(string(text), time.Now())
		news = news || line.Event > synclog.Routine
		if l.partial = rest; !line.Noise() {
			l.unread = append(l.unread, line)
		}
		if kind := missingKind(line); kind != nil && l.tracker.AwaitKind(line.Key) {
			l.missing = append(l.missing, kind)
		}
	}
	if news {
		select {
		case l.arrived <- struct{}{}:
		default:
		}
	}
	return l.tail.Write(data)
}

// take empties one of the log's lists.
func take[T any](l *programLog, list *[]T) (taken []T) {
	l.Lock()
	defer l.Unlock()
	taken, *list = *list, nil
	return taken
}

// endOfLog is for the end of an error message.
func endOfLog(log *owner.Tail) string { return cmp.Or(log.String(), "    (it is empty)") }
