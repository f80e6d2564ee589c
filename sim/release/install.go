package release

// Installer is what openshift-install writes.
type Installer struct{}

// Network is what the network operator does.
type Network struct{}

// Inputs is how each side arrives at its ControllerConfig.
type Inputs struct{}

// Server is what the config servers hand out.
type Server struct{}
