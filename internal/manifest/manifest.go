// Package manifest reads Kubernetes objects from files as people really have
// them: YAML or JSON, several documents, Lists, anchors, and whatever an editor
// or a shell did to the encoding.
//
// Files hold secrets, so an error names a file, a line and a field, and never
// quotes a value.
package manifest

import (
	"encoding/json"
	"fmt"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/mcosim/mcosim/internal/exit"
	"github.com/mcosim/mcosim/internal/mco"
)

// Limits on one file, all far above real use.
const (
	// MaxSize is the most bytes in a file.
	MaxSize = 128 << 20
	// MaxDepth is the deepest nesting of maps and lists.
	MaxDepth = 200
	// MaxExpansion is the most bytes that YAML aliases may add.
	MaxExpansion = 16 << 20
)

// File is a named piece of text.
type File struct {
	Name string
	Data []byte
}

// Document is one object of a file. GVK and Name are empty where it does not
// state them, as in an install-config.
type Document struct {
	File string
	// Index counts the file's objects from 0, and Line its lines from 1.
	Index, Line     int
	GVK             schema.GroupVersionKind
	Namespace, Name string
	JSON            []byte
	// Listed says that it is an item of a List.
	Listed bool

	// node is the YAML behind JSON, or nil if the file was JSON.
	node *yaml.Node
}

// Where returns "file:line".
func (d Document) Where() string { return fmt.Sprintf("%s:%d", d.File, d.Line) }

// Object returns the typed object, or nil if it is not one of mco.Kinds.
func (d Document) Object() (client.Object, error) {
	kind := mco.KindFor(d.GVK.GroupKind())
	switch {
	case kind == nil || kind.GVK != d.GVK && !kind.Custom():
		return nil, nil //nolint:nilnil // another kind is no error
	case kind.GVK != d.GVK && (!kind.WasAlpha || d.GVK.Version != "v1alpha1"):
		return nil, errorAt(d.File, d.Line, "the apiVersion of a %s must be %s", d.GVK.Kind, kind.GVK.GroupVersion())
	}
	object := kind.New()
	if err := d.Decode(object); err != nil {
		return nil, err
	}
	object.GetObjectKind().SetGroupVersionKind(kind.GVK)
	object.SetManagedFields(nil)
	if !kind.Namespaced {
		object.SetNamespace("")
	}
	return object, nil
}

// Encode returns the objects as a stream of JSON documents, one to a line.
func Encode(objects ...client.Object) ([]byte, error) {
	var stream []byte
	for _, object := range objects {
		if kind := mco.KindOf(object); kind != nil && object.GetObjectKind().GroupVersionKind() != kind.GVK {
			object = mco.Copy(object)
			object.GetObjectKind().SetGroupVersionKind(kind.GVK)
		}
		data, err := json.Marshal(object)
		if err != nil {
			return nil, fmt.Errorf("encoding %s: %w", object.GetName(), err)
		}
		stream = append(append(stream, data...), '\n')
	}
	return stream, nil
}

func errorAt(file string, line int, format string, args ...any) error {
	return exit.BadInput.Errorf("%s:%d: %w", file, line, fmt.Errorf(format, args...))
}
