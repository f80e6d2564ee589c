package render

import (
	"fmt"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/internal/release"
)

// Pools returns the built-in master and worker pools.
func Pools(p *release.Profile) []*mcfgv1.MachineConfigPool {
	master, worker := builtInPool(p.Render.Pools, mco.Master), builtInPool(p.Render.Pools, mco.Worker)
	master.Labels[mco.RequiredForUpgradeLabel] = ""
	return []*mcfgv1.MachineConfigPool{master, worker}
}

func builtInPool(rules release.PoolLabels, role string) *mcfgv1.MachineConfigPool {
	pool := &mcfgv1.MachineConfigPool{
		TypeMeta:   typeMeta("MachineConfigPool"),
		ObjectMeta: metav1.ObjectMeta{Name: role, Labels: map[string]string{}},
		Spec: mcfgv1.MachineConfigPoolSpec{
			MachineConfigSelector: &metav1.LabelSelector{MatchLabels: map[string]string{mco.RoleLabel: role}},
			NodeSelector:          &metav1.LabelSelector{MatchLabels: map[string]string{mco.NodeRolePrefix + role: ""}},
		},
	}
	if rules.BuiltInLabel {
		pool.Labels[mco.BuiltInLabel] = ""
	}
	if rules.NameLabel {
		pool.Labels[mco.PoolLabelPrefix+role] = ""
	}
	return pool
}

// Select returns the configs that the pool's selector matches. An empty selector matches none.
func Select(pool *mcfgv1.MachineConfigPool, configs []*mcfgv1.MachineConfig) ([]*mcfgv1.MachineConfig, error) {
	return matching(pool.Spec.MachineConfigSelector, configs)
}

// SourceReferences returns the sources from Merge as a pool lists them.
func SourceReferences(sources []string) []corev1.ObjectReference {
	references := make([]corev1.ObjectReference, len(sources))
	for i, name := range sources {
		references[i] = corev1.ObjectReference{APIVersion: mcfgv1.GroupVersion.String(), Kind: "MachineConfig", Name: name}
	}
	return references
}

func matching[T client.Object](by *metav1.LabelSelector, objects []T) ([]T, error) {
	selector, err := metav1.LabelSelectorAsSelector(by)
	if err != nil {
		return nil, fmt.Errorf("invalid label selector: %w", err)
	}
	var found []T
	for _, object := range objects {
		if !selector.Empty() && selector.Matches(labels.Set(object.GetLabels())) {
			found = append(found, object)
		}
	}
	return found, nil
}

func typeMeta(kind string) metav1.TypeMeta {
	return metav1.TypeMeta{APIVersion: mcfgv1.GroupVersion.String(), Kind: kind}
}
