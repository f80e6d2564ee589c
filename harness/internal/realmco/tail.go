package realmco

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/mcosim/mcosim/internal/mask"
)

const (
	tailLines     = 20
	tailLineWidth = 400
	// crashLines is how much of a crash is kept.
	crashLines = 14
)

var crashLine = regexp.MustCompile(`^(panic: |fatal error: |SIG[A-Z]+: |F\d{4} )`)

// tail is the end of a log. After a crash it is the start of the report, which
// has the cause, and not the goroutines that follow.
type tail struct {
	lines      []string
	sinceCrash int
}

func (t *tail) add(line string) {
	if t.sinceCrash > 0 || crashLine.MatchString(line) {
		t.sinceCrash++
	}
	if t.sinceCrash <= crashLines {
		t.lines = append(t.lines[max(0, len(t.lines)+1-tailLines):], line)
	}
}

func (t *tail) String() string {
	if len(t.lines) == 0 {
		return "    (it is empty)"
	}
	shown := make([]string, len(t.lines))
	for i, line := range t.lines {
		// Masked first: a secret that is cut short may no longer look like one.
		shown[i] = fmt.Sprintf("    %.*s", tailLineWidth, mask.Text(line))
	}
	return strings.Join(shown, "\n")
}
