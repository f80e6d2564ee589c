package upstream

import (
	"testing"
	"time"
)

func TestWhatTheLogTellsOfRest(t *testing.T) {
	const (
		started  = `Started syncing node "w1" (now)`
		finished = `Finished syncing node "w1" (1s)`
		desired  = "In desired state MachineConfig: a"
		synced   = "Node w1 is already synced"
		failed   = "Error syncing node w1 (retries 3): no"
		event    = "Updating Node w1"
		objects  = "Marking Degraded due to: content mismatch"
		// change stands for a change that the harness saw, edit for a hand edit, and wait for ten seconds.
		change, edit, wait = "change", "edit", "wait"
	)
	for name, test := range map[string]struct {
		log  []string
		want activity
	}{
		"starting":                        {[]string{wait}, working},
		"in a sync":                       {[]string{started, desired, wait}, working},
		"a sync that may yet have failed": {[]string{started, desired, finished}, working},
		"idle":                            {[]string{started, desired, finished, wait}, atRest},
		"idle, by its own word":           {[]string{started, desired, finished, started, synced, finished}, atRest},
		"an event during the sync":        {[]string{started, event, desired, finished, wait}, working},
		"another node's event":            {[]string{started, desired, finished, "Updating Node w10", wait}, atRest},
		"a failure after the last change": {[]string{change, wait, started, finished, failed}, atRest},
		"a failure that raced a change":   {[]string{change, started, finished, failed}, working},
		"a long back-off at start-up":     {[]string{started, finished, failed, change, wait}, stuckInBackOff},
		"a hand edit, not yet checked":    {[]string{started, desired, finished, edit, started, synced, finished, wait}, working},
		"a hand edit that does no harm":   {[]string{started, desired, finished, edit, wait, wait}, atRest},
		"an objection, not yet written":   {[]string{started, desired, finished, edit, objects}, working},
		"an objection":                    {[]string{started, desired, finished, edit, objects, wait}, atRest},
		// A restart would run the start-up check, which a retry would not.
		"a long back-off later": {[]string{started, desired, finished, started, finished, failed, change, wait}, working},
	} {
		s, now := syncs{node: "w1"}, time.Unix(1e9, 0)
		for _, line := range test.log {
			switch now = now.Add(time.Millisecond); line {
			case wait:
				now = now.Add(10 * time.Second)
			case change:
				s.worldChanged = now
			case edit:
				s.mayObjectUntil = now.Add(driftPatience)
			default:
				s.note(line, now)
			}
		}
		if got, _ := s.state(now); got != test.want {
			t.Errorf("%s: got %d, want %d", name, got, test.want)
		}
	}
}

func TestAnUnconfinedProcessGetsNoRoot(t *testing.T) {
	if _, err := OpenRoot(t.TempDir(), nil); err == nil {
		t.Error("a test, which is not the first process of a namespace, was given a root")
	}
}
