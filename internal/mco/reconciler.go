package mco

import (
	"context"
	"math/rand/v2"
	"time"

	"k8s.io/utils/clock"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// Env is all that a controller may use of the world.
type Env struct {
	// Client reads from a cache that already holds the caller's own writes, and
	// lists in name order. Every object it returns is the caller's own copy,
	// unless the caller passes client.UnsafeDisableDeepCopy.
	Client client.Client
	Clock  clock.PassiveClock
	Rand   *rand.Rand
	// Logf adds a line to the log of the controller that is running.
	Logf func(format string, args ...any)
}

// Controller is a reconciler and the watch that feeds it.
//
// A reconciler never blocks. It returns RequeueAfter for a deadline at which
// something will change, and the cluster is not settled until that has passed.
// It returns an error to be retried with back-off for as long as anything else
// still changes.
type Controller struct {
	// Name is how scenarios hold the controller and place steps around it.
	Name string
	reconcile.Reconciler
	// Watch maps a change of any object to the requests that it calls for.
	// before is nil for a creation and after for a deletion; neither may be
	// changed. When the controller starts, every object counts as just created.
	Watch func(ctx context.Context, before, after client.Object) []reconcile.Request
	// Delay is how long a request waits in the queue.
	Delay time.Duration
}
