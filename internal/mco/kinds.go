package mco

import (
	"reflect"
	"slices"
	"strings"
	"sync"

	configv1 "github.com/openshift/api/config/v1"
	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	operatorv1 "github.com/openshift/api/operator/v1"
	operatorv1alpha1 "github.com/openshift/api/operator/v1alpha1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/mcosim/mcosim/internal/prose"
)

// Kind describes one kind of API object that the model handles.
type Kind struct {
	GVK    schema.GroupVersionKind
	Plural string

	Namespaced bool
	// HasStatus says that status is a subresource.
	HasStatus bool
	// WasAlpha says that older releases have it under v1alpha1.
	WasAlpha bool

	goType reflect.Type
}

var kinds = []*Kind{
	newKind[mcfgv1.MachineConfig](mcfgv1.GroupVersion, "machineconfigs", 0),
	newKind[mcfgv1.MachineConfigPool](mcfgv1.GroupVersion, "machineconfigpools", status),
	newKind[mcfgv1.ControllerConfig](mcfgv1.GroupVersion, "controllerconfigs", status),
	newKind[mcfgv1.KubeletConfig](mcfgv1.GroupVersion, "kubeletconfigs", status),
	newKind[mcfgv1.ContainerRuntimeConfig](mcfgv1.GroupVersion, "containerruntimeconfigs", status),

	newKind[configv1.APIServer](configv1.GroupVersion, "apiservers", status),
	newKind[configv1.ClusterImagePolicy](configv1.GroupVersion, "clusterimagepolicies", status|wasAlpha),
	newKind[configv1.ClusterOperator](configv1.GroupVersion, "clusteroperators", status),
	newKind[configv1.ClusterVersion](configv1.GroupVersion, "clusterversions", status),
	newKind[configv1.DNS](configv1.GroupVersion, "dnses", status),
	newKind[configv1.FeatureGate](configv1.GroupVersion, "featuregates", status),
	newKind[configv1.Image](configv1.GroupVersion, "images", status),
	newKind[configv1.ImageDigestMirrorSet](configv1.GroupVersion, "imagedigestmirrorsets", status),
	newKind[configv1.ImagePolicy](configv1.GroupVersion, "imagepolicies", namespaced|status|wasAlpha),
	newKind[configv1.ImageTagMirrorSet](configv1.GroupVersion, "imagetagmirrorsets", status),
	newKind[configv1.Infrastructure](configv1.GroupVersion, "infrastructures", status),
	newKind[configv1.Network](configv1.GroupVersion, "networks", 0),
	newKind[configv1.Node](configv1.GroupVersion, "nodes", status),
	newKind[configv1.Proxy](configv1.GroupVersion, "proxies", status),
	newKind[configv1.Scheduler](configv1.GroupVersion, "schedulers", status),
	newKind[operatorv1alpha1.ImageContentSourcePolicy](operatorv1alpha1.GroupVersion, "imagecontentsourcepolicies", 0),
	newKind[operatorv1.MachineConfiguration](operatorv1.GroupVersion, "machineconfigurations", status),

	newKind[corev1.ConfigMap](corev1.SchemeGroupVersion, "configmaps", namespaced),
	newKind[corev1.Secret](corev1.SchemeGroupVersion, "secrets", namespaced),
	newKind[corev1.Node](corev1.SchemeGroupVersion, "nodes", status),
	newKind[corev1.Pod](corev1.SchemeGroupVersion, "pods", namespaced|status),
	newKind[appsv1.DaemonSet](appsv1.SchemeGroupVersion, "daemonsets", namespaced|status),
	newKind[policyv1.PodDisruptionBudget](policyv1.SchemeGroupVersion, "poddisruptionbudgets", namespaced|status),
}

const (
	namespaced = 1 << iota
	status
	wasAlpha
)

func newKind[T any](gv schema.GroupVersion, plural string, traits int) *Kind {
	goType := reflect.TypeFor[T]()
	return &Kind{
		GVK:        gv.WithKind(goType.Name()),
		Plural:     plural,
		Namespaced: traits&namespaced != 0,
		HasStatus:  traits&status != 0,
		WasAlpha:   traits&wasAlpha != 0,
		goType:     goType,
	}
}

// Kinds returns every kind that the model handles.
func Kinds() []*Kind { return slices.Clone(kinds) }

// Name is how references spell the kind. It is the bare kind, except where two groups
// have it: OpenShift's Node is "Node.config", and the operators' Network is "Network.operator".
func (k *Kind) Name() string {
	isNamesake := func(known *Kind) bool { return known.GVK.Kind == k.GVK.Kind }
	if k.goType == reflect.TypeFor[configv1.Node]() || k.Foreign() && slices.ContainsFunc(kinds, isNamesake) {
		group, _, _ := strings.Cut(k.GVK.Group, ".")
		return k.GVK.Kind + "." + group
	}
	return k.GVK.Kind
}

// OnlyName is the name of a singleton, the one object of its kind that is read. It is empty for other kinds.
func (k *Kind) OnlyName() string {
	switch k.New().(type) {
	case *mcfgv1.ControllerConfig:
		return ControllerConfigName
	case *configv1.ClusterVersion:
		return ClusterVersionName
	case *configv1.APIServer, *configv1.DNS, *configv1.FeatureGate, *configv1.Image, *configv1.Infrastructure,
		*configv1.Network, *configv1.Node, *configv1.Proxy, *configv1.Scheduler, *operatorv1.MachineConfiguration:
		return Singleton
	}
	return ""
}

// Custom reports whether the kind needs a CustomResourceDefinition.
func (k *Kind) Custom() bool { return strings.HasSuffix(k.GVK.Group, ".openshift.io") }

// Resource returns the kind's group and plural, as API errors name it.
func (k *Kind) Resource() schema.GroupResource {
	return schema.GroupResource{Group: k.GVK.Group, Resource: k.Plural}
}

// New returns an empty object of the kind, with apiVersion and kind set.
func (k *Kind) New() client.Object {
	object, _ := reflect.TypeAssert[client.Object](reflect.New(k.goType))
	object.GetObjectKind().SetGroupVersionKind(k.GVK)
	return object
}

// NewList returns an empty list of the kind.
func (k *Kind) NewList() client.ObjectList {
	object, err := Scheme().New(k.GVK.GroupVersion().WithKind(k.GVK.Kind + "List"))
	utilruntime.Must(err)
	list, _ := object.(client.ObjectList)
	return list
}

// KindOf returns the kind of a typed object or list, or nil if it has none here.
// That of an unstructured object is Foreign.
func KindOf(object runtime.Object) *Kind {
	if foreign, ok := object.(*unstructured.Unstructured); ok {
		return ForeignKind(foreign.GroupVersionKind(), foreign.GetNamespace() != "")
	}
	return kindsByType()[reflect.TypeOf(object)]
}

var kindsByType = sync.OnceValue(func() map[reflect.Type]*Kind {
	byType := map[reflect.Type]*Kind{}
	for _, kind := range kinds {
		byType[reflect.TypeOf(kind.New())] = kind
		byType[reflect.TypeOf(kind.NewList())] = kind
	}
	return byType
})

// KindFor returns the kind with this group and name, or nil.
func KindFor(gk schema.GroupKind) *Kind {
	for _, kind := range kinds {
		if kind.GVK.GroupKind() == gk {
			return kind
		}
	}
	return nil
}

// KindNamed returns the kind whose Name is name.
func KindNamed(name string) (*Kind, error) {
	if i := slices.IndexFunc(kinds, func(kind *Kind) bool { return kind.Name() == name }); i >= 0 {
		return kinds[i], nil
	}
	var names []string
	for _, kind := range kinds {
		names = append(names, kind.Name())
	}
	return nil, prose.Unknown("kind", name, names)
}

// Scheme knows the Go types of all Kinds.
func Scheme() *runtime.Scheme { return scheme() }

var scheme = sync.OnceValue(func() *runtime.Scheme {
	s := runtime.NewScheme()
	builder := runtime.NewSchemeBuilder(
		mcfgv1.Install, configv1.Install, operatorv1.Install, operatorv1alpha1.Install,
		corev1.AddToScheme, appsv1.AddToScheme, policyv1.AddToScheme)
	utilruntime.Must(builder.AddToScheme(s))
	return s
})

// RESTMapper maps all Kinds without asking a server, which spares a client the
// discovery round trips.
func RESTMapper() meta.RESTMapper {
	mapper := meta.NewDefaultRESTMapper(nil)
	for _, kind := range kinds {
		scope := meta.RESTScopeRoot
		if kind.Namespaced {
			scope = meta.RESTScopeNamespace
		}
		gv := kind.GVK.GroupVersion()
		mapper.AddSpecific(kind.GVK, gv.WithResource(kind.Plural), gv.WithResource(strings.ToLower(kind.GVK.Kind)), scope)
	}
	return mapper
}
