package run

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/mcosim/mcosim/harness/internal/record"
	"github.com/mcosim/mcosim/harness/internal/run/schedule"
	"github.com/mcosim/mcosim/harness/internal/scenario"
	"github.com/mcosim/mcosim/internal/mco"
)

const (
	firstBackOff = time.Second
	maxBackOff   = time.Minute
)

// controller is the place of one controller in the scheduler. It outlasts
// restarts and upgrades, and so does a hold on it.
type controller struct {
	actor *schedule.Actor
	// Controller is the zero value while the release has none of this name.
	mco.Controller
	running  bool
	backOffs map[string]time.Duration
	// failure is the last error that it logged.
	failure string
	// announced has the keys whose "before" point has been passed.
	announced map[string]bool
}

// controllers has the scheduler run the controllers that components have handed over.
type controllers struct {
	*core
	builders []func() ([]mco.Controller, error)
	all      []*controller
}

// clear stops every controller, to make room for another release's.
func (cs *controllers) clear() {
	cs.builders = nil
	for _, k := range cs.all {
		cs.replace(k, mco.Controller{})
	}
}

// add puts controllers in place, stopped.
func (cs *controllers) add(build func() ([]mco.Controller, error)) error {
	cs.builders = append(cs.builders, build)
	built, err := build()
	for _, fresh := range built {
		cs.replace(cs.named(fresh.Name), fresh)
	}
	return err
}

func (cs *controllers) named(name string) *controller {
	if i := slices.IndexFunc(cs.all, func(k *controller) bool { return k.actor.Name == name }); i >= 0 {
		return cs.all[i]
	}
	k := &controller{}
	k.actor = &schedule.Actor{Name: name, Run: func(ctx context.Context, key string) error { return cs.reconcile(ctx, k, key) }}
	cs.scheduler.Add(k.actor)
	cs.all = append(cs.all, k)
	return k
}

func (cs *controllers) replace(k *controller, with mco.Controller) {
	cs.scheduler.Cancel(k.actor)
	*k = controller{actor: k.actor, Controller: with, backOffs: map[string]time.Duration{}, announced: map[string]bool{}}
}

func (cs *controllers) start(ks ...*controller) {
	objects := cs.cache.Objects()
	for _, k := range ks {
		k.running = k.Reconciler != nil
		for _, object := range objects {
			cs.enqueue(k, nil, object)
		}
	}
}

// restart builds anew the running controllers that a pattern names.
func (cs *controllers) restart(pattern string) error {
	for _, build := range cs.builders {
		built, err := build()
		if err != nil {
			return err
		}
		for _, fresh := range built {
			if k := cs.named(fresh.Name); k.running && scenario.Matches(pattern, fresh.Name) {
				cs.replace(k, fresh)
				cs.start(k)
			}
		}
	}
	return nil
}

func (cs *controllers) notify(before, after client.Object) {
	for _, k := range cs.all {
		cs.enqueue(k, before, after)
	}
}

func (cs *controllers) enqueue(k *controller, before, after client.Object) {
	if !k.running {
		return
	}
	for _, request := range k.Watch(context.Background(), before, after) {
		cs.scheduler.Wake(k.actor, strings.TrimPrefix(request.String(), "/"), cs.shortened(k.Delay))
	}
}

func (cs *controllers) reconcile(ctx context.Context, k *controller, key string) error {
	at := point{name: k.actor.Name, pool: key}
	if !k.announced[key] {
		k.announced[key] = true
		if err := cs.triggers.reach(ctx, at); err != nil {
			return err
		}
	}
	// A step at that point may have restarted or held the controller.
	if !k.announced[key] {
		return nil
	}
	if k.actor.Held() {
		cs.scheduler.Wake(k.actor, key, 0)
		return nil
	}
	delete(k.announced, key)

	cs.recorder.actAs(k.actor.Name)
	outcome, failure := k.Reconcile(ctx, requestFor(key))
	if err := cs.cache.Err(); err != nil {
		return err
	}
	if failure != nil {
		k.failure = fmt.Sprintf("Error syncing %s: %v", key, failure)
		cs.recorder.errorLogger(k.actor.Name)("%s", k.failure)
		k.backOffs[key] = min(max(firstBackOff, 2*k.backOffs[key]), maxBackOff)
		cs.scheduler.Retry(k.actor, key, k.backOffs[key])
	} else {
		delete(k.backOffs, key)
		if outcome.RequeueAfter > 0 {
			cs.scheduler.Wake(k.actor, key, outcome.RequeueAfter)
		}
	}
	at.after = true
	return cs.triggers.reach(ctx, at)
}

// stillHeld says which controllers were never resumed. A cluster is not at rest without them.
func (cs *controllers) stillHeld() (held []string) {
	for _, k := range cs.all {
		if k.actor.Held() && k.running {
			held = append(held, k.actor.Name+" is held and never resumed")
		}
	}
	return held
}

func (cs *controllers) inspect() (states []record.Controller) {
	for _, k := range cs.all {
		state := record.Controller{Name: k.actor.Name}
		if len(k.backOffs) > 0 {
			state.Failure = k.failure
		}
		states = append(states, state)
	}
	return states
}

func requestFor(key string) (request reconcile.Request) {
	request.Name = key
	if namespace, name, namespaced := strings.Cut(key, "/"); namespaced {
		request.Namespace, request.Name = namespace, name
	}
	return request
}
