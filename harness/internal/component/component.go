// Package component is the seam between a run and the four programs of the
// Machine Config Operator. Each is played by the model or by a real build, in
// any mix, and only this package and those under it know which.
package component

import (
	"context"
	"crypto/tls"
	"math/rand/v2"
	"net/http"

	corev1 "k8s.io/api/core/v1"

	"github.com/mcosim/mcosim/internal/exit"
	"github.com/mcosim/mcosim/internal/machine"
	"github.com/mcosim/mcosim/internal/manifest"
	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/internal/release"
	"github.com/mcosim/mcosim/sim/bootstrap"
	"github.com/mcosim/mcosim/sim/render"
)

// Component is the operator, the controller or the config server.
type Component interface {
	Describe() Description
	// Bootstrap does the component's part on the bootstrap host. Its error is a
	// Refusal if the inputs are at fault.
	Bootstrap(ctx context.Context, host *BootstrapHost) error
	// Deploy hands the cluster what the component runs there. It is called again
	// after an upgrade. Nothing may start before the cluster says so.
	Deploy(ctx context.Context, cluster *Cluster) error
}

// Daemon is the component that machines run.
type Daemon interface {
	Describe() Description
	Deploy(ctx context.Context, cluster *Cluster) error
	// Program is what a machine pulls in this cluster.
	Program(cluster *Cluster) *machine.Program
}

// Description is what a run has to know of a component.
type Description struct {
	// Real names the components that a real build plays, in the description of a Set.
	Real []string
	// Build names a real binary for people, and Release is its minor version. Both are empty for the model.
	Build, Release string
	// Owns lists the switches of a scenario that the component decides for itself, such as
	// "render.merge". The model owns none: it does what the profile says.
	Owns []string
	// Points are the controllers and machine steps that a scenario can hold or act around.
	Points []string
	// Faults are the machine steps among them that can be made to fail.
	Faults []string
	// PointLines has, for each point that shows only in a log, the line that marks it.
	PointLines map[string]string
	Needs      Needs
	// Bootstrap and Cluster are the versions that the build insists on, on each side.
	Bootstrap, Cluster Version
}

// Version is what a build stamps on its objects, and wants to find on those of the others.
type Version struct{ Name, Commit string }

// Needs is what a component wants of the control plane.
type Needs struct {
	// Workloads says that it deploys programs, with their roles and admission policies.
	Workloads bool
	// Kinds are to be served beside mco.Kinds. A component that has any connects to the API server by itself.
	Kinds []*mco.Kind
	// NodeBinary is a program that every machine has to carry, confined.
	NodeBinary string
}

// Logf adds a line to the record.
type Logf = func(format string, args ...any)

// BootstrapHost passes from the operator to the controller to the server, and each adds its part.
type BootstrapHost struct {
	Profile *release.Profile
	Extras  render.Extras
	Rand    *rand.Rand
	// RegistrySigner signs the registry's certificate. It is nil for a public CA.
	RegistrySigner *tls.Certificate
	// NodeKubeconfig is what the server hands to machines.
	NodeKubeconfig      []byte
	Logger, ErrorLogger func(actor string) Logf

	// Files are the installer's, and the operator adds its own.
	Files []manifest.File
	// Cluster is what will be created in the cluster. The operator hands it the kube CA bundle.
	Cluster mco.Objects
	// Pod is how a real operator wants the controller and the server started. The model writes none.
	Pod *corev1.Pod
	// Rendered is the controller's.
	Rendered bootstrap.Output
	// Output is what a real controller wrote, byte for byte.
	Output []manifest.File
	// Server answers the masters.
	Server http.Handler
	// Defer takes what must be stopped with the case.
	Defer func(stop func() error)
}

// Refusal is a component's own failure to get through bootstrap. It ends the
// install, which a scenario can expect, and is no error of the run.
type Refusal struct{ error }

// Refuse makes a Refusal of err, unless that is nil.
func Refuse(err error) error {
	if err == nil {
		return nil
	}
	return Refusal{err}
}

// Crash is the death, the stall or a denied request of a real program. The case has no verdict, but the fault is the build's.
type Crash struct{ error }

func (c Crash) Unwrap() error { return c.error }

// Crashed returns a Crash, which ends a run as a fault of the environment does.
func Crashed(format string, args ...any) error {
	return Crash{exit.Environment.Errorf(format, args...)}
}

// Denied returns the Crash for a request that RBAC or admission refused.
func Denied(reason string) error {
	return Crash{exit.Finding.Errorf("the API server denied a request of the build: %s", reason)}
}

// NotUnderstood is the error for a program whose log lacks a line that mcosim relies on.
func NotUnderstood(program, awaited, endOfLog string) error {
	return exit.CannotTell.Errorf("the log of the %s is not understood: mcosim awaited a line like `%s`, which never came.\n"+
		"If the build has reworded that line, change mcosim's table in internal/synclog. The end of the log:\n%s", program, awaited, endOfLog)
}

// Cluster is what a component is deployed to.
type Cluster struct {
	mco.Env
	Profile *release.Profile
	Extras  render.Extras
	// RegistrySigner signs the registry's certificate. It is nil for a public CA.
	RegistrySigner *tls.Certificate
	// Workloads says that the operator deploys the other programs, with their arguments and service accounts.
	Workloads bool
	// Kubeconfig is an administrator's, and NodeKubeconfig is what the server hands to machines.
	Kubeconfig, NodeKubeconfig []byte
	Logger, ErrorLogger        func(actor string) Logf

	// Schedule has the run's scheduler call some controllers. To restart one, it builds them again.
	Schedule func(build func() ([]mco.Controller, error)) error
	// Serve puts a config server behind the machines' load balancer.
	Serve func(server http.Handler)
	// Track makes the virtual clock wait for a process, and stops that with the case.
	Track func(process Process)
}

// Process is a part of a component that runs in real time.
type Process interface {
	// Quiesce blocks until it has changed something, or until there is evidence that it
	// has nothing left to do. The first call starts it.
	Quiesce(ctx context.Context, watch Watch) (changed bool, err error)
	Stop() error
}

// Watch is the run's view of the API server.
type Watch interface {
	Objects() mco.Objects
	// Arrived is signalled when Drain may have something to take in.
	Arrived() <-chan struct{}
	// Drain takes in what others have written, and reports whether any of it was new.
	Drain() bool
	Err() error
	// ForeignWrites counts the writes of kinds that Objects lacks.
	ForeignWrites() int
	// UntilIdle says that a step is about to begin, so that even work that will change nothing has to end.
	UntilIdle() bool
}
