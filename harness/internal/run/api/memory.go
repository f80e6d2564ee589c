package api

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"reflect"
	"strconv"

	jsonpatch "github.com/evanphx/json-patch/v5"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/mcosim/mcosim/internal/mco"
)

// Memory is a Server with no process behind it. Unlike controller-runtime's
// fake client it keeps generations, gives out repeatable UIDs and ignores a
// write that changes nothing; BenchmarkServers shows the difference in speed.
// It is for one goroutine.
type Memory struct {
	rand    *rand.Rand
	objects map[mco.Ref]client.Object
	version uint64
}

// NewMemory returns an empty server.
func NewMemory(rand *rand.Rand) *Memory {
	return &Memory{rand: rand, objects: map[mco.Ref]client.Object{}}
}

// Create implements Server.
func (m *Memory) Create(_ context.Context, object client.Object) error {
	ref := mco.RefOf(object)
	if m.objects[ref] != nil {
		return apierrors.NewAlreadyExists(ref.Kind.Resource(), ref.Name)
	}
	invalid := validation.ValidateObjectMetaAccessor(object, ref.Kind.Namespaced, validation.NameIsDNSSubdomain, field.NewPath("metadata"))
	if len(invalid) > 0 {
		return apierrors.NewInvalid(ref.Kind.GVK.GroupKind(), ref.Name, invalid)
	}
	if err := checkSize(object); err != nil {
		return err
	}
	// A Node alone may be created with its status.
	if ref.Kind.HasStatus && ref.Kind.Name() != "Node" {
		statusOf(object).SetZero()
	}
	object.SetUID(m.newUID())
	object.SetGeneration(1)
	m.store(object)
	return nil
}

// MaxObjectSize is the most bytes that etcd takes in one request.
const MaxObjectSize = 1536 << 10

// checkSize refuses what etcd would, with the status that an API server then gives.
func checkSize(object client.Object) error {
	var size int
	if builtIn, ok := object.(interface{ Size() int }); ok {
		size = builtIn.Size() // Kubernetes stores its own kinds as protobuf
	} else {
		data, _ := json.Marshal(object) // what cannot be encoded has no size to exceed
		size = len(data)
	}
	if size <= MaxObjectSize {
		return nil
	}
	return &apierrors.StatusError{ErrStatus: metav1.Status{
		Status: metav1.StatusFailure, Code: http.StatusInternalServerError, Message: "etcdserver: request is too large",
	}}
}

func (m *Memory) newUID() types.UID {
	r := m.rand
	return types.UID(fmt.Sprintf("%08x-%04x-4%03x-8%03x-%012x", r.Uint32(), r.IntN(1<<16), r.IntN(1<<12), r.IntN(1<<12), r.Int64N(1<<48)))
}

func (m *Memory) store(object client.Object) {
	m.version++
	object.SetResourceVersion(strconv.FormatUint(m.version, 10))
	m.objects[mco.RefOf(object)] = mco.Copy(object)
}

func (m *Memory) stored(object client.Object) (client.Object, error) {
	ref := mco.RefOf(object)
	if stored := m.objects[ref]; stored != nil {
		return stored, nil
	}
	return nil, apierrors.NewNotFound(ref.Kind.Resource(), ref.Name)
}

// Update implements Server.
func (m *Memory) Update(_ context.Context, object client.Object, part Part) error {
	stored, err := m.stored(object)
	if err != nil {
		return err
	}
	kind := mco.KindOf(object)
	if sent := object.GetResourceVersion(); sent != "" && sent != stored.GetResourceVersion() {
		return apierrors.NewConflict(kind.Resource(), object.GetName(), errors.New("the object has been modified"))
	}

	next := mco.Copy(stored)
	changed := false
	for fieldType, value := range reflect.ValueOf(next).Elem().Fields() {
		isStatus := kind.HasStatus && fieldType.Name == "Status"
		if fieldType.Anonymous || isStatus != (part == Status) {
			continue
		}
		sent := reflect.ValueOf(object).Elem().FieldByIndex(fieldType.Index)
		if !mco.Equal(value.Interface(), sent.Interface()) {
			value.Set(sent)
			changed = true
		}
	}
	if part == Main {
		if changed {
			if err := checkSize(next); err != nil {
				return err
			}
			next.SetGeneration(stored.GetGeneration() + 1)
		}
		changed = copyMetadata(next, object) || changed
	}
	if changed {
		m.store(next)
	}
	assign(object, next)
	return nil
}

// copyMetadata copies the metadata that a client may set, and reports whether it differed.
func copyMetadata(dst, src client.Object) bool {
	same := mco.Equal(dst.GetLabels(), src.GetLabels()) &&
		mco.Equal(dst.GetAnnotations(), src.GetAnnotations()) &&
		mco.Equal(dst.GetOwnerReferences(), src.GetOwnerReferences())
	dst.SetLabels(src.GetLabels())
	dst.SetAnnotations(src.GetAnnotations())
	dst.SetOwnerReferences(src.GetOwnerReferences())
	return !same
}

// Patch implements Server.
func (m *Memory) Patch(ctx context.Context, object client.Object, mergePatch []byte, part Part) error {
	stored, err := m.stored(object)
	if err != nil {
		return err
	}
	next := mco.KindOf(stored).New()
	document, err := json.Marshal(stored)
	if err == nil {
		document, err = jsonpatch.MergePatch(document, mergePatch)
	}
	if err := cmp.Or(err, json.Unmarshal(document, next)); err != nil {
		return apierrors.NewBadRequest(err.Error())
	}
	if err := m.Update(ctx, next, part); err != nil {
		return err
	}
	assign(object, next)
	return nil
}

// Delete implements Server.
func (m *Memory) Delete(_ context.Context, object client.Object) error {
	_, err := m.stored(object)
	delete(m.objects, mco.RefOf(object))
	return err
}

// Evict implements Server. Disruption budgets need kind, so nothing refuses it.
func (m *Memory) Evict(ctx context.Context, pod, _ client.Object) error {
	return m.Delete(ctx, pod)
}
