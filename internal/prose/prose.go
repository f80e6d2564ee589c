// Package prose words counts, lists and suggestions for messages.
package prose

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/mcosim/mcosim/internal/exit"
)

// Count spells a number of things, as in "1 file" and "2 files".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}

// Abridge lists up to limit items, and counts the rest.
func Abridge(items []string, limit int) string {
	if len(items) <= limit {
		return strings.Join(items, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(items[:limit], ", "), len(items)-limit)
}

// listLimit is the most valid names that still read well on one line.
const listLimit = 12

// Nearest returns the candidate closest to name, or "" if there are none.
// A candidate that contains name beats any that does not.
func Nearest(name string, candidates []string) string {
	name = strings.ToLower(name)
	best, bestScore := "", 0
	for _, candidate := range candidates {
		lower := strings.ToLower(candidate)
		score := levenshtein.ComputeDistance(name, lower)
		if len(name) > 2 && strings.Contains(lower, name) {
			score -= len(lower)
		}
		// A slip in the last character wins a tie: 4.21 is nearer to 4.20 than to 4.1.
		lastDiffers := name != "" && len(lower) == len(name) && strings.HasPrefix(lower, name[:len(name)-1])
		if best == "" || score < bestScore || score == bestScore && lastDiffers {
			best, bestScore = candidate, score
		}
	}
	return best
}

// Unknown is the bad-input error for a name that is not among the valid ones.
func Unknown(what, name string, valid []string) error {
	nearest := Nearest(name, valid)
	switch {
	case len(valid) == 0:
		return exit.BadInput.Errorf("unknown %s %q: there are none", what, name)
	case len(valid) == 1 || len(valid) > listLimit:
		return exit.BadInput.Errorf("unknown %s %q; did you mean %q?", what, name, nearest)
	}
	return exit.BadInput.Errorf("unknown %s %q; did you mean %q? (valid: %s)", what, name, nearest, strings.Join(valid, ", "))
}
