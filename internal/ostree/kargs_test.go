package ostree

import (
	"encoding/json"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/mcosim/mcosim/internal/release"
)

// The vectors hold the flags that the real daemon computed.
func TestVectors(t *testing.T) {
	data, err := os.ReadFile("testdata/kargs.json")
	if err != nil {
		t.Fatal(err)
	}
	var vectors []struct {
		Name, Era      string
		Old, New, Want []string
	}
	if err := json.Unmarshal(data, &vectors); err != nil || len(vectors) != 60 {
		t.Fatalf("read %d vectors: %v", len(vectors), err)
	}
	for _, v := range vectors {
		t.Run(v.Era+"/"+v.Name, func(t *testing.T) {
			profile, err := release.Load(v.Era)
			if err != nil {
				t.Fatal(err)
			}
			if got := PlanArgs(profile.Node.KernelArgs, v.Old, v.New, nil).Flags(); !slices.Equal(got, v.Want) {
				t.Errorf("got %q, want %q", got, v.Want)
			}
		})
	}
}

func TestShuffledPlanKeepsArgumentsButNotOrder(t *testing.T) {
	args := SplitArgs("a b c d e f g h")
	got := PlanArgs(release.KernelArgs{Shuffled: true}, nil, args, rand.New(rand.NewPCG(1, 2))).Append
	if slices.Equal(got, args) || !slices.Equal(slices.Sorted(slices.Values(got)), args) {
		t.Errorf("shuffled %v to %v", args, got)
	}
}

func TestParseTuning(t *testing.T) {
	got := ParseTuning([]byte("ADD nosmt\r\n# note\nADD \nadd x\nDELETE  a=b,c"))
	if diff := cmp.Diff([]Tuning{{Arg: "nosmt"}, {Arg: "a=b,c", Delete: true}}, got); diff != "" {
		t.Error(diff)
	}
}

func FuzzSplit(f *testing.F) {
	for _, seed := range []string{"", `a b="c d"  e`, "\"open\tquote ", "\u00a0x\v\xff"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, entry string) {
		args := slices.DeleteFunc(SplitArgs(entry), func(arg string) bool { return arg == "" })
		if again := SplitArgs(args...); !slices.Equal(again, args) {
			t.Errorf("%q splits into %q, and that into %q", entry, args, again)
		}
		if got, want := strings.Fields(strings.Join(args, " ")), strings.Fields(entry); !slices.Equal(got, want) {
			t.Errorf("%q splits into %q, which loses more than white space", entry, args)
		}
	})
}

func FuzzParseTuning(f *testing.F) {
	f.Add([]byte("ADD nosmt\nDELETE a=b\r\nADD\n"))
	f.Fuzz(func(t *testing.T, data []byte) {
		tunings := ParseTuning(data)
		var text strings.Builder
		for _, line := range tunings {
			text.WriteString(map[bool]string{false: "ADD ", true: "DELETE "}[line.Delete] + line.Arg + "\n")
		}
		if again := ParseTuning([]byte(text.String())); !slices.Equal(again, tunings) {
			t.Errorf("%q gives %v, which reads back as %v", data, tunings, again)
		}
	})
}
