package synclog

import (
	"os"
	"strings"
	"testing"
	"time"

	"github.com/mcosim/mcosim/internal/must"
)

// The files in testdata are lines that upstream's main at 7ff337a4f logged, less those of other nodes and parts.
var tables = map[string]Table{
	"controller-main":     Controller("kubelet", "container"),
	"operator-main":       Operator(),
	"daemon-main":         Daemon("worker-0"),
	"daemon-main-failing": Daemon("master-0"),
}

// replay reads a captured log up to the first line that has until, or to its end. It returns the last line's time.
func replay(log, until string, rewordings ...string) (t *Tracker, now time.Time) {
	t = NewTracker(tables[log])
	for line := range strings.Lines(string(must.Get(os.ReadFile("testdata/" + log + ".log")))) {
		now = must.Get(time.Parse("2006 0102 15:04:05.000000", "2026 "+line[1:21]))
		t.Read(strings.NewReplacer(rewordings...).Replace(strings.TrimSpace(line)), now)
		if until != "" && strings.Contains(line, until) {
			break
		}
	}
	return t, now
}

func TestWhatIsPendingInACapturedLog(t *testing.T) {
	for _, test := range []struct {
		log, until string
		// changed is when an input changed, counted from the last line.
		changed time.Duration
		want    string
	}{
		{log: "controller-main", until: "TemplateController", want: "-NodeController"},
		{log: "controller-main", until: "Finished syncing feature handler", want: "the sync of cluster in kubelet has not ended"},
		{log: "controller-main", until: "Finished syncing nodeConfig", want: "Started syncing (in render)"},
		{log: "controller-main", until: "Error syncing machineconfigpool master", want: "the sync of master in render is due"},
		{log: "controller-main"},
		{log: "operator-main", until: "Started", want: "has not ended"},
		{log: "operator-main", until: "Error syncing", want: "is due"},
		{log: "operator-main", until: "Error syncing", changed: -time.Minute},
		{log: "operator-main"},
		{log: "daemon-main", until: "Updating Node", want: "is due"},
		{log: "daemon-main", until: "In desired state", want: "has not ended"},
		{log: "daemon-main", until: "Finished", want: "is due"},
		{log: "daemon-main"},
		{log: "daemon-main-failing", until: "Finished", want: "In desired state"},
		{log: "daemon-main-failing", changed: -time.Minute},
		{log: "daemon-main-failing", changed: -600 * time.Millisecond, want: "is due"}, // the sync raced the change
	} {
		tracker, now := replay(test.log, test.until)
		tracker.Changed(now.Add(test.changed))
		if got := strings.Join(tracker.Pending(), "; "); (got == "") != (test.want == "") || !strings.Contains(got, test.want) {
			t.Errorf("%+v: pending is %q", test, got)
		}
	}
}

func TestARewordedLogIsNeverAtRest(t *testing.T) {
	for _, test := range []struct{ log, words, awaited string }{
		{"controller-main", "Starting MachineConfigController-Render", "Starting MachineConfigController-RenderController"},
		{"controller-main", " syncing", "Started syncing (in template)"},
		{"controller-main", " syncing ImageConfig", ""}, // another sync of that part still tells
		{"controller-main", "Started syncing feature", "Started syncing"},
		{"controller-main", "Finished syncing", "Finished syncing"},
		{"operator-main", "Started syncing", "Started syncing"},
		{"operator-main", "Finished syncing", "Finished syncing"},
		{"operator-main", " syncing", "Started syncing"},
		{"daemon-main", "Finished syncing", "Finished syncing"},
		{"daemon-main", " syncing", "Started syncing"},
		{"daemon-main", "In desired", "In desired state"},
	} {
		if tracker, _ := replay(test.log, ""); tracker.Awaited() != "" {
			t.Errorf("%s awaits %q as it is", test.log, tracker.Awaited())
		}
		tracker, _ := replay(test.log, "", test.words, "reworded")
		if tracker.Awaited() != test.awaited || (len(tracker.Pending()) == 0) != (test.awaited == "") {
			t.Errorf("%+v: it awaits %q, and %q is pending", test, tracker.Awaited(), tracker.Pending())
		}
	}
}

func TestASyncThatHangsIsUnderstood(t *testing.T) {
	if tracker, _ := replay("operator-main", "Started"); tracker.Awaited() != "" || !tracker.Running() {
		t.Errorf("it awaits %q", tracker.Awaited())
	}
}

func TestOnlyASyncThatMayHaveFailedIsWaitedOut(t *testing.T) {
	if tracker, now := replay("daemon-main", "Finished"); tracker.QuietAt() != now.Add(Lag) {
		t.Errorf("it is quiet %s after a sync", tracker.QuietAt().Sub(now))
	}
	if tracker, now := replay("daemon-main", ""); !tracker.QuietAt().Before(now.Add(Lag)) {
		t.Error("it waits for the failure of a sync that has said that it succeeded")
	}
}

func TestADaemonIsRestartedOnlyForItsStartUpCheck(t *testing.T) {
	tracker, now := replay("daemon-main-failing", "")
	if !tracker.RestartAt().IsZero() {
		t.Error("a check is tried again though nothing has changed")
	}
	if tracker.Changed(now); tracker.RestartAt() != now.Add(RetryWait) {
		t.Errorf("after a change it is restarted at %s", tracker.RestartAt())
	}
	tracker, now = replay("daemon-main", "")
	tracker.Read("I1231 06:27:09.000000      11 daemon.go:637] Error syncing node worker-0 (retries 1): no", now)
	if tracker.Changed(now); !tracker.RestartAt().IsZero() || len(tracker.Pending()) == 0 {
		t.Error("want a wait for the retry, since a restart would run a check that the retry does not")
	}
}

// A kind that is newer than mcosim holds up a part that mcosim does not know either.
func TestANewKindIsAwaited(t *testing.T) {
	tracker, now := replay("controller-main", "")
	line := tracker.Read(`"Failed to watch" err="failed to list *v1.Widget: the server could not find the requested resource"`, now)
	if len(tracker.Pending()) > 0 || !tracker.AwaitKind(line.Key) || tracker.AwaitKind(line.Key) || len(tracker.Pending()) == 0 {
		t.Errorf("want the kind pending once it is awaited, got %q", tracker.Pending())
	}
	tracker.Read(`"Caches populated" type="*v1.Widget" reflector="factory.go:1"`, now)
	if len(tracker.Pending()) > 0 || tracker.QuietAt() != now.Add(QueueDelay) {
		t.Errorf("want nothing pending, and a quiet period; got %q until %s", tracker.Pending(), tracker.QuietAt())
	}
}
