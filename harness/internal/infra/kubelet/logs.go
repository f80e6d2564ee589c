package kubelet

import (
	"io"
	"math"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/mcosim/mcosim/internal/mco"
)

// maxLines bounds each log, as a kubelet's rotation does.
const maxLines = 5000

// Logs holds the recent lines of each container. A source is a node, for its
// daemon, or else the name of a component. The zero value is ready, and safe for concurrent use.
type Logs struct {
	mu                sync.Mutex
	current, previous map[string]*containerLog
}

// containerLog is the log of one start of a container.
type containerLog struct {
	lines   []line
	dropped int
	ended   bool
	// changed is closed at the next change, if anyone waits for that.
	changed chan struct{}
}

type line struct {
	at   time.Time
	text string
}

func (l *Logs) of(source string) *containerLog {
	if l.current == nil {
		l.current, l.previous = map[string]*containerLog{}, map[string]*containerLog{}
	}
	if l.current[source] == nil {
		l.current[source] = &containerLog{}
	}
	return l.current[source]
}

func (c *containerLog) wake() {
	if c.changed != nil {
		close(c.changed)
		c.changed = nil
	}
}

// Add adds a line.
func (l *Logs) Add(source, text string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	log := l.of(source)
	if log.lines = append(log.lines, line{time.Now(), text}); len(log.lines) > maxLines {
		log.lines, log.dropped = log.lines[1:], log.dropped+1
	}
	log.wake()
}

// Restart makes the lines so far those of the previous container.
func (l *Logs) Restart(source string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	log := l.of(source)
	log.ended, l.previous[source], l.current[source] = true, log, nil
	log.wake()
}

func (l *Logs) open(source string, previous bool) *containerLog {
	l.mu.Lock()
	defer l.mu.Unlock()
	if log := l.of(source); !previous {
		return log
	}
	return l.previous[source]
}

// read returns the lines from a position on, and the next position. more is nil if the container has ended.
func (l *Logs) read(log *containerLog, from int) (lines []line, next int, more <-chan struct{}) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if log.changed == nil && !log.ended {
		log.changed = make(chan struct{})
	}
	return log.lines[max(from-log.dropped, 0):], log.dropped + len(log.lines), log.changed
}

func (k *Kubelet) serveLogs(w http.ResponseWriter, r *http.Request, pod *corev1.Pod) {
	source, query := strings.TrimPrefix(pod.Labels[appLabel], programPrefix), r.URL.Query()
	if pod.Labels[appLabel] == mco.DaemonName {
		source = pod.Spec.NodeName
	}
	log := k.logs.open(source, query.Get("previous") == "true")
	if log == nil {
		http.Error(w, "there is no previous container", http.StatusBadRequest)
		return
	}
	// The API server has checked the options, so one that does not parse is absent.
	since, _ := time.Parse(time.RFC3339, query.Get("sinceTime"))
	if seconds, err := strconv.Atoi(query.Get("sinceSeconds")); err == nil {
		since = time.Now().Add(-time.Duration(seconds) * time.Second)
	}
	lines, next, more := k.logs.read(log, 0)
	if tail, err := strconv.Atoi(query.Get("tailLines")); err == nil {
		lines = lines[max(len(lines)-tail, 0):]
	}
	room, err := strconv.Atoi(query.Get("limitBytes"))
	if err != nil {
		room = math.MaxInt
	}
	w.Header().Set("Content-Type", "text/plain")
	for ; ; lines, next, more = k.logs.read(log, next) {
		for _, line := range lines {
			if query.Get("timestamps") == "true" {
				line.text = line.at.UTC().Format(time.RFC3339Nano) + " " + line.text
			}
			if !line.at.Before(since) {
				n, _ := io.WriteString(w, (line.text + "\n")[:min(len(line.text)+1, room)])
				room -= n
			}
		}
		if query.Get("follow") != "true" || more == nil || room == 0 || http.NewResponseController(w).Flush() != nil {
			return
		}
		select {
		case <-r.Context().Done():
			return
		case <-more:
		}
	}
}
