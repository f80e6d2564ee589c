package machine

import (
	"bytes"
	"maps"
	"slices"
	"strings"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	operatorv1 "github.com/openshift/api/operator/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/mcosim/mcosim/internal/mco"
)

// RegistryCAFolder has a folder for each registry that has a CA bundle.
const RegistryCAFolder = "/etc/docker/certs.d/"

// lastSynced is where a real daemon names the version of the ControllerConfig whose bundles it has written.
const lastSynced = "machineconfiguration.openshift.io/lastSyncedControllerConfigResourceVersion"

// RegistryCAs returns each registry's last bundle, by its path on a machine.
func RegistryCAs(spec *mcfgv1.ControllerConfigSpec) map[string][]byte {
	bundles := map[string][]byte{}
	for _, bundle := range slices.Concat(spec.ImageRegistryBundleData, spec.ImageRegistryBundleUserData) {
		// A ConfigMap's key cannot hold a colon, so two dots stand before a port.
		bundles[RegistryCAFolder+strings.ReplaceAll(bundle.File, "..", ":")+"/ca.crt"] = bundle.Data
	}
	return bundles
}

// AuditInCluster is Audit with what the cluster says beside the config: the CA bundles
// of the ControllerConfig, and the administrator's node disruption policies.
func AuditInCluster(s Snapshot, config *mcfgv1.MachineConfig, node *corev1.Node, objects mco.Objects) []Disagreement {
	found := Audit(s, config)
	if settings := mco.Find[*operatorv1.MachineConfiguration](objects, mco.Singleton); settings != nil {
		// For these files the administrator decides which service is told of a change.
		for _, policy := range settings.Spec.NodeDisruptionPolicy.Files {
			found = slices.DeleteFunc(found, func(d Disagreement) bool {
				return d.Fault == Unread && strings.HasPrefix(d.Name+"/", strings.TrimSuffix(policy.Path, "/")+"/")
			})
		}
	}
	// A daemon may deliver late, so its bundles count only once it claims to have written this version.
	source := mco.Find[*mcfgv1.ControllerConfig](objects, mco.ControllerConfigName)
	if source != nil && source.ResourceVersion != "" && slices.Contains([]string{s.Synced, node.Annotations[lastSynced]}, source.ResourceVersion) {
		found = append(found, AuditBundles(&source.Spec, s.Delivered, s.File)...)
	}
	return found
}

// AuditBundles compares a disk with the registries' CA bundles, and with the others that its daemon delivers.
func AuditBundles(spec *mcfgv1.ControllerConfigSpec, delivered []string, read func(path string) (File, bool)) (found []Disagreement) {
	wanted := map[string][]byte{mco.KubeletCAPath: spec.KubeAPIServerServingCAData, mco.CloudCAPath: spec.CloudProviderCAData}
	maps.DeleteFunc(wanted, func(path string, _ []byte) bool { return !slices.Contains(delivered, path) })
	maps.Copy(wanted, RegistryCAs(spec))
	for _, path := range slices.Sorted(maps.Keys(wanted)) {
		switch file, exists := read(path); {
		case len(wanted[path]) == 0:
		case !exists:
			found = append(found, disagreement(PartBundle, path, Missing))
		case !bytes.Equal(bytes.TrimSpace(file.Contents), bytes.TrimSpace(wanted[path])):
			found = append(found, disagreement(PartBundle, path, OtherContents))
		}
	}
	return found
}
