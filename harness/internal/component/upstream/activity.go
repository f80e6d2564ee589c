package upstream

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/mcosim/mcosim/harness/internal/infra/owner"
	"github.com/mcosim/mcosim/internal/mco"
)

var (
	logHeader = regexp.MustCompile(`^[IWEF]\d{4} [\d:.]+ +\d+ ([^ :]+):\d+\] `)

	startedLine = regexp.MustCompile(`^Starting MachineConfigController-(\w+)`)
	syncLine    = regexp.MustCompile(`^(Started|Finished) syncing [^"]+ "([^"]*)"`)
	failureLine = regexp.MustCompile(`^Error syncing [a-zA-Z ]+ (\S+): `)
	// unservedLine is an informer's complaint that its kind has no CRD.
	unservedLine = regexp.MustCompile(`[Ff]ailed to list \*?([\w.]+): the server could not find`)
	listedLine   = regexp.MustCompile(`^"?Caches populated"? (?:for |type=")\*([\w.]+)`)
)

// subControllers are those that every release has. Each says that it is
// starting only once all the kinds that it watches are listed, so one that is
// silent lacks a CRD, while the others go on to render without it.
var subControllers = []string{
	"TemplateController", "KubeletConfigController", "ContainerRuntimeConfigController", "RenderController", "NodeController",
}

// splitLogLine returns the source file and the message of a klog line.
func splitLogLine(line string) (file, message string, ok bool) {
	header := logHeader.FindStringSubmatch(line)
	if header == nil {
		return "", line, false
	}
	return header[1], line[len(header[0]):], true
}

// activity is what a program's log tells of its work. The API cannot tell
// a producer that has nothing to write from one that has yet to write it.
type activity struct {
	// arrived is signalled after each write.
	arrived chan struct{}
	tail    owner.Tail

	mu       sync.Mutex
	partial  []byte
	unread   []string
	started  map[string]bool
	unserved map[string]bool
	// missing are the unserved kinds that mcosim can serve, until they are taken.
	missing []*mco.Kind
	// awaited names those of them that the program has yet to list.
	awaited map[string]bool
	items   map[string]*workItem
	// lastSync is when any sync last began or ended.
	lastSync time.Time
}

// workItem is one key of one sub-controller.
type workItem struct {
	running, retries int
	began, ended     time.Time
	// completed has the beginning of each sync that has ended.
	completed []time.Time
}

// completedSince counts the syncs that began after a time, and have ended.
func (w workItem) completedSince(at time.Time) int {
	return len(slices.DeleteFunc(slices.Clone(w.completed), at.After))
}

func newActivity() *activity {
	return &activity{
		arrived: make(chan struct{}, 1),
		started: map[string]bool{}, unserved: map[string]bool{}, awaited: map[string]bool{}, items: map[string]*workItem{},
	}
}

func (a *activity) Write(data []byte) (int, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.partial = append(a.partial, data...)
	for {
		line, rest, whole := bytes.Cut(a.partial, []byte("\n"))
		if !whole {
			break
		}
		a.note(string(line), time.Now())
		a.partial = rest
	}
	select {
	case a.arrived <- struct{}{}:
	default:
	}
	return a.tail.Write(data)
}

func (a *activity) note(line string, now time.Time) {
	file, message, _ := splitLogLine(line)
	if found := syncLine.FindStringSubmatch(message); found != nil {
		if item := a.item(file, found[2]); found[1] == "Started" {
			item.running, item.retries, item.began = item.running+1, max(item.retries-1, 0), now
		} else {
			item.running, item.ended, item.completed = max(item.running-1, 0), now, append(item.completed, item.began)
		}
		a.lastSync = later(a.lastSync, now)
		return
	}
	a.unread = append(a.unread, message)
	if found := failureLine.FindStringSubmatch(message); found != nil {
		// Some such lines have other words where the key would be.
		if item := a.item(file, found[1]); !item.began.IsZero() {
			item.retries++
		}
	} else if found := startedLine.FindStringSubmatch(message); found != nil {
		a.started[found[1]] = true
	} else if found := unservedLine.FindStringSubmatch(message); found != nil {
		if kind := missingKind(message); kind != nil && !a.unserved[found[1]] {
			a.missing, a.awaited[found[1]] = append(a.missing, kind), true
		}
		a.unserved[found[1]] = true
	} else if found := listedLine.FindStringSubmatch(message); found != nil && a.awaited[found[1]] {
		delete(a.awaited, found[1])
		delete(a.unserved, found[1])
		a.lastSync = now.Add(quietPeriod) // whatever waited for the kind starts only now
	}
}

// item tells sub-controllers apart by the first word of their files' names.
func (a *activity) item(file, key string) *workItem {
	controller, _, _ := strings.Cut(file, "_")
	if controller == "drain" {
		return &workItem{} // a drain may be blocked for hours; its node says more
	}
	name := fmt.Sprintf("the %s controller's sync of %s", controller, key)
	if a.items[name] == nil {
		a.items[name] = &workItem{}
	}
	return a.items[name]
}

// take returns the messages since the last call, less those that only mark a sync.
func (a *activity) take() []string {
	a.mu.Lock()
	defer a.mu.Unlock()
	unread := a.unread
	a.unread = nil
	return unread
}

func (a *activity) takeMissingKinds() []*mco.Kind {
	a.mu.Lock()
	defer a.mu.Unlock()
	missing := a.missing
	a.missing = nil
	return missing
}

// passes returns the syncs of an operator, which has only one key.
func (a *activity) passes() workItem {
	a.mu.Lock()
	defer a.mu.Unlock()
	return *a.item("operator.go", mco.Namespace+"/"+mco.ClusterOperatorName)
}

// pending says what is under way, and when a sync was last seen. A failed sync is
// owed its retry unless it began after the inputs last changed, in which case
// it would only fail again.
func (a *activity) pending(inputsChanged time.Time) (pending []string, lastSync time.Time) {
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, name := range subControllers {
		if !a.started[name] {
			pending = append(pending, "its "+name+" has not started")
		}
	}
	for _, kind := range slices.Sorted(maps.Keys(a.awaited)) {
		pending = append(pending, "it has not listed "+kind)
	}
	if len(pending) > 0 && len(a.unserved) > 0 {
		pending = append(pending, "it watches kinds that have no CRD here: "+strings.Join(slices.Sorted(maps.Keys(a.unserved)), ", "))
	}
	for _, name := range slices.Sorted(maps.Keys(a.items)) {
		switch item := a.items[name]; {
		case item.running > 0:
			pending = append(pending, name+" has not ended")
		case item.retries > 0 && item.began.Before(inputsChanged):
			pending = append(pending, name+" failed and has not been retried")
		}
	}
	return pending, a.lastSync
}

// endOfLog is for the end of an error message.
func endOfLog(log *owner.Tail) string { return cmp.Or(log.String(), "    (it is empty)") }
