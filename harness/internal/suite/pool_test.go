package suite

import (
	"slices"
	"strings"
	"testing"
)

func TestAJobThatCannotStartLeavesItsShareToTheOthers(t *testing.T) {
	var progress strings.Builder
	first, err := Open(t.Context(), Options{Backend: Memory, Progress: &progress})
	if err != nil {
		t.Fatal(err)
	}
	defer first.Close()
	first.options.Nodes = "broken" // the others get its options

	var played []int
	err = first.Each(t.Context(), 2, 3, func(_ *Harness, i int) error {
		played = append(played, i)
		return nil
	})
	if err != nil || !slices.Equal(played, []int{0, 1, 2}) || !strings.Contains(progress.String(), "one job less") {
		t.Errorf("got %v, %v and %q", err, played, progress.String())
	}
}
