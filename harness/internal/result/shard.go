package result

import "fmt"

// Shard is one of Count equal shares of some work. It is a flag value, "I/N",
// counted from 1. The zero value is all of the work.
type Shard struct{ Index, Count int }

// Has reports whether the nth piece of work, counted from 0, is this shard's.
func (s Shard) Has(n int) bool { return s.Count == 0 || n%s.Count == s.Index-1 }

func (s *Shard) String() string {
	if s.Count == 0 {
		return ""
	}
	return fmt.Sprintf("%d/%d", s.Index, s.Count)
}

// Set implements pflag.Value.
func (s *Shard) Set(text string) error {
	_, err := fmt.Sscanf(text, "%d/%d", &s.Index, &s.Count)
	if err != nil || s.Index < 1 || s.Index > s.Count || s.String() != text {
		return fmt.Errorf("want I/N with I from 1 to N, such as 2/4, not %q", text)
	}
	return nil
}

// Type implements pflag.Value.
func (*Shard) Type() string { return "I/N" }

// Share returns the items that belong to a shard, in a list that is never nil.
func Share[T any](shard Shard, all []T) []T {
	mine := []T{}
	for i, item := range all {
		if shard.Has(i) {
			mine = append(mine, item)
		}
	}
	return mine
}
