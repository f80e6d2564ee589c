package expect

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/mcosim/mcosim/harness/internal/record"
	"github.com/mcosim/mcosim/harness/internal/result"
	"github.com/mcosim/mcosim/harness/internal/scenario"
	"github.com/mcosim/mcosim/internal/must"
)

// logged returns the end of a run with these lines, each "ACTOR MESSAGE". A message that starts with E is an error.
func logged(lines ...string) *moment {
	var rec record.Record
	for _, line := range lines {
		actor, message, _ := strings.Cut(line, " ")
		entry := record.Entry{Actor: actor, Type: record.Log, Message: message, IsError: message[0] == 'E'}
		if actor == record.ActorScenario {
			entry.Type = record.Step
		}
		rec.Timeline = append(rec.Timeline, entry)
	}
	return newMoment(&rec, record.State{Entries: len(lines)})
}

func TestAFailureHasTheErrorsAndCallsOfItsStep(t *testing.T) {
	m := logged(
		"operator E usual", "operator E of the install", "worker-1 $ rpm-ostree cleanup -p", "worker-1 $ rpm-ostree status",
		"scenario patch at a.yaml:5", "controller E of the patch",
		"scenario apply at a.yaml:7", "operator E usual", "worker-1 $ rpm-ostree kargs --append=a", "worker-10 $ systemctl reload crio",
		"worker-1 E no space", "worker-1 E no space", "worker-10 E no space", "worker-1 is well",
		"scenario wait at a.yaml:8", "scenario expect at a.yaml:9",
	)
	ofApply := []string{"operator: E usual (also before this step)", "worker-1, worker-10: E no space (3 times)"}
	kargs := []string{"worker-1: rpm-ostree kargs --append=a"}
	for name, test := range map[string]struct {
		verdict       verdict
		errors, calls []string
	}{
		"the last action":         {verdict{}, ofApply, kargs},
		"since a named step":      {verdict{since: 5}, append([]string{"controller: E of the patch"}, ofApply...), kargs},
		"seen in an earlier step": {verdict{seenAt: 5}, []string{"controller: E of the patch"}, nil},
		"seen in the install":     {verdict{seenAt: 1}, []string{"operator: E usual", "operator: E of the install"}, []string{"worker-1: rpm-ostree cleanup -p"}},
	} {
		got := m.withEvidence(result.Failure{Got: "worker-1: state is Degraded"}, test.verdict)
		if diff := cmp.Diff([][]string{test.errors, test.calls}, [][]string{got.Errors, got.Calls}); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestUsualErrorsMakeRoomForNewOnes(t *testing.T) {
	var usual []string
	for i := range 20 {
		usual = append(usual, fmt.Sprint("operator E usual ", i))
	}
	lines := append(append(usual, "scenario apply at a.yaml:7", "controller E the cause, with password="+must.Secret), usual...)
	got := logged(lines...).withEvidence(result.Failure{}, verdict{}).Errors
	if len(got) != shownErrors+1 || !strings.HasPrefix(got[0], "controller: E the cause") || must.Leaks(got[0]) || got[shownErrors] != "and 16 more in the timeline" {
		t.Errorf("got %q", got)
	}
}

func TestALogCheckQuotesTheLinesThatMatter(t *testing.T) {
	m := logged("worker-0 Updating files", "worker-0 Validated on-disk state", "worker-0 Validated on-disk state", "worker-0 In desired config")
	for pattern, want := range map[scenario.Pattern]string{
		"validated the on.disk state": "0 lines match; the nearest are:\n  worker-0: Validated on-disk state (2 times)",
		"Updating":                    "1 lines match:\n  worker-0: Updating files",
		"zebra":                       "0 lines match; nothing is like it among 4 lines",
	} {
		if got := m.checkLog(&scenario.LogCheck{From: "worker-0", Matches: pattern}).got; got != want {
			t.Errorf("%s: got %q, want %q", pattern, got, want)
		}
	}
}

func TestWhatACheckGotIsAFewReadableLines(t *testing.T) {
	nested := strconv.Quote(strconv.Quote(strconv.Quote(`file "/etc/a" has {"password": "` + must.Secret + `"}`)))
	got := readable(result.Failure{Got: strings.Repeat(nested+"; ", 30) + strings.Repeat("why: ", 400) + "the cause"})
	lines := strings.Split(got.Got, "\n")
	if len(lines) != mostLines || len(lines[mostLines-1]) > longestLine || !strings.HasSuffix(got.Got, "the cause") || !strings.Contains(lines[0], `file "/etc/a"`) {
		t.Errorf("got:\n%s", got.Got)
	}
	if strings.Contains(got.Got, `\`) || must.Leaks(got.Got+got.GotInFull) || strings.Count(got.GotInFull, "/etc/a") != 30 {
		t.Errorf("got in full:\n%s", got.GotInFull)
	}
	if short := (result.Failure{Got: `/etc/a holds "a\n"; b`}); !cmp.Equal(readable(short), short) {
		t.Errorf("a short text became %q", readable(short))
	}
}
