package api

import (
	"encoding/json"
	"reflect"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/mcosim/mcosim/internal/mco"
)

// sendWhole sends a whole object, and leaves the stored one in it.
func (r Remote) sendWhole(object client.Object, send func(client.Object) error) error {
	kind := mco.KindOf(object)
	if !r.Schemas || !kind.Custom() {
		return send(object)
	}
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(object)
	if err != nil {
		return err
	}
	for _, part := range []string{"Spec", "Status"} {
		dropUnsetStructs(reflect.ValueOf(object).Elem().FieldByName(part), fields[strings.ToLower(part)])
	}
	sparse := &unstructured.Unstructured{Object: fields}
	sparse.SetGroupVersionKind(kind.GVK)
	if err := send(sparse); err != nil {
		return err
	}
	stored, err := sparse.MarshalJSON()
	if err != nil {
		return err
	}
	assign(object, kind.New())
	return json.Unmarshal(stored, object)
}

// dropUnsetStructs removes from encoded each struct that value leaves at zero. Go writes those out, though
// the author of a manifest did not, and a schema would then ask for their required fields.
func dropUnsetStructs(value reflect.Value, encoded any) {
	switch value = reflect.Indirect(value); encoded := encoded.(type) {
	case []any:
		for i := 0; value.Kind() == reflect.Slice && i < value.Len(); i++ {
			dropUnsetStructs(value.Index(i), encoded[i])
		}
	case map[string]any:
		for i := 0; value.Kind() == reflect.Struct && i < value.NumField(); i++ {
			field, inner := value.Type().Field(i), value.Field(i)
			switch name, _, _ := strings.Cut(field.Tag.Get("json"), ","); {
			case name == "" && field.Anonymous:
				dropUnsetStructs(inner, encoded)
			case inner.Kind() == reflect.Struct && inner.IsZero():
				delete(encoded, name)
			default:
				dropUnsetStructs(inner, encoded[name])
			}
		}
	}
}
