package expect

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	configv1 "github.com/openshift/api/config/v1"
	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	kubeletv1beta1 "k8s.io/kubelet/config/v1beta1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	sigsjson "sigs.k8s.io/json"

	"github.com/mcosim/mcosim/harness/internal/record"
	"github.com/mcosim/mcosim/harness/internal/scenario"
	"github.com/mcosim/mcosim/internal/ignition"
	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/sim/render"
)

// idleObjects looks at the objects that the scenario wrote or patched, and at what its producers made.
func (u usage) idleObjects() (idle []record.Idle) {
	wrote := map[mco.Ref]string{}
	note := func(at scenario.Position, objects []scenario.Object, patches ...scenario.Patch) {
		for _, object := range objects {
			wrote[mco.RefOf(object.Object)] = at.Where()
			if kind := mco.KindOf(object.Object); kind.Foreign() {
				u.objects = append(u.objects, object.Object)
			}
		}
		for _, patch := range patches {
			if ref, err := patch.Object.Parse(); err == nil {
				wrote[ref] = patch.Where()
			}
		}
	}
	for _, object := range u.produced() {
		wrote[mco.RefOf(object)], u.objects = u.Where(), append(u.objects, object)
	}
	note(u.Position, slices.Concat(append(slices.Collect(maps.Values(u.Install.Files)), u.Install.Manifests)...))
	for _, view := range []*scenario.View{u.Install.Bootstrap, u.Install.Cluster} {
		if view != nil {
			note(view.Position, view.Apply, view.Patch...)
		}
	}
	for _, step := range u.AllSteps() {
		if note(step.Position, step.Apply); step.Patch != nil {
			note(step.Position, nil, *step.Patch)
		}
	}
	pools := mco.All[*mcfgv1.MachineConfigPool](u.objects)
	for _, object := range u.objects {
		if ref := mco.RefOf(object); wrote[ref] != "" {
			if why := u.whyIdle(object, pools); why != "" {
				idle = append(idle, record.Idle{Where: wrote[ref], Name: ref.Name, What: ref.String(), Why: why})
			}
		}
	}
	return idle
}

// whyIdle says how one state of an object, or a part of it, came to nothing. It is empty if it had its effect.
func (u usage) whyIdle(object client.Object, pools []*mcfgv1.MachineConfigPool) string {
	selectsNoPool := func(selector *metav1.LabelSelector) string {
		return unless(slices.ContainsFunc(pools, func(pool *mcfgv1.MachineConfigPool) bool { return mco.Selects(selector, pool) }),
			"its selector %s selects no pool", metav1.FormatLabelSelector(selector))
	}
	switch object := object.(type) {
	case *mcfgv1.MachineConfig:
		key := ignition.UnusedKey(object.Spec.Config.Raw)
		selects := func(pool *mcfgv1.MachineConfigPool) bool { return mco.Selects(pool.Spec.MachineConfigSelector, object) }
		return cmp.Or(
			unless(key == "", "its Ignition version has no key %s", key),
			unless(strings.HasPrefix(object.Name, "rendered-") || slices.ContainsFunc(pools, selects), "no pool selects the labels %v", object.Labels))
	case *mcfgv1.KubeletConfig:
		unknown, _ := sigsjson.UnmarshalStrict(cmp.Or(object.Spec.KubeletConfig, &runtime.RawExtension{}).Raw, &kubeletv1beta1.KubeletConfiguration{})
		return cmp.Or(selectsNoPool(object.Spec.MachineConfigPoolSelector), unless(len(unknown) == 0, "the kubelet has an %v", errors.Join(unknown...)), u.refusal(object))
	case *mcfgv1.ContainerRuntimeConfig:
		return cmp.Or(selectsNoPool(object.Spec.MachineConfigPoolSelector), u.refusal(object))
	case *mcfgv1.MachineConfigPool:
		selected := func(node *corev1.Node) bool { return mco.Selects(object.Spec.NodeSelector, node) }
		isBuiltIn := object.Name == mco.Master || object.Name == mco.Worker
		isChecked := strings.Contains(checksOf(u.Case), object.Name) // itself, or a config that is named for it
		return unless(isBuiltIn || isChecked || slices.ContainsFunc(mco.All[*corev1.Node](u.objects), selected), "it selects no node")
	case *corev1.Node:
		return u.idleRole(object, pools)
	case *corev1.ConfigMap, *corev1.Secret:
		return unless(u.onBuild || u.isOpened(object) || carriesManifests(object), "nothing reads it, and nothing refers to it; if only a real build does, add requires: mco")
	case *configv1.FeatureGate:
		sets := slices.Concat([]configv1.FeatureSet{"LatencySensitive", "IPv6DualStackNoUpgrade"}, configv1.AllFixedFeatureSets, []configv1.FeatureSet{configv1.CustomNoUpgrade})
		if !slices.Contains(sets, object.Spec.FeatureSet) {
			return fmt.Sprintf("no release has the feature set %q", object.Spec.FeatureSet)
		}
	}
	kind := mco.KindOf(object)
	if kind.Foreign() {
		// A custom producer may stand in for the kind's reader.
		return unless(u.onBuild || len(u.Extras.Producers) > 0 || kind.GVK.Kind == "Namespace", "no part of the model reads this kind; add requires: mco")
	}
	return unless(kind.OnlyName() == "" || kind.OnlyName() == object.GetName(), "only the %s named %s is read", kind.Name(), kind.OnlyName())
}

func unless(holds bool, format string, args ...any) string {
	if holds {
		return ""
	}
	return fmt.Sprintf(format, args...)
}

// refusal returns the controller's last word on a KubeletConfig or a ContainerRuntimeConfig, if that is a refusal.
func (u usage) refusal(object client.Object) string {
	var last client.Object
	for _, state := range u.objects {
		if mco.RefOf(state) == mco.RefOf(object) {
			last = state
		}
	}
	switch last := last.(type) {
	case *mcfgv1.KubeletConfig:
		if n := len(last.Status.Conditions); n > 0 && last.Status.Conditions[n-1].Type == mcfgv1.KubeletConfigFailure {
			return "the controller refused it: " + last.Status.Conditions[n-1].Message
		}
	case *mcfgv1.ContainerRuntimeConfig:
		if n := len(last.Status.Conditions); n > 0 && last.Status.Conditions[n-1].Type == mcfgv1.ContainerRuntimeConfigFailure {
			return "the controller refused it: " + last.Status.Conditions[n-1].Message
		}
	}
	return ""
}

func (u usage) idleRole(node *corev1.Node, pools []*mcfgv1.MachineConfigPool) string {
	for _, label := range slices.Sorted(maps.Keys(node.Labels)) {
		uses := func(pool *mcfgv1.MachineConfigPool) bool {
			return strings.Contains(metav1.FormatLabelSelector(pool.Spec.NodeSelector), label)
		}
		if role, isRole := strings.CutPrefix(label, mco.NodeRolePrefix); isRole && role != "control-plane" && !slices.ContainsFunc(pools, uses) {
			return "no pool selects its role " + role
		}
	}
	return ""
}

// isOpened reports whether the operator or a custom producer opens a ConfigMap or a Secret.
func (u usage) isOpened(object client.Object) bool {
	ref := mco.RefOf(object)
	if slices.Contains(u.asked.Objects, ref.String()) || slices.Contains(u.asked.Kinds, ref.Kind.Name()) {
		return true
	}
	if _, isSecret := object.(*corev1.Secret); isSecret {
		// A real controller reads the Secrets of its own namespace for kinds that a producer stands in for.
		return ref.Namespace == mco.ConfigNamespace && ref.Name == mco.PullSecretName ||
			slices.ContainsFunc(u.Extras.Producers, func(p render.CustomProducer) bool { return p.InController })
	}
	return mco.ConfigMap(ref.ObjectKey.String()).WellKnown() || ref.Namespace == mco.ConfigNamespace && slices.ContainsFunc(u.objects, func(other client.Object) bool {
		switch other := other.(type) {
		case *configv1.Proxy:
			return other.Spec.TrustedCA.Name == ref.Name
		case *configv1.Image:
			return other.Spec.AdditionalTrustedCA.Name == ref.Name
		case *configv1.Infrastructure:
			return other.Spec.CloudConfig.Name == ref.Name
		}
		return false
	})
}

// carriesManifests reports whether an object wraps others, for a reader outside the cluster such as ZTP or Hive.
func carriesManifests(object client.Object) bool {
	var values []string
	switch object := object.(type) {
	case *corev1.ConfigMap:
		values = slices.Collect(maps.Values(object.Data))
	case *corev1.Secret:
		values = slices.Collect(maps.Values(object.StringData))
		for _, value := range object.Data {
			values = append(values, string(value))
		}
	}
	return slices.ContainsFunc(values, func(value string) bool { return strings.Contains(value, mcfgv1.GroupName+"/") })
}

// produced returns the objects that a custom producer may have written, on either side.
func (u usage) produced() (produced mco.Objects) {
	if len(u.Extras.Producers) == 0 {
		return nil
	}
	for _, config := range u.record.Bootstrap.Sources {
		if u.record.Bootstrap.Inputs.Get(mco.RefOf(config)) == nil {
			produced = append(produced, config)
		}
	}
	for _, entry := range u.record.Timeline {
		if entry.After != nil && slices.ContainsFunc(u.Extras.Producers, func(p render.CustomProducer) bool { return p.Name == entry.Actor }) {
			produced = append(produced, entry.After)
		}
	}
	return produced
}
