package release

// Installer is what openshift-install writes.
type Installer struct {
	// Fields lists the optional install-config fields that the installer knows.
	// It ignores the others.
	Fields []InstallField `json:"fields" jsonschema:"enum=proxy,enum=additionalTrustBundle,enum=imageContentSources,enum=fips,enum=featureSet,enum=imageDigestSources,enum=additionalTrustBundlePolicy,enum=cpuPartitioningMode,enum=featureGates"`
	// IgnitionVersion is the spec of the MachineConfigs that the installer writes.
	IgnitionVersion string `json:"ignitionVersion"`
	// NetworkType is the network plugin when the install-config names none.
	NetworkType string `json:"networkType"`
	// NoProxy is how the installer computes the Proxy status that bootstrap reads.
	NoProxy NoProxy `json:"noProxy"`
	// AlwaysWritesFeatureGate writes openshift/99_feature-gate.yaml even for the default feature set.
	AlwaysWritesFeatureGate bool `json:"alwaysWritesFeatureGate"`
	// OneContentSourcePolicy puts all imageContentSources into one object, not each into its own.
	OneContentSourcePolicy bool `json:"oneContentSourcePolicy"`
	// NoHyperthreadingArguments are the kernel arguments of a pool whose hyperthreading is Disabled.
	NoHyperthreadingArguments []string `json:"noHyperthreadingArguments"`
	// DualStackArguments are the kernel arguments of a dual-stack cluster on openstack or vsphere.
	DualStackArguments []string `json:"dualStackArguments"`
	// BootkubeChecksManifests stops the install before anything is rendered if a manifest
	// cannot be decoded, or if two files give different objects of one kind and name.
	BootkubeChecksManifests bool `json:"bootkubeChecksManifests"`
	// EmptyObjects lists, as Kind/name or Kind/namespace/name, what the payload
	// creates in the cluster if no manifest has. Bootstrap never sees them.
	EmptyObjects []string `json:"emptyObjects"`
}

// InstallField is a field of the install-config that not every release has.
type InstallField string

// The optional fields.
const (
	InstallProxy          InstallField = "proxy"
	InstallTrustBundle    InstallField = "additionalTrustBundle"
	InstallContentSources InstallField = "imageContentSources"
	InstallFIPS           InstallField = "fips"
	InstallFeatureSet     InstallField = "featureSet"
	InstallDigestSources  InstallField = "imageDigestSources"

	InstallTrustBundlePolicy InstallField = "additionalTrustBundlePolicy"
	InstallCPUPartitioning   InstallField = "cpuPartitioningMode"
	InstallFeatureGates      InstallField = "featureGates"
)

// Network is what the network operator does.
type Network struct {
	// NoProxy is how it computes the Proxy status that replaces the installer's.
	NoProxy NoProxy `json:"noProxy"`
}

// NoProxy is what one program adds to the user's noProxy entries, besides
// localhost, 127.0.0.1, the internal API host, the cluster networks and the
// first service network.
type NoProxy struct {
	// ClusterSuffixes adds .svc and .cluster.local.
	ClusterSuffixes bool `json:"clusterSuffixes"`
	// MachineNetwork is where the machine networks are added: "nowhere", on the
	// "clouds" (aws, azure, gcp and openstack), on "cloudsAndBareMetal", or
	// "everywhere".
	MachineNetwork PlatformScope `json:"machineNetwork" jsonschema:"enum=nowhere,enum=clouds,enum=cloudsAndBareMetal,enum=everywhere"`
	// MetadataAddress is where the link-local address of the instance metadata
	// service is added, with the same choices as machineNetwork.
	MetadataAddress PlatformScope `json:"metadataAddress" jsonschema:"enum=nowhere,enum=clouds,enum=cloudsAndBareMetal,enum=everywhere"`
	// AWSNodeDomain adds .REGION.compute.internal on aws, or .ec2.internal in us-east-1.
	AWSNodeDomain bool `json:"awsNodeDomain"`
	// GCPMetadataNames adds the three names of the metadata service on gcp.
	GCPMetadataNames bool `json:"gcpMetadataNames"`
	// AzureEndpoints adds the wire server's address on every Azure cloud but the
	// public one, and on Azure Stack the resource manager's endpoint.
	AzureEndpoints bool `json:"azureEndpoints"`
	// MachineCIDR adds the deprecated networking.machineCIDR beside the machine networks.
	MachineCIDR bool `json:"machineCIDR"`
	// ExternalAPI adds the external API host.
	ExternalAPI bool `json:"externalAPI"`
	// EtcdHosts adds etcd-N.DOMAIN for each control-plane machine.
	EtcdHosts bool `json:"etcdHosts"`
	// AllServiceNetworks adds the service networks after the first.
	AllServiceNetworks bool `json:"allServiceNetworks"`
	// KeepWildcard leaves a user's value of "*" as it is, with nothing added.
	KeepWildcard bool `json:"keepWildcard"`
}

// PlatformScope is the platforms on which a rule applies.
type PlatformScope string

// The scopes.
const (
	Nowhere            PlatformScope = "nowhere"
	Clouds             PlatformScope = "clouds"
	CloudsAndBareMetal PlatformScope = "cloudsAndBareMetal"
	Everywhere         PlatformScope = "everywhere"
)

// Inputs is how each side arrives at its ControllerConfig.
type Inputs struct {
	// FirstDocumentOnly makes bootstrap read one object from each file, as
	// cluster-bootstrap does in every release.
	FirstDocumentOnly bool `json:"firstDocumentOnly"`
	// UserPoolReplacesBuiltIn makes bootstrap drop a built-in pool that a manifest also
	// gives. Otherwise it has both, and each producer runs for both.
	UserPoolReplacesBuiltIn bool `json:"userPoolReplacesBuiltIn"`
	// KubeCA is where the kube CA bundle comes from and where it goes.
	KubeCA KubeCA `json:"kubeCA"`
	// IPv6Primary gives a dual-stack cluster whose first service network is IPv6
	// the ipFamilies DualStackIPv6Primary instead of DualStack.
	IPv6Primary bool `json:"ipv6Primary"`
	// GeneratedCloudConfig is where ConfigMap/openshift-config-managed/kube-cloud-config,
	// if there is one, replaces the user's cloud config: "nowhere", in the "cluster", or on "both" sides.
	GeneratedCloudConfig ProducerSides `json:"generatedCloudConfig" jsonschema:"enum=nowhere,enum=cluster,enum=both"`
	// RegistryCAs makes the cluster copy the CAs of image registries into the ControllerConfig, from the
	// Image's additionalTrustedCA and ConfigMap/openshift-config-managed/image-registry-ca. The daemon delivers them.
	RegistryCAs bool `json:"registryCAs"`
}

// KubeCA describes the bundle with which kubelets verify the API server.
// Bootstrap always has it from the installer, as ConfigMap/openshift-config/kube-ca.
type KubeCA struct {
	// Writer is who gives the cluster its first bundle. With "bootstrap" it is
	// bootstrap's own, in ConfigMap/openshift-config/initial-kube-apiserver-server-ca.
	// The "apiServerOperator" assembles one by itself, in
	// ConfigMap/openshift-config/initial-client-ca.
	Writer KubeCAWriter `json:"writer" jsonschema:"enum=bootstrap,enum=apiServerOperator"`
	// Switch is when the operator turns to the live bundle in
	// ConfigMap/openshift-config-managed/kube-apiserver-client-ca, given that
	// ConfigMap/kube-system/bootstrap exists: "never", "atOnce", or only
	// "afterBringUp".
	Switch KubeCASwitch `json:"switch" jsonschema:"enum=never,enum=atOnce,enum=afterBringUp"`
	// InRootCA appends the bundle to rootCAData, and so to /etc/kubernetes/ca.crt.
	InRootCA bool `json:"inRootCA"`
}

// KubeCAWriter is who gives the cluster its first kube CA bundle.
type KubeCAWriter string

// The writers.
const (
	KubeCAFromBootstrap         KubeCAWriter = "bootstrap"
	KubeCAFromAPIServerOperator KubeCAWriter = "apiServerOperator"
)

// KubeCASwitch is when the operator turns to the live kube CA bundle.
type KubeCASwitch string

// The moments.
const (
	SwitchNever        KubeCASwitch = "never"
	SwitchAtOnce       KubeCASwitch = "atOnce"
	SwitchAfterBringUp KubeCASwitch = "afterBringUp"
)

// Server is what the config servers hand out.
type Server struct {
	// BootstrapMastersOnly makes the bootstrap server refuse every other pool.
	BootstrapMastersOnly bool `json:"bootstrapMastersOnly"`
	// PreferSpec serves a pool's new config as soon as one node has reached it.
	// Otherwise the old one is served until all have.
	PreferSpec bool `json:"preferSpec"`
	// IgnitionVersions lists, oldest first, the specs that the Accept header can
	// choose from. With none, a config is served in the spec that it has.
	IgnitionVersions []string `json:"ignitionVersions"`
	// RefusesNewerSpec answers 400 to a machine that asks for a newer spec 3 than these. Otherwise it gets the newest.
	RefusesNewerSpec bool `json:"refusesNewerSpec"`
	// Encapsulated is the Ignition spec stated in
	// /etc/ignition-machine-config-encapsulated.json: "rendered" is the spec
	// that the release renders, even around an older config, and "requested" the
	// one that the machine asked for, which the bootstrap server never goes by.
	// With "omitted" there is no such file.
	Encapsulated EncapsulatedSpec `json:"encapsulated" jsonschema:"enum=omitted,enum=rendered,enum=requested"`
	// PivotFile adds /etc/pivot/image-pullspec and the unit that asks for a reboot after it.
	PivotFile bool `json:"pivotFile"`
	// ContentFile adds /etc/mcs-machine-config-content.json.
	ContentFile bool `json:"contentFile"`
	// Certificates adds the kubelet's and the cloud provider's CA bundles,
	// straight from the ControllerConfig.
	Certificates bool `json:"certificates"`
}

// EncapsulatedSpec is which Ignition spec the encapsulated config states.
type EncapsulatedSpec string

// The choices.
const (
	EncapsulatedOmitted   EncapsulatedSpec = "omitted"
	EncapsulatedRendered  EncapsulatedSpec = "rendered"
	EncapsulatedRequested EncapsulatedSpec = "requested"
)
