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

func TestJobsFitTheCoresAndTheMemory(t *testing.T) {
	const gib = 1 << 30
	for name, c := range map[string]struct {
		cores            int
		available, limit uint64
		want             int
	}{
		"few cores":             {2, 64 * gib, 0, 12},
		"little memory":         {8, 6 * gib, 0, 4},
		"a pod on a large node": {64, 256 * gib, 16 * gib, 10},
		"a pod on a full node":  {64, 3 * gib, 16 * gib, 2},
		"a tiny pod":            {64, 256 * gib, gib, 1},
	} {
		if got := jobsThatFit(c.cores, c.available, c.limit); got != c.want {
			t.Errorf("%s: got %d jobs, want %d", name, got, c.want)
		}
	}
}
