// Package prose words counts and lists for messages.
package prose

import (
	"fmt"
	"strconv"
	"strings"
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
