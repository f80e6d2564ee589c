package mco

import (
	"cmp"
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Objects is a set of typed API objects: a side's inputs, or a cluster's state.
// They are shared, so readers must not change them.
type Objects []client.Object

// All returns the objects of type T, sorted by namespace and name.
func All[T client.Object](objects Objects) []T {
	var found []T
	for _, object := range objects {
		if typed, ok := object.(T); ok {
			found = append(found, typed)
		}
	}
	slices.SortStableFunc(found, func(a, b T) int { return CompareNames(a, b) })
	return found
}

// Find returns the cluster-scoped object of type T with this name, or nil.
func Find[T client.Object](objects Objects, name string) T {
	return FindIn[T](objects, "", name)
}

// FindIn returns the object of type T with this namespace and name, or nil.
func FindIn[T client.Object](objects Objects, namespace, name string) T {
	for _, object := range objects {
		if typed, ok := object.(T); ok && object.GetName() == name && object.GetNamespace() == namespace {
			return typed
		}
	}
	var none T
	return none
}

// Named returns the first object in list with this name, or nil.
func Named[T client.Object](list []T, name string) (found T) {
	if i := slices.IndexFunc(list, func(object T) bool { return object.GetName() == name }); i >= 0 {
		return list[i]
	}
	return found
}

// Get returns the object that ref names, or nil.
func (objects Objects) Get(ref Ref) client.Object {
	for _, object := range objects {
		if object.GetName() == ref.Name && RefOf(object) == ref {
			return object
		}
	}
	return nil
}

// CompareNames orders objects by namespace, then name.
func CompareNames(a, b client.Object) int {
	return cmp.Or(cmp.Compare(a.GetNamespace(), b.GetNamespace()), cmp.Compare(a.GetName(), b.GetName()))
}

// Copy returns a deep copy of object.
func Copy[T client.Object](object T) T {
	copied, _ := object.DeepCopyObject().(T)
	return copied
}

// Equal compares parts of API objects as an API server does, for which nil is
// empty. The plain comparison goes first, being far faster on equal byte slices.
func Equal[T any](a, b T) bool {
	return reflect.DeepEqual(a, b) || equality.Semantic.DeepEqual(a, b)
}

// ClearServerFields removes the metadata that an API server gave an object.
func ClearServerFields(object client.Object) {
	object.SetUID("")
	object.SetResourceVersion("")
	object.SetGeneration(0)
	object.SetCreationTimestamp(metav1.Time{})
}
