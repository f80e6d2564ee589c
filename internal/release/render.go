package release

// Render is how templates, producers and the merge behave.
type Render struct {
	// Templates is what the base MachineConfigs hold.
	Templates Templates `json:"templates"`
	// Producers is what generates MachineConfigs, where and when.
	Producers Producers `json:"producers"`
	// Gates is the feature sets, and how they reach the kubelet.
	Gates Gates `json:"gates"`
	// NodeConfig is how the Node.config object is applied.
	NodeConfig NodeConfig `json:"nodeConfig"`
	// Pools is how the built-in pools are labelled.
	Pools PoolLabels `json:"pools"`
	// Merge is how MachineConfigs become one, and get its name.
	Merge Merge `json:"merge"`
	// Reconcilable is which changes a running node accepts.
	Reconcilable Reconcilable `json:"reconcilable"`
}

// Templates is what the base MachineConfigs hold.
type Templates struct {
	// Proxy is how proxy variables reach services: not at all (none), in files
	// under /etc/systemd/system (files), in units and their drop-ins (units), or
	// in /etc/mco/proxy.env, which units load (envFile).
	Proxy ProxyCarrier `json:"proxy" jsonschema:"enum=none,enum=files,enum=units,enum=envFile"`
	// ProxyDropins lists the services that get a drop-in for the proxy.
	ProxyDropins []string `json:"proxyDropins" jsonschema:"enum=crio,enum=kubelet,enum=pivot,enum=machine-config-daemon-host,enum=rpm-ostreed"`
	// CompactsPullSecret strips white space from the pull secret's JSON.
	CompactsPullSecret bool `json:"compactsPullSecret"`

	// RootCA writes /etc/kubernetes/ca.crt.
	RootCA bool `json:"rootCA"`
	// EtcdRootCA gives masters a second copy of the root CA, for etcd.
	EtcdRootCA bool `json:"etcdRootCA"`
	// KubeletCA writes /etc/kubernetes/kubelet-ca.crt.
	KubeletCA bool `json:"kubeletCA"`
	// CloudCA writes the cloud provider's CA bundle.
	CloudCA bool `json:"cloudCA"`
	// TrustBundle writes the user's additional trust bundle.
	TrustBundle bool `json:"trustBundle"`
	// RegistryCAFolder creates /etc/docker/certs.d, without which a real daemon delivers no registry's CA.
	RegistryCAFolder bool `json:"registryCAFolder"`

	// CrioDropins configures CRI-O in /etc/crio/crio.conf.d instead of /etc/crio/crio.conf.
	CrioDropins bool `json:"crioDropins"`
	// DaemonPull adds the unit that pulls the operator's image for first boot.
	DaemonPull bool `json:"daemonPull"`
	// NetworkUnits adds the units that choose the node's address and set up Open vSwitch.
	NetworkUnits bool `json:"networkUnits"`
	// ResolverScript moves the on-premise resolver set-up, which holds the proxy
	// variables too, from a NetworkManager hook to /usr/local/bin.
	ResolverScript bool `json:"resolverScript"`
	// Keepalived adds a static pod on on-premise platforms that have a virtual API address.
	Keepalived bool `json:"keepalived"`
	// APIServerWatcher adds a static pod to masters on azure and gcp.
	APIServerWatcher bool `json:"apiServerWatcher"`

	// DefaultGates lists the default feature gates in kubelet.conf.
	DefaultGates bool `json:"defaultGates"`
	// DualStackGate adds the IPv6DualStack gate to kubelet.conf in a dual-stack cluster.
	DualStackGate bool `json:"dualStackGate"`
	// StatusFrequency sets nodeStatusUpdateFrequency to 10s in kubelet.conf.
	StatusFrequency bool `json:"statusFrequency"`
	// TLS is where kubelet.conf gets its TLS settings: it has none (none), has the
	// Intermediate profile (fixed), or follows the APIServer object (apiServer).
	TLS TLSSource `json:"tls" jsonschema:"enum=none,enum=fixed,enum=apiServer"`

	// CloudConfigFlag lists the platforms whose in-tree cloud provider gets --cloud-config.
	CloudConfigFlag []string `json:"cloudConfigFlag"`
	// ExternalCloud lists the platforms where the kubelet always has --cloud-provider=external.
	ExternalCloud []string `json:"externalCloud"`
	// ExternalCloudByGate lets the ExternalCloudProvider gate do so on the other clouds.
	ExternalCloudByGate bool `json:"externalCloudByGate"`
}

// ProxyCarrier is a choice for Templates.Proxy.
type ProxyCarrier string

// The choices are described at the field.
const (
	ProxyNowhere   ProxyCarrier = "none"
	ProxyInFiles   ProxyCarrier = "files"
	ProxyInUnits   ProxyCarrier = "units"
	ProxyInEnvFile ProxyCarrier = "envFile"
)

// TLSSource is a choice for Templates.TLS.
type TLSSource string

// The choices are described at the field.
const (
	TLSUnset         TLSSource = "none"
	TLSFixed         TLSSource = "fixed"
	TLSFromAPIServer TLSSource = "apiServer"
)

// Producers is what generates MachineConfigs, where and when.
type Producers struct {
	// Template writes 00-ROLE and the 01-ROLE configs.
	Template Producer `json:"template"`
	// Registries writes the registries config from Image and the mirror rules.
	Registries Producer `json:"registries"`
	// ContainerRuntime writes a config for each ContainerRuntimeConfig.
	ContainerRuntime Producer `json:"containerRuntime"`
	// FeatureGate writes the 98 kubelet config.
	FeatureGate Producer `json:"featureGate"`
	// NodeConfig writes the 97 kubelet config.
	NodeConfig Producer `json:"nodeConfig"`
	// KubeletConfig writes a 99 kubelet config for each KubeletConfig.
	KubeletConfig Producer `json:"kubeletConfig"`

	// NamesHavePoolUID puts the pool's UID, which is empty at bootstrap, where
	// generated names otherwise say "generated".
	NamesHavePoolUID bool `json:"namesHavePoolUID"`
	// NamesHaveSuffix gives a pool's second KubeletConfig or ContainerRuntimeConfig
	// a config of its own, ending in -1. Otherwise it replaces the first one's.
	NamesHaveSuffix bool `json:"namesHaveSuffix"`
	// NodeSizing puts a KubeletConfig's reserved resources in /etc/node-sizing-enabled.env
	// instead of kubelet.conf.
	NodeSizing bool `json:"nodeSizing"`
	// SetsFileMode gives generated container runtime and registries files mode
	// 0644. Otherwise their mode is unset.
	SetsFileMode bool `json:"setsFileMode"`
}

// Producer is where one producer runs and what it reads.
type Producer struct {
	// Runs says where: the release lacks the producer (nowhere), has it in the
	// cluster alone (cluster), or at bootstrap too (both).
	Runs ProducerSides `json:"runs" jsonschema:"enum=nowhere,enum=cluster,enum=both"`
	// Reads lists the kinds that it reads besides the ControllerConfig and the pools.
	Reads []string `json:"reads"`
	// BootstrapIgnores lists those of them that it does not see at bootstrap.
	BootstrapIgnores []string `json:"bootstrapIgnores"`
	// DoesNotWatch lists those of them whose changes do not make it run again.
	DoesNotWatch []string `json:"doesNotWatch"`
}

// ProducerSides is a choice for Producer.Runs.
type ProducerSides string

// The choices are described at the field.
const (
	RunsNowhere   ProducerSides = "nowhere"
	RunsInCluster ProducerSides = "cluster"
	RunsOnBoth    ProducerSides = "both"
)

// NodeConfig is how the Node.config object is applied.
type NodeConfig struct {
	// WhenAbsent is the spec that the FeatureGate and KubeletConfig producers use
	// if there is no such object.
	WhenAbsent NodeConfigSpec `json:"whenAbsent"`
	// AssumedAtBootstrap makes bootstrap act on an empty object if there is none.
	AssumedAtBootstrap bool `json:"assumedAtBootstrap"`
	// GatesApplyItToAllPools makes the FeatureGate producer apply the latency
	// profile to every pool, not only to worker.
	GatesApplyItToAllPools bool `json:"gatesApplyItToAllPools"`
	// Cgroups says when the cgroup mode becomes kernel arguments: never; under
	// TechPreviewNoUpgrade, in the 97 and 98 configs (techPreview); or always, in the 97 config.
	Cgroups CgroupSupport `json:"cgroups" jsonschema:"enum=never,enum=techPreview,enum=always"`
	// CgroupsInBootstrapKubeletConfig makes bootstrap repeat those arguments in the 99 config.
	CgroupsInBootstrapKubeletConfig bool `json:"cgroupsInBootstrapKubeletConfig"`
	// DefaultCgroupMode stands in for an empty cgroup mode.
	DefaultCgroupMode string `json:"defaultCgroupMode"`
	// CgroupArguments gives the kernel arguments of each supported cgroup mode.
	CgroupArguments map[string][]string `json:"cgroupArguments"`
}

// NodeConfigSpec is the part of a Node.config's spec that reaches nodes.
type NodeConfigSpec struct {
	// CgroupMode is v1, v2 or empty.
	CgroupMode string `json:"cgroupMode"`
	// WorkerLatencyProfile is Default, MediumUpdateAverageReaction, LowUpdateSlowReaction or empty.
	WorkerLatencyProfile string `json:"workerLatencyProfile"`
}

// CgroupSupport is a choice for NodeConfig.Cgroups.
type CgroupSupport string

// The choices are described at the field.
const (
	CgroupsNever         CgroupSupport = "never"
	CgroupsInTechPreview CgroupSupport = "techPreview"
	CgroupsAlways        CgroupSupport = "always"
)

// PoolLabels is how the built-in pools are labelled.
type PoolLabels struct {
	// BuiltInLabel marks them as built in. Only pools so marked then get a registries config.
	BuiltInLabel bool `json:"builtInLabel"`
	// NameLabel adds pools.operator.machineconfiguration.openshift.io/NAME, which KubeletConfigs select.
	NameLabel bool `json:"nameLabel"`
}
