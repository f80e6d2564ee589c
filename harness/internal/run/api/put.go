package api

import (
	"context"
	"reflect"
	"strconv"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/mcosim/mcosim/internal/mco"
)

// Put creates or replaces an object, status included. An object that has no
// status keeps the stored one.
func (c *Cache) Put(ctx context.Context, object client.Object) error {
	hasStatus := mco.KindOf(object).HasStatus && !statusOf(object).IsZero()
	return c.upsert(ctx, object, hasStatus)
}

// Replace is Put for an object whose empty status is meant.
func (c *Cache) Replace(ctx context.Context, object client.Object) error {
	return c.upsert(ctx, object, mco.KindOf(object).HasStatus)
}

// upsert tries again if someone else wrote first, once the watch has brought that write.
func (c *Cache) upsert(ctx context.Context, wanted client.Object, withStatus bool) error {
	ref := mco.RefOf(wanted)
	for {
		err := c.tryUpsert(ctx, wanted, withStatus)
		if !apierrors.IsConflict(err) {
			return err
		}
		if err := c.AwaitWrite(ctx, ref, strconv.FormatUint(version(c.Lookup(ref))+1, 10)); err != nil {
			return err
		}
	}
}

func (c *Cache) tryUpsert(ctx context.Context, wanted client.Object, withStatus bool) error {
	object := mco.Copy(wanted)
	var err error
	if stored := c.Lookup(mco.RefOf(object)); stored == nil {
		object.SetResourceVersion("")
		object.SetUID("")
		err = c.Client().Create(ctx, object)
	} else {
		object.SetResourceVersion(stored.GetResourceVersion())
		object.SetUID(stored.GetUID())
		err = c.Client().Update(ctx, object)
	}
	if err != nil || !withStatus {
		return err
	}
	status := statusOf(mco.Copy(wanted))
	if mco.Equal(status.Interface(), statusOf(object).Interface()) {
		return nil
	}
	statusOf(object).Set(status)
	return c.Client().Status().Update(ctx, object)
}

// statusOf returns the Status field of an object whose kind has one.
func statusOf(object client.Object) reflect.Value {
	return reflect.ValueOf(object).Elem().FieldByName("Status")
}
