package owner

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/mcosim/mcosim/internal/mask"
)

const (
	shownLines = 20
	// shownWidth leaves room for a JSON log line, whose error comes late.
	shownWidth = 1000
	// crashLines is how much of a crash report is kept.
	crashLines = 14
	// keptWidth bounds a line that never ends.
	keptWidth = 64 << 10
)

var (
	crashLine = regexp.MustCompile(`^(panic: |fatal error: |SIG[A-Z]+: |F\d{4} )`)
	keyMarker = regexp.MustCompile(`-----(BEGIN|END)( [A-Z0-9 ]*PRIVATE KEY[A-Z ]*-----)`)
)

// Tail is the end of a stream, held in memory where a full disk cannot lose
// it. After a crash it is the start of the report, which has the cause, and not
// the goroutines that follow. The zero value is ready for concurrent use.
type Tail struct {
	mu         sync.Mutex
	lines      []string
	partial    []byte
	sinceCrash int
}

// Write implements io.Writer. It never fails.
func (b *Tail) Write(data []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for piece := range bytes.Lines(data) {
		if b.sinceCrash >= crashLines {
			break
		}
		text, whole := bytes.CutSuffix(piece, []byte("\n"))
		b.partial = append(b.partial, text[:min(len(text), keptWidth-len(b.partial))]...)
		if whole {
			b.endLine()
		}
	}
	return len(data), nil
}

func (b *Tail) endLine() {
	if b.sinceCrash > 0 || crashLine.Match(b.partial) {
		b.sinceCrash++
	}
	b.lines = append(b.lines[max(0, len(b.lines)+1-shownLines):], string(b.partial))
	b.partial = b.partial[:0]
}

// String returns the lines masked and indented, or "" if there is no text.
func (b *Tail) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	text := strings.TrimSpace(strings.Join(slices.Concat(b.lines, []string{string(b.partial)}), "\n"))
	// A private key is recognised by its first line, so that is put back if it has been dropped.
	if marker := keyMarker.FindStringSubmatch(text); marker != nil && marker[1] == "END" {
		text = "-----BEGIN" + marker[2] + "\n" + text
	}
	var shown []string
	// Masked first: a secret that is cut short may no longer look like one.
	for line := range strings.Lines(mask.Text(text)) {
		shown = append(shown, fmt.Sprintf("    %.*s", shownWidth, strings.TrimSuffix(line, "\n")))
	}
	return strings.Join(shown, "\n")
}
