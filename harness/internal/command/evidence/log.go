package evidence

import (
	"bufio"
	"bytes"
	"io"
	"slices"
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
	// Tail is the last lines of any sort, in no order.
	Tail []string

	file, pod string
}

var (
	progress   = []string{"Current config:", "Current+desired config:", "Validated on-disk state", "In desired config"}
	complaints = []string{"mismatch for file", "xpected kernel arguments", "expected target osImageURL", "No key ", "No karg ", "rpm-ostree [kargs", "rpm-ostree kargs"}
)

func readLog(file, pod string, log io.Reader) DaemonLog {
	found := DaemonLog{file: file, pod: pod}
	// A long line comes in pieces, and a read error ends the log.
	reader := bufio.NewReaderSize(io.LimitReader(log, maxLogSize), maxLineSize)
	var tail [maxTail][]byte
	for n := 0; ; n++ {
		line, _, err := reader.ReadLine()
		if err != nil {
			for _, kept := range tail[:min(n, maxTail)] {
				found.Tail = append(found.Tail, string(kept))
			}
			return found
		}
		tail[n%maxTail] = append(tail[n%maxTail][:0], line...)
		has := func(text string) bool { return bytes.Contains(line, []byte(text)) }
		switch {
		case has("In bootstrap mode"):
			found.Bootstrapping, found.Started = true, false
		case slices.ContainsFunc(progress, has):
			found.Bootstrapping, found.Started = false, true
		case slices.ContainsFunc(complaints, has):
			found.Complaints = append(found.Complaints[max(0, len(found.Complaints)+1-maxComplaints):], string(line))
		}
	}
}
