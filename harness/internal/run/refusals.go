package run

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"path"
	"sync/atomic"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/mcosim/mcosim/harness/internal/component"
	"github.com/mcosim/mcosim/harness/internal/record"
	"github.com/mcosim/mcosim/harness/internal/scenario"
	"github.com/mcosim/mcosim/internal/exit"
	"github.com/mcosim/mcosim/internal/mco"
)

var refusalCodes = map[metav1.StatusReason]int32{
	metav1.StatusReasonConflict:           http.StatusConflict,
	metav1.StatusReasonInvalid:            http.StatusUnprocessableEntity,
	metav1.StatusReasonInternalError:      http.StatusInternalServerError,
	metav1.StatusReasonServiceUnavailable: http.StatusServiceUnavailable,
}

// refusal is a refuse step that lies in wait.
type refusal struct {
	step scenario.Step
	logf component.Logf
	// selected counts the writes that the step selects.
	selected atomic.Int64
}

// refuse carries out the step of that name.
func (c *Cluster) refuse(ctx context.Context, step scenario.Step) error {
	if c.strict == nil {
		return errors.New("this backend cannot refuse a write")
	}
	r := &refusal{step: step, logf: c.recorder.logger(record.ActorScenario)}
	stop, err := c.strict.Intercept(ctx, step.Refuse.Resource, r.decide)
	if err != nil {
		return exit.Environment.Wrap(err)
	}
	c.refusals, c.cleanups = append(c.refusals, r), append(c.cleanups, stop)
	return nil
}

// decide returns the error for a write, or nil to let it pass.
func (r *refusal) decide(write mco.Request) *metav1.Status {
	if !r.step.Refuse.Select(write) {
		return nil
	}
	if nth, times := r.selected.Add(1), cmp.Or(r.step.Refuse.Times, 1); times > 0 && nth > int64(times) {
		return nil
	}
	reason := cmp.Or(metav1.StatusReason(r.step.Refuse.Reason), metav1.StatusReasonConflict)
	r.logf("Refusing the %s of %s %s by %s: %s", write.Verb, write.Resource, write.Name, write.From, reason)
	return &metav1.Status{Reason: reason, Code: refusalCodes[reason], Message: "injected " + string(reason)}
}

// unusedRefusals keeps a fault that never struck from passing as survived.
func (c *Cluster) unusedRefusals() (mishaps []record.Mishap) {
	for _, r := range c.refusals {
		if r.selected.Load() == 0 {
			got := r.step.Refuse.From + " wrote no " + path.Join(r.step.Refuse.Resource, r.step.Refuse.Name) + " after this step"
			mishaps = append(mishaps, record.Mishap{Where: r.step.Where(), Wanted: "a write to refuse", Got: got})
		}
	}
	return mishaps
}
