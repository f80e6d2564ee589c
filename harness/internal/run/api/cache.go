// Package api is the cluster's API as the model sees it: one client that reads
// from a cache and writes through to a Server, real or in memory.
//
// A write's response enters the cache before the call returns, and what others
// wrote enters it only when the scheduler asks. So every change reaches the
// watchers at a known moment, which is what lets a run on a real API server be
// as repeatable as one in memory.
package api

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/clock"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/mcosim/mcosim/internal/exit"
	"github.com/mcosim/mcosim/internal/mco"
)

// Part is the part of an object that a write changes.
type Part string

// An object's status is written apart from the rest.
const (
	Main   Part = ""
	Status Part = "status"
)

// Server stores objects. Each write leaves the stored object in its argument.
type Server interface {
	Create(ctx context.Context, object client.Object) error
	Update(ctx context.Context, object client.Object, part Part) error
	Patch(ctx context.Context, object client.Object, mergePatch []byte, part Part) error
	Delete(ctx context.Context, object client.Object) error
	Evict(ctx context.Context, pod, eviction client.Object) error
}

// Cache holds every object of one case. The objects in it are never changed,
// only replaced, so they can be shared with watchers and with the record.
type Cache struct {
	// Others, if set, takes what the watches bring beyond the case's own objects: the kinds that
	// the model lacks, and what real programs make for themselves. None of that is news.
	Others *Cache

	server   Server
	clock    clock.PassiveClock
	onChange func(before, after client.Object)
	inbox    inbox
	followed []Source
	// foreignKinds are those that it holds beside the model's.
	foreignKinds []*mco.Kind

	mu      sync.RWMutex
	objects map[*mco.Kind]map[client.ObjectKey]client.Object
	// deleted keeps a late watch event from bringing an object back.
	deleted map[types.UID]bool
	broken  error
}

// NewCache returns an empty cache over server. It calls onChange, on the
// goroutine of the writer, after each change: before is nil for a creation and
// after for a deletion.
func NewCache(server Server, clock clock.PassiveClock, onChange func(before, after client.Object)) *Cache {
	return &Cache{
		server:   server,
		clock:    clock,
		onChange: onChange,
		inbox:    inbox{arrived: make(chan struct{}, 1)},
		objects:  map[*mco.Kind]map[client.ObjectKey]client.Object{},
		deleted:  map[types.UID]bool{},
	}
}

// Lookup returns the shared object that ref names, or nil.
func (c *Cache) Lookup(ref mco.Ref) client.Object {
	c.mu.RLock()
	defer c.mu.RUnlock()
	return c.objects[ref.Kind][ref.ObjectKey]
}

// Objects returns all shared objects, by kind and then by name.
func (c *Cache) Objects() mco.Objects {
	var all mco.Objects
	for _, kind := range append(mco.Kinds(), c.foreignKinds...) {
		all = append(all, c.ObjectsOf(kind)...)
	}
	return all
}

// ObjectsOf returns the shared objects of one kind, by name.
func (c *Cache) ObjectsOf(kind *mco.Kind) mco.Objects {
	c.mu.RLock()
	defer c.mu.RUnlock()
	return slices.SortedFunc(maps.Values(c.objects[kind]), mco.CompareNames)
}

// ErrServerFailed marks a request that got no answer, or an internal error.
var ErrServerFailed = errors.New("the API server failed")

// Err reports that the server failed, as opposed to refusing a request.
// Reconcilers retry every error, so the harness has to look here.
func (c *Cache) Err() error {
	c.mu.RLock()
	defer c.mu.RUnlock()
	return c.broken
}

// tooLarge is etcd's refusal of an object, which an API server passes on as an internal error.
var tooLarge = regexp.MustCompile(`request is too large|message larger than max`)

func (c *Cache) noteFailure(err error) error {
	var refusal apierrors.APIStatus
	if errors.As(err, &refusal) && (refusal.Status().Code < http.StatusInternalServerError || tooLarge.MatchString(refusal.Status().Message)) {
		return err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.broken == nil {
		c.broken = exit.Environment.Errorf("%w: %w", ErrServerFailed, err)
	}
	return err
}

// put takes ownership of object, unless the cache already has something newer.
func (c *Cache) put(object client.Object) bool {
	ref := mco.RefOf(object)
	object.GetObjectKind().SetGroupVersionKind(ref.Kind.GVK)
	object.SetManagedFields(nil)

	c.mu.Lock()
	before := c.objects[ref.Kind][ref.ObjectKey]
	news := !c.deleted[object.GetUID()] && (before == nil || version(object) > version(before))
	if news {
		object.SetCreationTimestamp(c.createdAt(before, object))
		if c.objects[ref.Kind] == nil {
			c.objects[ref.Kind] = map[client.ObjectKey]client.Object{}
		}
		c.objects[ref.Kind][ref.ObjectKey] = object
	}
	c.mu.Unlock()

	if news {
		c.onChange(before, object)
	}
	return news
}

// createdAt dates an object by the run's clock. The operator orders nodes and
// configs by age, which by a real server's clock depends on the host's speed.
func (c *Cache) createdAt(before, object client.Object) metav1.Time {
	if before != nil && before.GetUID() == object.GetUID() {
		return before.GetCreationTimestamp()
	}
	return metav1.NewTime(c.clock.Now()).Rfc3339Copy()
}

// remove drops the object at ref if it has this UID.
func (c *Cache) remove(ref mco.Ref, uid types.UID) bool {
	c.mu.Lock()
	before := c.objects[ref.Kind][ref.ObjectKey]
	news := before != nil && before.GetUID() == uid
	if news {
		delete(c.objects[ref.Kind], ref.ObjectKey)
	}
	c.deleted[uid] = true
	c.mu.Unlock()

	if news {
		c.onChange(before, nil)
	}
	return news
}

// version orders the states of one object. Both servers count in decimal.
func version(object client.Object) uint64 {
	return parseVersion(object.GetResourceVersion())
}

func parseVersion(resourceVersion string) uint64 {
	n, _ := strconv.ParseUint(resourceVersion, 10, 64)
	return n
}

// assign makes *dst a shallow copy of *src.
func assign(dst, src client.Object) {
	reflect.ValueOf(dst).Elem().Set(reflect.ValueOf(src).Elem())
}

func unsupported(what string) error {
	return fmt.Errorf("the simulated API does not support %s: %w", what, errors.ErrUnsupported)
}
