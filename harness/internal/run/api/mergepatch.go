package api

import (
	"k8s.io/apimachinery/pkg/runtime"
	kubejson "k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/mcosim/mcosim/internal/mco"
)

// patched returns a copy of object with a JSON merge patch applied. It works on
// trees, since the usual library works on text and takes three times as long.
func patched(object client.Object, mergePatch []byte) (client.Object, error) {
	var patch map[string]any
	if err := kubejson.Unmarshal(mergePatch, &patch); err != nil {
		return nil, err
	}
	tree, err := runtime.DefaultUnstructuredConverter.ToUnstructured(object)
	if err != nil {
		return nil, err
	}
	result := mco.KindOf(object).New()
	return result, runtime.DefaultUnstructuredConverter.FromUnstructured(merge(tree, patch), result)
}

// merge follows RFC 7386.
func merge(target, patch map[string]any) map[string]any {
	if target == nil {
		target = map[string]any{}
	}
	for name, value := range patch {
		switch value := value.(type) {
		case nil:
			delete(target, name)
		case map[string]any:
			inner, _ := target[name].(map[string]any)
			target[name] = merge(inner, value)
		default:
			target[name] = value
		}
	}
	return target
}
