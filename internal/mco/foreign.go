package mco

import (
	"sync"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Foreign reports that the model has no Go type for the kind, and so reads none of its objects.
func (k *Kind) Foreign() bool { return k.goType == nil }

// foreignKinds keeps one pointer for each kind, since a Ref compares by that.
var foreignKinds sync.Map

// ForeignKind returns a kind that the model lacks.
func ForeignKind(gvk schema.GroupVersionKind, namespaced bool) *Kind {
	resource, _ := meta.UnsafeGuessKindToResource(gvk)
	fresh := Kind{GVK: gvk, Plural: resource.Resource, Namespaced: namespaced, HasStatus: true}
	stored, _ := foreignKinds.LoadOrStore(fresh, &fresh)
	kind, _ := stored.(*Kind)
	return kind
}
