package run

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	configv1 "github.com/openshift/api/config/v1"
	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/mcosim/mcosim/harness/internal/component"
	"github.com/mcosim/mcosim/harness/internal/infra/owner"
	"github.com/mcosim/mcosim/harness/internal/record"
	"github.com/mcosim/mcosim/harness/internal/run/schedule"
	"github.com/mcosim/mcosim/internal/mco"
)

// recorder writes the record. Config servers and a real controller log from
// goroutines of their own.
type recorder struct {
	record.Record
	clock *schedule.Scheduler
	// began is zero unless real programs run.
	began time.Time

	mu sync.Mutex
	// actor is who is running, and so whose changes and log lines come next.
	actor string
	// divert, if set, takes the entries in place of the timeline, which would grow for ever.
	divert func(record.Entry)
}

func (r *recorder) actAs(actor string) { r.actor = actor }

func (r *recorder) add(entry record.Entry) {
	r.mu.Lock()
	defer r.mu.Unlock()
	entry.At = r.clock.Elapsed()
	if !r.began.IsZero() {
		entry.Real = time.Since(r.began)
	}
	if r.divert != nil {
		r.divert(entry)
	} else {
		r.Timeline = append(r.Timeline, entry)
	}
}

func (r *recorder) request(request mco.Request) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.Requests = append(r.Requests, record.Request{Request: request, Entries: len(r.Timeline)})
}

func (r *recorder) logger(actor string) component.Logf {
	return func(format string, args ...any) {
		r.add(record.Entry{Actor: actor, Type: record.Log, Message: fmt.Sprintf(format, args...)})
	}
}

func (r *recorder) errorLogger(actor string) component.Logf {
	return func(format string, args ...any) {
		r.add(record.Entry{Actor: actor, Type: record.Log, Message: fmt.Sprintf(format, args...), IsError: true})
	}
}

func (r *recorder) logf(format string, args ...any) { r.logger(r.actor)(format, args...) }

// endOfLog is for the end of an error message.
func (r *recorder) endOfLog(actor string) string {
	var end owner.Tail
	for _, entry := range r.snapshot().Timeline {
		if entry.Actor == actor && entry.Type == record.Log {
			fmt.Fprintln(&end, entry.Message)
		}
	}
	return end.String()
}

// snapshot returns the record so far; later entries do not show in it.
func (r *recorder) snapshot() *record.Record {
	r.mu.Lock()
	defer r.mu.Unlock()
	rec := r.Record
	rec.Timeline = slices.Clip(rec.Timeline)
	return &rec
}

// change records a change of an API object, and returns the object's name.
func (r *recorder) change(before, after client.Object) string {
	name := mco.RefOf(cmp.Or(after, before)).String()
	r.add(record.Entry{Actor: r.actor, Type: record.Change, Message: name + " " + describe(before, after), Before: before, After: after})
	return name
}

// describe says what a change did, in the terms that people watch for.
func describe(before, after client.Object) string {
	switch event, _ := after.(*unstructured.Unstructured); {
	case event != nil && event.GetKind() == "Event":
		return fmt.Sprintf("%v: %v", event.Object["reason"], event.Object["message"])
	case before == nil:
		return "created"
	case after == nil:
		return "deleted"
	}
	old := highlights(before)
	news := slices.DeleteFunc(highlights(after), func(fact string) bool { return slices.Contains(old, fact) })
	if len(news) == 0 {
		return "updated"
	}
	return strings.Join(news, " ")
}

func highlights(object client.Object) (facts []string) {
	note := func(name, value string) {
		if value != "" {
			facts = append(facts, name+"="+value)
		}
	}
	switch object := object.(type) {
	case *corev1.Node:
		for _, key := range []string{mco.State, mco.CurrentConfig, mco.DesiredConfig} {
			note(strings.TrimPrefix(key, mco.Prefix), object.Annotations[key])
		}
		note("cordoned", fmt.Sprint(object.Spec.Unschedulable))
	case *unstructured.Unstructured:
		conditions, _, _ := unstructured.NestedSlice(object.Object, "status", "conditions")
		for _, item := range conditions {
			if condition, ok := item.(map[string]any); ok {
				note(fmt.Sprint(condition["type"]), fmt.Sprint(condition["status"]))
			}
		}
	case *mcfgv1.MachineConfigPool:
		note("target", object.Spec.Configuration.Name)
		for _, condition := range object.Status.Conditions {
			note(string(condition.Type), string(condition.Status))
		}
	case *configv1.ClusterOperator:
		for _, condition := range object.Status.Conditions {
			note(string(condition.Type), string(condition.Status))
		}
	}
	return facts
}
