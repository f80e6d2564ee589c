package expect

import (
	"fmt"
	"slices"
	"strings"
)

// verdict is the answer to a check, and what the check saw. A check is true,
// false or moot.
type verdict struct {
	holds bool
	// moot says that the check could not be made, so neither it nor its opposite holds.
	moot bool
	got  string
	// seenAt is how much of the timeline led to the past state in which a check held, and
	// since is the entry that it looked back to. Each is 0 if there is none.
	seenAt, since int
}

func moot(format string, args ...any) verdict {
	return verdict{moot: true, got: fmt.Sprintf(format, args...)}
}

func holdsIf(holds bool, format string, args ...any) verdict {
	return verdict{holds: holds, got: fmt.Sprintf(format, args...)}
}

func (v verdict) opposite() verdict {
	v.holds = !v.holds && !v.moot
	return v
}

func (v verdict) prefixed(text string) verdict {
	v.got = text + v.got
	return v
}

// all holds if every part does, and is moot if any part is. Its text is that of
// the parts that do not hold or, if all do, of every part.
func all(parts []verdict) verdict {
	failed := slices.DeleteFunc(slices.Clone(parts), func(v verdict) bool { return v.holds })
	if len(failed) > 0 {
		parts = failed
	}
	whole := verdict{holds: len(failed) == 0}
	got := make([]string, len(parts))
	for i, part := range parts {
		got[i], whole.moot = part.got, whole.moot || part.moot
	}
	whole.got = strings.Join(got, "; ")
	return whole
}
