package check

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	configv1 "github.com/openshift/api/config/v1"
	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/mcosim/mcosim/internal/manifest"
	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/sim/installer"
)

const (
	noBearing  = "no bearing on MachineConfigs"
	notAnInput = "this comes from a running cluster, not an install; try mcosim explain"

	standsForConfig = "the assisted service makes an install-config of this, and mcosim does not; check that install-config"
	kustomizeGroup  = "kustomize.config.k8s.io"
)

// classify files a document under Manifests, NotModelled or Ignored.
// With later, it is not the first document of its file.
func (l *loader) classify(file string, d manifest.Document, later bool) error {
	what := describe(d.GVK.Kind, d.Name, file)
	object, err := d.Object()
	if (object == nil || !isInput(object)) && !later && isInInstallersFolder(file) {
		l.noteRefusal(file, d)
	}
	switch {
	case err != nil:
		return err
	case object == nil:
		if why := bearing(d); why != "" {
			l.notModelled(what, why)
		} else {
			l.ignore(what, noBearing)
		}
	case isEvidence(object):
		l.notModelled(what, notAnInput)
	case isManagedCloudConfig(object):
		l.notModelled(what, "the config operator writes this ConfigMap anew; make the change in manifests/cloud-provider-config.yaml")
	case !isInput(object):
		l.ignore(what, noBearing)
	case d.Name == "":
		return d.Errorf("metadata.name", "a %s needs a name", d.GVK.Kind)
	case isUnusablePullSecret(object):
		l.Assumed = append(l.Assumed, what+" is not JSON, so a sample pull secret stands in")
	default:
		l.Manifests = append(l.Manifests, installer.Manifest{File: file, Object: asManifest(object), Later: later})
		if d.GVK != mco.KindOf(object).GVK {
			l.notModelled(what, "its apiVersion needs a feature gate, which the model does not follow")
		}
	}
	return nil
}

func describe(kind, name, file string) string {
	return fmt.Sprintf("%s (%s)", strings.TrimSuffix(kind+"/"+name, "/"), file)
}

func describeManifest(m installer.Manifest) string {
	return describe(mco.KindOf(m.Object).GVK.Kind, m.Object.GetName(), m.File)
}

func isEvidence(object client.Object) bool {
	switch object.(type) {
	case *corev1.Node, *configv1.ClusterOperator, *mcfgv1.ControllerConfig:
		return true
	case *mcfgv1.MachineConfig:
		return strings.HasPrefix(object.GetName(), "rendered-") && len(object.GetLabels()) == 0
	}
	return false
}

func isManagedCloudConfig(object client.Object) bool {
	return mco.RefOf(object).String() == "ConfigMap/"+mco.ManagedConfigNamespace+"/kube-cloud-config"
}

func isInput(object client.Object) bool {
	switch object.(type) {
	case *corev1.Pod, *policyv1.PodDisruptionBudget, *appsv1.DaemonSet:
		return false
	case *corev1.Secret:
		return installer.FixedFile(object) != ""
	case *corev1.ConfigMap:
		// A Proxy or an Infrastructure can name any ConfigMap in openshift-config.
		_, stored := installer.StoredConfig(object)
		return stored || object.GetNamespace() == mco.ConfigNamespace || installer.FixedFile(object) != ""
	}
	return true
}

func isUnusablePullSecret(object client.Object) bool {
	secret, ok := object.(*corev1.Secret)
	return ok && !json.Valid(secret.Data[corev1.DockerConfigJsonKey]) && !json.Valid([]byte(secret.StringData[corev1.DockerConfigJsonKey]))
}

// asManifest drops what an object picks up by living in a cluster.
func asManifest(object client.Object) client.Object {
	mco.ClearServerFields(object)
	if pool, ok := object.(*mcfgv1.MachineConfigPool); ok {
		pool.Spec.Configuration, pool.Status = mcfgv1.MachineConfigPoolStatusConfiguration{}, mcfgv1.MachineConfigPoolStatus{}
	}
	return object
}

// bearing says how a kind outside the model may reach MachineConfigs, or is "" if it cannot.
func bearing(d manifest.Document) string {
	switch d.GVK.GroupKind().String() {
	case "PerformanceProfile.performance.openshift.io", "Tuned.tuned.openshift.io":
		return "the node tuning operator makes MachineConfigs from it, which has broken installs: " +
			"see perfprofile-cgroup-race and tuning-config-name-flaps in mcosim list"
	case "Kustomization." + kustomizeGroup, "Component." + kustomizeGroup:
		return "a kustomization is built only under its usual name, in a folder that the installer does not read"
	case "Template.template.openshift.io":
		return "a Template is not expanded; check the output of `oc process --local`"
	case "SealedSecret.bitnami.com":
		return encryptedAdvice
	case "MachineOSConfig.machineconfiguration.openshift.io":
		return "it changes the nodes' OS image"
	case "SiteConfig.ran.openshift.io", "ClusterInstance.siteconfig.open-cluster-management.io",
		"AgentClusterInstall.extensions.hive.openshift.io", "InfraEnv.agent-install.openshift.io":
		return standsForConfig
	case "Network.operator.openshift.io":
		if bytes.Contains(d.JSON, []byte(`"ipsecConfig"`)) {
			return "the network operator makes MachineConfigs for IPsec"
		}
		return ""
	}
	group, kind := d.GVK.Group, d.GVK.Kind
	harmless, isWatched := harmlessKinds[group]
	_, notOurs := mco.KindNamed(kind)
	switch {
	case slices.Contains(strings.Fields(harmless), kind), slices.Contains(hubGroups, group):
		return ""
	case isWatched || notOurs == nil && !strings.HasSuffix(group, "k8s.io"):
		return fmt.Sprintf("mcosim does not know this kind in %q, nor what reads it", d.GVK.GroupVersion())
	case bytes.Contains(bytes.ToLower(d.JSON), []byte("machineconfig")):
		// Another operator needs a role that names MachineConfigs before it can write one.
		return "it mentions MachineConfigs, and mcosim does not know what acts on it"
	}
	return ""
}

// harmlessKinds has the API groups from which the MCO takes its inputs, with the kinds in each that it does not read.
var harmlessKinds = map[string]string{
	"":                                  "AgentConfig Config Endpoints LimitRange Namespace PersistentVolume PersistentVolumeClaim ResourceQuota Service ServiceAccount",
	"config.openshift.io":               "Authentication Build Console Ingress InsightsDataGather OAuth OperatorHub Project",
	"operator.openshift.io":             "CloudCredential ClusterCSIDriver Console DNS Etcd IngressController KubeAPIServer Storage",
	"machineconfiguration.openshift.io": "",
	// A KubeletConfiguration is most likely a KubeletConfig gone wrong.
	"kubelet.config.k8s.io": "",
}

// hubGroups are of objects that stay on a hub cluster. What they carry reaches a cluster only after its install.
var hubGroups = []string{"hive.openshift.io", "ran.openshift.io", "policy.open-cluster-management.io"}
