package owner

import (
	"bytes"
	"slices"
	"strings"
	"sync"
)

// tail keeps the end of a stream in memory, where a full disk cannot lose it.
type tail struct {
	mu   sync.Mutex
	data []byte
}

const (
	tailBytes = 64 << 10
	tailLines = 15
)

func (t *tail) Write(data []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.data = append(t.data, data...)
	if len(t.data) > 2*tailBytes {
		t.data = bytes.Clone(t.data[len(t.data)-tailBytes:])
	}
	return len(data), nil
}

func (t *tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	text := strings.TrimSpace(string(t.data))
	if text == "" {
		return ""
	}
	lines := strings.Split(text, "\n")
	first := max(0, len(lines)-tailLines)
	// A Go program's reason for crashing comes before its long stack trace.
	if crash := slices.IndexFunc(lines, startsCrash); crash >= 0 {
		first = min(first, crash)
	}
	return "    " + strings.Join(lines[first:min(len(lines), first+tailLines)], "\n    ")
}

func startsCrash(line string) bool {
	return strings.HasPrefix(line, "panic: ") || strings.HasPrefix(line, "fatal error: ")
}
