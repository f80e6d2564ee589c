package report

import (
	"io"
	"time"

	"github.com/mcosim/mcosim/harness/internal/record"
	"github.com/mcosim/mcosim/harness/internal/result"
)

// JSON writes the report as one object. Its fixed lists are never null.
func JSON(w io.Writer, report result.Report) error {
	report.Results = append([]result.Result{}, report.Results...)
	report.Skipped = orEmpty(report.Skipped)
	for i := range report.Results {
		r := &report.Results[i]
		r.Conditions, r.Causes = orEmpty(r.Conditions), orEmpty(r.Causes)
	}
	return result.WriteJSON(w, report)
}

func orEmpty[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}

// Events returns a record's timeline for result.Result.Timeline.
func Events(r *record.Record) []result.Event {
	events := make([]result.Event, len(r.Timeline))
	for i, entry := range r.Timeline {
		events[i] = result.Event{
			Seconds: entry.At.Seconds(), RealSeconds: entry.Real.Round(time.Millisecond).Seconds(),
			Actor: entry.Actor, Type: entry.Type, Message: entry.Message, IsError: entry.IsError,
		}
	}
	return events
}
