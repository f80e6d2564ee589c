package ostree

import (
	"slices"
	"strings"
	"testing"

	"github.com/mcosim/mcosim/internal/release"
)

func TestEdit(t *testing.T) {
	type change = ArgsChange
	list := SplitArgs
	for _, tc := range []struct {
		name, image, args string
		change            change
		want              string
	}{
		{"append a duplicate", "4.6", "a b", change{Append: list("a")}, "a b a"},
		{"old append groups by key", "4.2", "a=1 b", change{Append: list("a=2")}, "a=1 a=2 b"},
		{"absent key", "4.6", "a", change{Delete: list("demo")}, "error: No key 'demo' found"},
		{"bare key takes any value", "4.6", "a=1 b", change{Delete: list("a")}, "b"},
		{"other value", "4.6", "a=1", change{Delete: list("a=2")}, "error: No karg 'a=2' found"},
		{"first of several", "4.6", "a=1 b a=1", change{Delete: list("a=1")}, "b a=1"},
		{"bare among several", "4.6", "a=1 a", change{Delete: list("a")}, "a=1"},
		{"no bare among several", "4.6", "a=1 a=2", change{Delete: list("a")}, "error: Multiple values for key 'a' found"},
		{"old bare among several", "4.2", "a=1 a", change{Delete: list("a")}, "error: Multiple values for key 'a' found"},
		{"old delete and append", "4.4", "a=1", change{Delete: list("a=1"), Append: list("a=2")}, "error: Cannot specify both --delete and --append"},
		{"delete and append", "4.5", "a=1", change{Delete: list("a=1"), Append: list("a=2")}, "a=2"},
		{"two in one string", "4.5", "a=1 b=2", change{Delete: []string{"a=1 b=2"}}, "error: No karg 'a=1 b=2' found"},
		{"new tool splits", "4.20", "a=1 b=2 c", change{Delete: []string{"a=1 b=2"}}, "c"},
		{"quoted space", "4.6", `bar="hello world"`, change{Delete: list(`bar="hello world"`)}, `error: No karg 'bar="hello world"' found`},
		{"both halves", "4.6", `a bar="hello world"`, change{Delete: []string{`bar="hello`, `world"`}}, "a"},
		{"the key takes one half", "4.6", `bar="hello world"`, change{Delete: list("bar")}, `world"`},
		{"if-present skips a quoted space", "4.18", `bar="a b"`, change{DeleteIfPresent: list(`bar="a b"`)}, `bar="a b"`},
		{"unclosed quote", "4.20", "a", change{Append: list(`bar="a`)}, "error: Bus owner changed, aborting. This likely means the daemon crashed"},
		{"old tool takes an unclosed quote", "4.18", "a", change{Append: list(`bar="a`)}, `a bar="a`},
		{"quoted word", "4.6", `a bar="all"`, change{Delete: list(`bar="all"`)}, "a"},
		{"new tool finds quoted space", "4.20", `a bar="hello world"`, change{Delete: list(`bar="hello world"`)}, "a"},
		{"old tool lacks if-present", "4.6", "a", change{DeleteIfPresent: list("a")}, "error: Unknown option --delete-if-present=a"},
		{"if-present removes the older copy", "4.20", "a b", change{DeleteIfPresent: list("a"), Append: list("a")}, "b a"},
		{"if-present looks before the call", "4.20", "b", change{DeleteIfPresent: list("a"), Append: list("a")}, "b a"},
		{"a late error changes nothing", "4.6", "a b", change{Delete: list("a c")}, "error: No key 'c' found"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			image, err := release.LoadBootImage(tc.image)
			if err != nil {
				t.Fatal(err)
			}
			args := list(tc.args)
			edited, err := Edit(image.OS, args, tc.change)
			got := strings.Join(edited, " ")
			if err != nil {
				got = "error: " + err.Error()
			}
			if got != tc.want {
				t.Errorf("got %q, want %q", got, tc.want)
			}
			if !slices.Equal(args, list(tc.args)) {
				t.Errorf("the input became %q", args)
			}
		})
	}
}

func TestOldOSTreeRegroupsOneStringAtBoot(t *testing.T) {
	for appendsLast, want := range map[bool]string{false: "size=1G size=2M pages=4 pages=512", true: "size=1G pages=4 size=2M pages=512"} {
		staged := Deployment{OS: release.OS{AppendsLast: appendsLast}, Args: []string{"size=1G pages=4 size=2M pages=512"}}
		if got := staged.Finalized().Args; !slices.Equal(got, strings.Fields(want)) {
			t.Errorf("appendsLast is %t: got %q, want %s", appendsLast, got, want)
		}
	}
}
