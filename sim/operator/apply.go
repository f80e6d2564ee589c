package operator

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"

	jsonpatch "github.com/evanphx/json-patch/v5"
	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/sim/render"
)

// apply creates wanted, or updates the stored object if that falls short of it.
// It reports whether it wrote, and leaves wanted as it was.
func apply(ctx context.Context, c client.Client, wanted client.Object) (bool, error) {
	ref := mco.RefOf(wanted)
	stored := ref.New()
	err := c.Get(ctx, ref.ObjectKey, stored)
	if apierrors.IsNotFound(err) {
		created := mco.Copy(wanted)
		created.SetOwnerReferences(storedOwners(wanted))
		return true, c.Create(ctx, created)
	}
	if err != nil || satisfies(stored, wanted) {
		return false, err
	}
	updated, err := overlay(stored, wanted)
	if err != nil {
		return false, err
	}
	return true, c.Update(ctx, updated)
}

// tookEffect returns an error if a custom producer has set what apply does not write.
func tookEffect(ctx context.Context, c client.Client, product render.Product) error {
	if _, replaced := product.Object.(*mcfgv1.MachineConfig); replaced || product.Document == "" {
		return nil
	}
	ref := mco.RefOf(product.Object)
	stored := ref.New()
	if err := c.Get(ctx, ref.ObjectKey, stored); err != nil {
		return err
	}
	wanted := mco.Copy(stored)
	if err := json.Unmarshal([]byte(product.Document), wanted); err != nil {
		return err
	}
	wanted.GetObjectKind().SetGroupVersionKind(stored.GetObjectKind().GroupVersionKind())
	wanted.SetOwnerReferences(stored.GetOwnerReferences())
	if lost, err := client.MergeFrom(stored).Data(wanted); err != nil || string(lost) != "{}" {
		return cmp.Or(err, fmt.Errorf("writing %s to %s has no effect: a producer cannot set a status or clear a field", lost, ref))
	}
	return nil
}

// satisfies reports whether applying wanted would leave stored as it is.
func satisfies(stored, wanted client.Object) bool {
	have, _ := stored.(*mcfgv1.MachineConfig)
	want, _ := wanted.(*mcfgv1.MachineConfig)
	if have == nil || want == nil {
		updated, err := overlay(stored, wanted)
		return err == nil && mco.Equal(updated, stored)
	}
	haveSpec, wantSpec := have.Spec, want.Spec
	haveSpec.Config, wantSpec.Config = runtime.RawExtension{}, runtime.RawExtension{}
	return includes(have.Labels, want.Labels) && includes(have.Annotations, want.Annotations) &&
		mco.Equal(have.OwnerReferences, storedOwners(want)) &&
		mco.Equal(&haveSpec, &wantSpec) && sameJSON(have.Spec.Config.Raw, want.Spec.Config.Raw)
}

// overlay returns stored with wanted laid over it. A MachineConfig's spec is
// replaced. Any other object may have other writers, and keeps what wanted leaves unset.
func overlay(stored, wanted client.Object) (client.Object, error) {
	updated := mco.Copy(stored)
	if config, ok := updated.(*mcfgv1.MachineConfig); ok {
		if want, ok := wanted.(*mcfgv1.MachineConfig); ok {
			want.Spec.DeepCopyInto(&config.Spec)
		}
		config.OwnerReferences = storedOwners(wanted)
	} else if err := overlayFields(updated, wanted); err != nil {
		return nil, err
	}
	updated.SetLabels(labels.Merge(stored.GetLabels(), wanted.GetLabels()))
	updated.SetAnnotations(labels.Merge(stored.GetAnnotations(), wanted.GetAnnotations()))
	return updated, nil
}

func overlayFields(onto, wanted client.Object) error {
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(wanted)
	if err != nil {
		return err
	}
	for _, key := range []string{"apiVersion", "kind", "metadata", "status"} {
		delete(fields, key)
	}
	dropZeroes(fields)
	data, err := json.Marshal(fields)
	if err != nil {
		return err
	}
	return json.Unmarshal(data, onto)
}

// dropZeroes removes what a typed object spells out although nobody set it.
func dropZeroes(fields map[string]any) {
	for key, value := range fields {
		if nested, ok := value.(map[string]any); ok {
			dropZeroes(nested)
		} else if value == nil || value == "" {
			delete(fields, key)
		}
	}
}

// storedOwners leaves out owners without a UID, which an API server refuses.
func storedOwners(object client.Object) []metav1.OwnerReference {
	return slices.DeleteFunc(slices.Clone(object.GetOwnerReferences()), func(owner metav1.OwnerReference) bool { return owner.UID == "" })
}

// sameJSON allows for an API server, which stores raw JSON with its keys sorted.
func sameJSON(a, b []byte) bool {
	return bytes.Equal(a, b) || len(a) > 0 && len(b) > 0 && jsonpatch.Equal(a, b)
}
