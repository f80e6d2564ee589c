package api

import (
	"cmp"
	"context"
	"fmt"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/apimachinery/pkg/watch"
	toolscache "k8s.io/client-go/tools/cache"
	watchtools "k8s.io/client-go/tools/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/mcosim/mcosim/internal/mco"
)

// inbox holds watch events until the scheduler is ready for them.
type inbox struct {
	mu      sync.Mutex
	events  []watch.Event
	arrived chan struct{}
}

func (in *inbox) add(event watch.Event) {
	in.mu.Lock()
	in.events = append(in.events, event)
	in.mu.Unlock()
	in.signal()
}

func (in *inbox) signal() {
	select {
	case in.arrived <- struct{}{}:
	default:
	}
}

func (in *inbox) take() []watch.Event {
	in.mu.Lock()
	defer in.mu.Unlock()
	events := in.events
	in.events = nil
	return events
}

// Follow watches kinds, for runs in which someone else writes too:
// nodes in containers, a real controller, kind, or a user. It returns the
// function that ends the watches.
func (c *Cache) Follow(ctx context.Context, sources ...Source) (stop func(), err error) {
	lists, err := listAll(ctx, sources)
	if err != nil {
		return nil, c.noteFailure(err)
	}
	// The watches outlast the call that began them: a kept cluster still needs them.
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	var watchers sync.WaitGroup
	for i, source := range sources {
		watchers.Go(func() { c.follow(ctx, source, lists[i].GetResourceVersion()) })
		if source.Kind.Foreign() {
			c.Others.foreignKinds = append(c.Others.foreignKinds, source.Kind)
		}
	}
	c.followed = append(c.followed, sources...)
	return func() { cancel(); watchers.Wait() }, nil
}

// follow lists again whenever its watch has expired, which the API server lets happen every half hour or so.
func (c *Cache) follow(ctx context.Context, source Source, from string) {
	for ctx.Err() == nil {
		var list client.ObjectList
		watcher, err := watchtools.NewRetryWatcherWithContext(ctx, from, &toolscache.ListWatch{WatchFuncWithContext: source.watch})
		if err == nil {
			for event := range watcher.ResultChan() {
				if event.Type != watch.Error {
					c.inbox.add(event)
				}
			}
			list, err = source.list(ctx)
		}
		if err != nil {
			c.inbox.add(watch.Event{Type: watch.Error, Object: &apierrors.NewInternalError(err).ErrStatus})
			return
		}
		from = cmp.Or(list.GetResourceVersion(), from)
		c.inbox.add(watch.Event{Object: listing{list, source.Kind}})
	}
}

// Arrived is signalled when Drain may have something to do.
func (c *Cache) Arrived() <-chan struct{} { return c.inbox.arrived }

// Poke signals Arrived, for news that does not come from the API server.
func (c *Cache) Poke() { c.inbox.signal() }

// Drain takes in what the watches have brought, and reports whether any of it
// was news.
func (c *Cache) Drain() (news bool) {
	for _, event := range c.inbox.take() {
		object, ok := event.Object.(client.Object)
		switch list, relisted := event.Object.(listing); {
		case relisted:
			news = c.takeListing(list) || news
		case !ok:
			// Whatever its code, a failed watch means that events were lost.
			_ = c.noteFailure(fmt.Errorf("a watch ended: %s", apierrors.FromObject(event.Object).Error()))
		case belongsToCase(object):
			news = c.takeEvent(event.Type, object) || news
		case c.Others != nil:
			c.Others.takeEvent(event.Type, object)
		}
	}
	return news
}

func (c *Cache) takeEvent(change watch.EventType, object client.Object) (news bool) {
	if change == watch.Deleted {
		return c.remove(mco.RefOf(object), object.GetUID())
	}
	return c.put(object)
}

func (c *Cache) takeListing(list listing) (news bool) {
	if c.Others != nil {
		c.Others.levelWith(list, func(object client.Object) bool { return !belongsToCase(object) })
	}
	return c.levelWith(list, belongsToCase)
}

// AwaitWrite drains until the cache has seen the write that gave ref this
// resource version.
func (c *Cache) AwaitWrite(ctx context.Context, ref mco.Ref, resourceVersion string) error {
	for {
		if object := c.Lookup(ref); object != nil && version(object) >= parseVersion(resourceVersion) {
			return nil
		}
		if err := c.Err(); err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-c.Arrived():
			c.Drain()
		}
	}
}

// Relist brings the kinds that the cache follows level with the server, whatever the watches still have on the
// way, and reports whether that was news.
func (c *Cache) Relist(ctx context.Context) (news bool, err error) {
	news = c.Drain()
	lists, err := listAll(ctx, c.followed)
	if err != nil {
		return false, c.noteFailure(err)
	}
	for _, list := range lists {
		news = c.takeListing(list) || news
	}
	return news, nil
}

// levelWith takes in the selected objects of a whole kind. An object that was written after the list was made stays.
func (c *Cache) levelWith(list listing, selects func(client.Object) bool) (news bool) {
	listed := map[client.ObjectKey]bool{}
	utilruntime.Must(meta.EachListItemWithAlloc(list.ObjectList, func(item runtime.Object) error {
		if object, ok := item.(client.Object); ok && selects(object) {
			listed[client.ObjectKeyFromObject(object)] = true
			news = c.put(object) || news
		}
		return nil
	}))
	for _, object := range c.ObjectsOf(list.kind) {
		if ref := mco.RefOf(object); !listed[ref.ObjectKey] && version(object) <= parseVersion(list.GetResourceVersion()) {
			news = c.remove(ref, object.GetUID()) || news
		}
	}
	return news
}
