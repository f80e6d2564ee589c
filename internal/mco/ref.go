package mco

import (
	"path"
	"strings"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/mcosim/mcosim/internal/exit"
)

// Ref names one API object. It is comparable.
type Ref struct {
	Kind *Kind
	client.ObjectKey
}

// RefOf returns the reference to an object of one of the Kinds.
func RefOf(object client.Object) Ref {
	return Ref{KindOf(object), client.ObjectKeyFromObject(object)}
}

// ParseRef reads "Kind/name", or "Kind/namespace/name" for a namespaced kind.
func ParseRef(text string) (Ref, error) {
	kindName, _, _ := strings.Cut(text, "/")
	kind, err := KindNamed(kindName)
	if err != nil {
		return Ref{}, err
	}
	return kind.ParseRef(text)
}

// ParseRef reads a reference to an object of this kind.
func (k *Kind) ParseRef(text string) (Ref, error) {
	kindName, name, _ := strings.Cut(text, "/")
	ref, form := Ref{Kind: k}, "/NAME"
	if k.Namespaced {
		form = "/NAMESPACE/NAME"
		ref.Namespace, name, _ = strings.Cut(name, "/")
	}
	ref.Name = name
	if name == "" || strings.Contains(name, "/") || k.Namespaced && ref.Namespace == "" {
		return Ref{}, exit.BadInput.Errorf("%q does not name an object: write %s%s", text, kindName, form)
	}
	return ref, nil
}

// Selects reports whether other is of the same kind, and has a namespace and a name that r's match as shell patterns.
func (r Ref) Selects(other Ref) bool {
	inNamespace, _ := path.Match(r.Namespace, other.Namespace)
	named, _ := path.Match(r.Name, other.Name)
	return inNamespace && named && r.Kind.Name() == other.Kind.Name()
}

// String is the form that ParseRef reads.
func (r Ref) String() string {
	if r.Namespace == "" {
		return r.Kind.Name() + "/" + r.Name
	}
	return r.Kind.Name() + "/" + r.Namespace + "/" + r.Name
}

// New returns an empty object with the reference's kind and name.
func (r Ref) New() client.Object {
	object := r.Kind.New()
	object.SetNamespace(r.Namespace)
	object.SetName(r.Name)
	return object
}
