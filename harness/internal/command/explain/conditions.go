package explain

import (
	configv1 "github.com/openshift/api/config/v1"
	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/mcosim/mcosim/internal/mco"
)

// examineConditions keeps a cluster that is degraded, though no node says why, from passing as a match.
func (a *analysis) examineConditions() {
	for _, pool := range mco.All[*mcfgv1.MachineConfigPool](a.cluster) {
		for _, c := range pool.Status.Conditions {
			if c.Type == mcfgv1.MachineConfigPoolRenderDegraded && c.Status == corev1.ConditionTrue {
				a.lack("pool "+pool.Name+" has no up-to-date config to compare: "+c.Message+c.Reason, "")
			}
		}
	}
	operator := mco.Find[*configv1.ClusterOperator](a.cluster, mco.ClusterOperatorName)
	if operator == nil || len(a.NotModelled) > 0 {
		return
	}
	for _, c := range operator.Status.Conditions {
		if c.Type == configv1.OperatorDegraded && c.Status == configv1.ConditionTrue {
			a.lack("the operator is Degraded for a reason that is not in the nodes' configs: "+c.Message, "")
		}
	}
}
