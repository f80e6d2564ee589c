package mco

// The producers that some release has. Each is also the name of its controller.
const (
	TemplateProducer         = "template"
	RegistriesProducer       = "registries"
	ContainerRuntimeProducer = "container-runtime"
	FeatureGateProducer      = "feature-gate"
	NodeConfigProducer       = "node-config"
	KubeletConfigProducer    = "kubelet-config"
)

// Producers returns them all.
func Producers() []string {
	return []string{
		TemplateProducer, RegistriesProducer, ContainerRuntimeProducer, FeatureGateProducer, NodeConfigProducer, KubeletConfigProducer,
	}
}

// The other controllers of a cluster.
const (
	NetworkOperator   = "network"
	Operator          = "operator"
	ConfigOperator    = "config"
	RenderController  = "render"
	RolloutController = "rollout"
	DrainController   = "drain-controller"
)

// SubControllers returns what the machine-config-controller runs in some release.
func SubControllers() []string {
	return append(Producers(), RenderController, RolloutController, DrainController)
}

// Controllers returns every controller that some release has.
func Controllers() []string {
	return append([]string{NetworkOperator, Operator, ConfigOperator}, SubControllers()...)
}
