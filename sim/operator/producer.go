package operator

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/internal/release"
	"github.com/mcosim/mcosim/sim/render"
)

// producerAnnotation lets a producer find its MachineConfigs after a restart,
// where a real controller has finalizers and name patterns.
const producerAnnotation = "mcosim.dev/producer"

// producerRunner keeps the output of one producer in step with its inputs.
type producerRunner struct {
	mco.Env
	profile  *release.Profile
	producer render.Producer
	traits   producerTraits
	// products is what the last run stored.
	products map[mco.Ref]client.Object
}

type producerTraits struct {
	builtIn bool
	// reportsOn is the kind, if any, of which users write many and each gets its own verdict.
	reportsOn *mco.Kind
}

func traitsOf(producer string) producerTraits {
	traits := producerTraits{builtIn: slices.Contains(mco.Producers(), producer)}
	switch producer {
	case mco.KubeletConfigProducer:
		traits.reportsOn = mco.KindOf(&mcfgv1.KubeletConfig{})
	case mco.ContainerRuntimeProducer:
		traits.reportsOn = mco.KindOf(&mcfgv1.ContainerRuntimeConfig{})
	}
	return traits
}

func newProducerRunner(env mco.Env, p *release.Profile, producer render.Producer) mco.Controller {
	r := &producerRunner{Env: env, profile: p, producer: producer, traits: traitsOf(producer.Name)}
	return mco.Controller{Name: producer.Name, Reconciler: r, Watch: r.watch}
}

func (r *producerRunner) watch(_ context.Context, before, after client.Object) []reconcile.Request {
	if r.triggered(before, after) || r.unblocked(before, after) || r.tamperedWith(before, after) {
		return request(r.producer.Name)
	}
	return nil
}

func (r *producerRunner) triggered(before, after client.Object) bool {
	if !slices.Contains(r.producer.Triggers, mco.KindOf(cmp.Or(after, before))) {
		return false
	}
	if before == nil || after == nil || !r.traits.builtIn {
		return true
	}
	// Built-in producers read nothing that their fellow controllers write.
	switch after.(type) {
	case *mcfgv1.MachineConfigPool:
		return !maps.Equal(before.GetLabels(), after.GetLabels())
	case *mcfgv1.ControllerConfig, *mcfgv1.KubeletConfig, *mcfgv1.ContainerRuntimeConfig:
		return before.GetGeneration() != after.GetGeneration() || !maps.Equal(before.GetAnnotations(), after.GetAnnotations())
	}
	return true
}

// unblocked reports whether the operator has just supplied what no producer can
// start without, whatever its triggers: this release's ControllerConfig and pools.
func (r *producerRunner) unblocked(before, after client.Object) bool {
	switch object := after.(type) {
	case *mcfgv1.ControllerConfig:
		return before == nil || before.GetAnnotations()[mco.GeneratedByVersion] != object.Annotations[mco.GeneratedByVersion] ||
			r.producer.Name == mco.TemplateProducer && templatesCompleted(object) != nil
	case *mcfgv1.MachineConfigPool:
		return before == nil && (object.Name == mco.Master || object.Name == mco.Worker)
	}
	return false
}

func (r *producerRunner) tamperedWith(before, after client.Object) bool {
	product, ours := r.products[mco.RefOf(cmp.Or(after, before))]
	return ours && (after == nil || !satisfies(after, product))
}

func (r *producerRunner) Reconcile(ctx context.Context, _ reconcile.Request) (reconcile.Result, error) {
	inputs, err := r.inputs(ctx)
	cc := mco.Find[*mcfgv1.ControllerConfig](inputs, mco.ControllerConfigName)
	if err != nil || cc == nil {
		return reconcile.Result{}, err
	}
	products, refused, err := r.produce(inputs)
	if err == nil {
		err = r.store(ctx, products)
	}
	if err == nil {
		err = r.prune(ctx, inputs, refused)
	}
	switch {
	case lostRace(err):
	case r.producer.Name == mco.TemplateProducer:
		err = errors.Join(err, r.reportTemplates(ctx, cc, err))
	case r.traits.reportsOn != nil:
		err = errors.Join(err, r.reportVerdicts(ctx, inputs, refused, err))
	}
	return reconcile.Result{}, err
}

func (r *producerRunner) inputs(ctx context.Context) (mco.Objects, error) {
	var inputs mco.Objects
	for _, kind := range r.producer.Reads {
		list := kind.NewList()
		if err := r.Client.List(ctx, list, client.UnsafeDisableDeepCopy); err != nil {
			return nil, err
		}
		err := meta.EachListItem(list, func(item runtime.Object) error {
			if object, ok := item.(client.Object); ok {
				inputs = append(inputs, object)
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return inputs, nil
}

// produce runs the producer. One user's invalid object must not hold up the
// others, so errors that name such an object are returned apart, by that name.
func (r *producerRunner) produce(inputs mco.Objects) (products []render.Product, refused map[string]error, err error) {
	products, err = r.producer.Produce(inputs, r.Rand)
	refused = map[string]error{}
	var others []error
	for _, cause := range causes(err) {
		blamed := slices.IndexFunc(inputs, func(input client.Object) bool {
			return r.getsVerdict(input) && strings.HasPrefix(cause.Error(), mco.RefOf(input).String()+": ")
		})
		if blamed < 0 {
			others = append(others, cause)
		} else {
			refused[inputs[blamed].GetName()] = cmp.Or(errors.Unwrap(cause), cause)
		}
	}
	return products, refused, errors.Join(others...)
}

// causes undoes errors.Join.
func causes(err error) []error {
	if err == nil {
		return nil
	}
	joined, ok := err.(interface{ Unwrap() []error })
	if !ok {
		return []error{err}
	}
	var all []error
	for _, part := range joined.Unwrap() {
		all = append(all, causes(part)...)
	}
	return all
}

func (r *producerRunner) getsVerdict(input client.Object) bool {
	return mco.KindOf(input) == r.traits.reportsOn
}

func (r *producerRunner) store(ctx context.Context, products []render.Product) error {
	r.products = make(map[mco.Ref]client.Object, len(products))
	objects := make([]client.Object, len(products))
	for i, product := range products {
		objects[i] = mco.Copy(product.Object)
		if config, ok := objects[i].(*mcfgv1.MachineConfig); ok {
			metav1.SetMetaDataAnnotation(&config.ObjectMeta, producerAnnotation, r.producer.Name)
		}
		r.products[mco.RefOf(objects[i])] = objects[i]
	}
	for i, object := range objects {
		if r.products[mco.RefOf(object)] != object {
			continue // A later product has the same name, and wins.
		}
		changed, err := apply(ctx, r.Client, object)
		if err != nil {
			return err
		}
		if changed && products[i].Log != "" {
			r.Logf("%s", products[i].Log)
		}
		if err := tookEffect(ctx, r.Client, products[i]); err != nil {
			return err
		}
	}
	return nil
}

// prune deletes MachineConfigs that are no longer produced. A built-in producer
// leaves behind one that it merely skipped, or whose pool is gone.
func (r *producerRunner) prune(ctx context.Context, inputs mco.Objects, refused map[string]error) error {
	configs, err := listConfigs(ctx, r.Client)
	if err != nil {
		return err
	}
	producedRoles := map[string]bool{}
	for _, product := range r.products {
		producedRoles[product.GetLabels()[mco.RoleLabel]] = true
	}
	for _, config := range configs {
		if config.Annotations[producerAnnotation] != r.producer.Name || r.products[mco.RefOf(config)] != nil {
			continue
		}
		owner := r.ownerOf(config)
		if refused[owner] != nil {
			continue // Its last good version stays in force.
		}
		ownerGone := owner != "" && inputs.Get(mco.Ref{Kind: r.traits.reportsOn, ObjectKey: client.ObjectKey{Name: owner}}) == nil
		replaced := producedRoles[config.Labels[mco.RoleLabel]]
		outdated := config.Annotations[mco.GeneratedByControllerVersion] != r.profile.Payload.ControllerVersion
		if !r.traits.builtIn || ownerGone || replaced || outdated && r.profile.Operator.Producers.RemoveOutdated {
			if err := r.Client.Delete(ctx, config.DeepCopy()); client.IgnoreNotFound(err) != nil {
				return err
			}
		}
	}
	return nil
}

// ownerOf names the user's object behind a product, if there is one.
func (r *producerRunner) ownerOf(product client.Object) string {
	for _, owner := range product.GetOwnerReferences() {
		if r.traits.reportsOn != nil && owner.Kind == r.traits.reportsOn.GVK.Kind {
			return owner.Name
		}
	}
	return ""
}
