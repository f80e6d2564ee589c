// Package mco is the vocabulary that every part of mcosim shares with the
// Machine Config Operator: its kinds, keys, well-known objects and paths.
package mco

// Prefix starts the operator's label and annotation keys.
const Prefix = "machineconfiguration.openshift.io/"

// Annotations on a Node.
const (
	CurrentConfig    = Prefix + "currentConfig"
	DesiredConfig    = Prefix + "desiredConfig"
	State            = Prefix + "state"
	Reason           = Prefix + "reason"
	DesiredDrain     = Prefix + "desiredDrain"
	LastAppliedDrain = Prefix + "lastAppliedDrain"
)

// Values of the State annotation.
const (
	StateDone           = "Done"
	StateWorking        = "Working"
	StateDegraded       = "Degraded"
	StateUnreconcilable = "Unreconcilable"
)

// Labels and annotations on the operator's own objects.
const (
	RoleLabel               = Prefix + "role"
	BuiltInLabel            = Prefix + "mco-built-in"
	RequiredForUpgradeLabel = "operator." + Prefix + "required-for-upgrade"
	PoolLabelPrefix         = "pools.operator." + Prefix
	NodeRolePrefix          = "node-role.kubernetes.io/"

	GeneratedByVersion           = Prefix + "generated-by-version"
	GeneratedByControllerVersion = Prefix + "generated-by-controller-version"
	ReleaseImageVersion          = Prefix + "release-image-version"
	OSImageOverridden            = Prefix + "os-image-url-overridden"
)

// CaseLabel is "true" on the built-in objects that a case makes. On kind, it
// tells them from the cluster's own.
const CaseLabel = "mcosim.dev/case"

// Names of well-known objects.
const (
	Master = "master"
	Worker = "worker"

	// Singleton is the name of the one instance of a config.openshift.io kind.
	Singleton            = "cluster"
	ControllerConfigName = "machine-config-controller"
	ClusterOperatorName  = "machine-config"
	// DaemonName is the daemon's DaemonSet, in Namespace.
	DaemonName = "machine-config-daemon"

	Namespace              = "openshift-machine-config-operator"
	ConfigNamespace        = "openshift-config"
	ManagedConfigNamespace = "openshift-config-managed"
	SystemNamespace        = "kube-system"

	PullSecretName = "pull-secret"
)

// Files on a node.
const (
	KubeconfigPath      = "/etc/kubernetes/kubeconfig"
	KubeletConfigPath   = "/etc/kubernetes/kubelet.conf"
	KubeletCAPath       = "/etc/kubernetes/kubelet-ca.crt"
	CloudCAPath         = "/etc/kubernetes/static-pod-resources/configmaps/cloud-config/ca-bundle.pem"
	NodeAnnotationsPath = "/etc/machine-config-daemon/node-annotations.json"
	CurrentConfigPath   = "/etc/machine-config-daemon/currentconfig"
	EncapsulatedPath    = "/etc/ignition-machine-config-encapsulated.json"
	ServedConfigPath    = "/etc/mcs-machine-config-content.json"
	PivotImagePath      = "/etc/pivot/image-pullspec"
	ForceFilePath       = "/run/machine-config-daemon-force"
)

// Platforms returns the platforms that mcosim models.
func Platforms() []string {
	return []string{"aws", "azure", "gcp", "openstack", "vsphere", "baremetal", "none", "nutanix", "ibmcloud", "powervs", "external"}
}
