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
