// Package controlplane starts the real API servers that cases run against.
package controlplane

import (
	"context"
	"io"

	"k8s.io/client-go/rest"

	"github.com/mcosim/mcosim/harness/internal/infra/owner"
	"github.com/mcosim/mcosim/internal/mco"
)

// ControlPlane is an API server that serves all of mco.Kinds and holds one case at a time.
type ControlPlane interface {
	// Config returns an administrator's client settings, with no rate limit and no proxy.
	Config() *rest.Config
	// Kubeconfig is Config as a file.
	Kubeconfig() []byte
	// NodeKubeconfig is what config servers hand to nodes.
	NodeKubeconfig() []byte
	// Reset removes the objects that a case made, and verifies that they are gone.
	Reset(ctx context.Context) error
	// Lost yields the reason, once, if the control plane dies before Close.
	Lost() <-chan error
	// Close removes the control plane.
	Close() error
}

// Options say how to start a control plane.
type Options struct {
	Owner *owner.Owner
	// Progress gets a line for each slow step. It may be nil.
	Progress io.Writer
	// KindImage is kind's node image. If it is empty MCOSIM_KIND_IMAGE names
	// it, and failing that it is kind's stock image.
	KindImage string
	// ExtraKinds are served beside mco.Kinds.
	ExtraKinds []*mco.Kind
	// Workloads has envtest take what a real operator deploys, and enforce its roles and
	// admission policies. That slows the start.
	Workloads bool
	// RealTime says that cases will spend minutes waiting for real programs.
	RealTime bool
	// Flags are further flags of envtest's API server, by name.
	Flags map[string]string
}

func (o Options) progress() io.Writer {
	if o.Progress == nil {
		return io.Discard
	}
	return o.Progress
}

func (o Options) kinds() []*mco.Kind { return append(mco.Kinds(), o.ExtraKinds...) }

func namespaces() []string {
	return []string{mco.Namespace, mco.ConfigNamespace, mco.ManagedConfigNamespace, mco.SystemNamespace, "openshift-machine-api"}
}
