package run

import (
	"context"
	"slices"
	"time"

	"github.com/mcosim/mcosim/harness/internal/record"
	"github.com/mcosim/mcosim/internal/exit"
	"github.com/mcosim/mcosim/internal/mco"
)

// audit records the requests of real programs, until stop is called.
func (c *Cluster) audit() (stop func()) {
	if c.strict == nil {
		return func() {}
	}
	c.strict.Audit(c.recorder.request)
	return func() { c.strict.Audit(nil) }
}

// flushAudit waits until the record has each request that has ended.
func (c *Cluster) flushAudit(ctx context.Context) error {
	if c.strict == nil {
		return nil
	}
	return exit.Environment.Wrap(c.strict.FlushAudit(ctx))
}

// creditWriters names the program behind each change that the run saw only through a watch.
func creditWriters(rec *record.Record, began time.Time) {
	writers := map[string]mco.Request{}
	for _, request := range slices.Backward(rec.Requests) {
		if request.Verb == "delete" {
			writers[request.Resource+"/"+request.Name] = request.Request
		} else if request.Version != "" {
			writers[request.Version] = request.Request // a later write with this version changed nothing
		}
	}
	rec.Timeline = slices.Clone(rec.Timeline)
	for i, entry := range rec.Timeline {
		var key string
		if entry.After != nil {
			key = entry.After.GetResourceVersion()
		} else if entry.Before != nil {
			key = mco.KindOf(entry.Before).Plural + "/" + entry.Before.GetName()
		}
		if writer, known := writers[key]; known && writer.Received.Before(began.Add(entry.Real)) {
			rec.Timeline[i].Actor = writer.From
		}
	}
}
