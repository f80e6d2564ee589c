package run

import (
	"context"
	"slices"
	"strings"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/mcosim/mcosim/harness/internal/run/schedule"
	"github.com/mcosim/mcosim/internal/control"
	"github.com/mcosim/mcosim/internal/exit"
	"github.com/mcosim/mcosim/sim/network"
	"github.com/mcosim/mcosim/sim/operator"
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
	control.Controller
	running  bool
	backOffs map[string]time.Duration
	// announced has the keys whose "before" point has been passed.
	announced map[string]bool
}

func (c *Cluster) newControllers() ([]control.Controller, error) {
	env := control.Env{Client: c.cache.Client(), Clock: c.scheduler, Rand: c.rand, Logf: c.journal.logf}
	all := append([]control.Controller{network.Controller(env, c.profile)}, operator.Operator(env, c.profile)...)
	if c.env.Subject != nil {
		return all, nil
	}
	own, err := operator.Controllers(env, c.profile, c.plan.Extras)
	return append(all, own...), exit.BadInput.Wrap(err)
}

// buildControllers puts the present release's controllers in place, stopped.
func (c *Cluster) buildControllers() error {
	built, err := c.newControllers()
	for _, old := range c.controllers {
		c.replaceController(old, control.Controller{})
	}
	for _, fresh := range built {
		c.replaceController(c.controllerNamed(fresh.Name), fresh)
	}
	return err
}

func (c *Cluster) controllerNamed(name string) *controller {
	if i := slices.IndexFunc(c.controllers, func(k *controller) bool { return k.actor.Name == name }); i >= 0 {
		return c.controllers[i]
	}
	k := &controller{}
	k.actor = &schedule.Actor{Name: name, Run: func(ctx context.Context, key string) error { return c.reconcile(ctx, k, key) }}
	c.scheduler.Add(k.actor)
	c.controllers = append(c.controllers, k)
	return k
}

func (c *Cluster) replaceController(k *controller, with control.Controller) {
	c.scheduler.Cancel(k.actor)
	*k = controller{actor: k.actor, Controller: with, backOffs: map[string]time.Duration{}, announced: map[string]bool{}}
}

func (c *Cluster) startController(ctx context.Context, k *controller) {
	k.running = k.Reconciler != nil
	for _, object := range c.cache.Objects() {
		c.notifyController(ctx, k, nil, object)
	}
}

// restartControllers builds anew the running controllers that selected picks.
func (c *Cluster) restartControllers(ctx context.Context, selected func(name string) bool) error {
	built, err := c.newControllers()
	for _, fresh := range built {
		if k := c.controllerNamed(fresh.Name); k.running && selected(fresh.Name) {
			c.replaceController(k, fresh)
			c.startController(ctx, k)
		}
	}
	return err
}

func (c *Cluster) notifyController(ctx context.Context, k *controller, before, after client.Object) {
	if !k.running {
		return
	}
	for _, request := range k.Watch(ctx, before, after) {
		c.scheduler.Wake(k.actor, strings.TrimPrefix(request.String(), "/"), k.Delay)
	}
}

func (c *Cluster) reconcile(ctx context.Context, k *controller, key string) error {
	at := point{name: k.actor.Name, pool: key}
	if !k.announced[key] {
		k.announced[key] = true
		if err := c.reach(ctx, at); err != nil {
			return err
		}
	}
	// A step at that point may have restarted or held the controller.
	if !k.announced[key] {
		return nil
	}
	if k.actor.Held() {
		c.scheduler.Wake(k.actor, key, 0)
		return nil
	}
	delete(k.announced, key)

	c.journal.actAs(k.actor.Name)
	outcome, failure := k.Reconcile(ctx, requestFor(key))
	if err := c.cache.Err(); err != nil {
		return err
	}
	if failure != nil {
		c.journal.logf("Error syncing %s: %v", key, failure)
		k.backOffs[key] = min(max(firstBackOff, 2*k.backOffs[key]), maxBackOff)
		c.scheduler.Retry(k.actor, key, k.backOffs[key])
	} else {
		delete(k.backOffs, key)
		if outcome.RequeueAfter > 0 {
			c.scheduler.Wake(k.actor, key, outcome.RequeueAfter)
		}
	}
	at.after = true
	return c.reach(ctx, at)
}

func requestFor(key string) (request reconcile.Request) {
	request.Name = key
	if namespace, name, namespaced := strings.Cut(key, "/"); namespaced {
		request.Namespace, request.Name = namespace, name
	}
	return request
}
