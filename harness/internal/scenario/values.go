package scenario

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"strings"

	"github.com/agnivade/levenshtein"
	jsonpatch "github.com/evanphx/json-patch/v5"
	operatorv1 "github.com/openshift/api/operator/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"
	sigsjson "sigs.k8s.io/json"

	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/internal/prose"
)

// Position is where something was written. The reader fills it in.
type Position struct {
	File string `json:"$file,omitempty" jsonschema:"-"`
	Line int    `json:"$line,omitempty" jsonschema:"-"`
}

// Where is "file:line".
func (p Position) Where() string { return fmt.Sprintf("%s:%d", p.File, p.Line) }

// Pattern is a regular expression in Go's syntax, found anywhere in a text.
type Pattern string

// Match reports whether the pattern is found in text. The empty pattern always is.
func (p Pattern) Match(text string) bool {
	matched, err := regexp.MatchString(string(p), text)
	return matched && err == nil
}

// Raw is any JSON value.
type Raw = json.RawMessage

// Overrides is a JSON merge patch on a T.
type Overrides[T any] []byte

// MarshalJSON implements json.Marshaler.
func (o Overrides[T]) MarshalJSON() ([]byte, error) { return Raw(o).MarshalJSON() }

// UnmarshalJSON implements json.Unmarshaler.
func (o *Overrides[T]) UnmarshalJSON(data []byte) error { return (*Raw)(o).UnmarshalJSON(data) }

// Target returns the type that is patched.
func (Overrides[T]) Target() reflect.Type { return reflect.TypeFor[T]() }

// Object is a Kubernetes object. One of a kind that the model lacks is passed on
// as it is, for a real build to read.
type Object struct{ client.Object }

// MarshalJSON leaves out the fields that Go's types write even if they are unset.
func (o Object) MarshalJSON() ([]byte, error) {
	kind := mco.KindOf(o.Object)
	if kind.Foreign() {
		return json.Marshal(o.Object)
	}
	object, empty := mco.Copy(o.Object), kind.New()
	object.GetObjectKind().SetGroupVersionKind(kind.GVK)
	empty.GetObjectKind().SetGroupVersionKind(schema.GroupVersionKind{})
	return client.MergeFrom(empty).Data(object)
}

// UnmarshalJSON implements json.Unmarshaler.
func (o *Object) UnmarshalJSON(data []byte) error {
	var header metav1.TypeMeta
	if err := json.Unmarshal(data, &header); err != nil {
		return err
	}
	kind, err := kindOf(header)
	if err == nil {
		o.Object, err = decodeObject(kind, data)
	}
	return err
}

// kindOf takes a kind that the model lacks for a foreign one, unless it looks like a slip of the pen.
func kindOf(header metav1.TypeMeta) (*mco.Kind, error) {
	gvk := header.GroupVersionKind()
	if kind := mco.KindFor(gvk.GroupKind()); kind != nil {
		return kind, nil
	}
	if gvk.Kind == "" || gvk.Version == "" {
		return nil, errors.New("an object needs an apiVersion and a kind")
	}
	for _, known := range mco.Kinds() {
		switch distance := levenshtein.ComputeDistance(strings.ToLower(gvk.Kind), strings.ToLower(known.GVK.Kind)); {
		case gvk.Group == operatorv1.GroupName && (gvk.Kind == "Network" || gvk.Kind == "DNS"):
		case gvk.Kind == known.GVK.Kind:
			return nil, fmt.Errorf("a %s has apiVersion %s, not %q", gvk.Kind, known.GVK.GroupVersion(), header.APIVersion)
		case distance <= 2 && gvk.Group == known.GVK.Group, gvk.Kind == "KubeletConfiguration" && known.GVK.Kind == "KubeletConfig":
			return nil, prose.Unknown("kind", gvk.Kind, []string{known.GVK.Kind})
		}
	}
	return &mco.Kind{GVK: gvk}, nil
}

func decodeObject(kind *mco.Kind, data []byte) (client.Object, error) {
	if kind.Foreign() {
		object := &unstructured.Unstructured{}
		return object, json.Unmarshal(data, object)
	}
	object := kind.New()
	unknown, err := sigsjson.UnmarshalStrict(data, object)
	if err != nil {
		return nil, err
	}
	if len(unknown) > 0 {
		return nil, unknown[0]
	}
	// An API server would do this; the bootstrap side and the memory backend have none.
	if secret, ok := object.(*corev1.Secret); ok {
		for key, value := range secret.StringData {
			if secret.Data == nil {
				secret.Data = map[string][]byte{}
			}
			secret.Data[key] = []byte(value)
		}
		secret.StringData = nil
	}
	return object, nil
}

// ApplyTo returns a patched copy of object.
func (p Patch) ApplyTo(object client.Object) (client.Object, error) {
	document, err := json.Marshal(object)
	if err != nil {
		return nil, err
	}
	if document, err = jsonpatch.MergePatch(document, p.Merge); err != nil {
		return nil, err
	}
	return decodeObject(mco.KindOf(object), document)
}
