package controlplane

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"

	"github.com/mcosim/mcosim/harness/internal/infra/owner"
	"github.com/mcosim/mcosim/internal/exit"
	"github.com/mcosim/mcosim/internal/loopback"
	"github.com/mcosim/mcosim/internal/mco"
)

// kindTimeout leaves room for pulling the node image.
const kindTimeout = 15 * time.Minute

type kindPlane struct {
	kinds      []*mco.Kind
	cleanup    *owner.Cleanup
	kubeconfig []byte
	config     *rest.Config
	core       kubernetes.Interface
	metadata   metadata.Interface

	lost          chan error
	stopHeartbeat context.CancelFunc
	heartbeating  sync.WaitGroup
}

// StartKind creates a kind cluster of one real node. The context bounds the start alone.
func StartKind(ctx context.Context, options Options) (ControlPlane, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, kindTimeout, fmt.Errorf("no answer in %v", kindTimeout))
	defer cancel()
	heartbeat, stop := context.WithCancel(context.WithoutCancel(ctx))
	p := &kindPlane{kinds: options.kinds(), lost: make(chan error, 1), stopHeartbeat: stop}
	if err := p.start(ctx, options); err != nil {
		return nil, exit.Environment.Errorf("start a kind cluster: %w", errors.Join(err, p.Close()))
	}
	p.heartbeating.Go(func() { p.heartbeat(heartbeat) })
	return p, nil
}

func (p *kindPlane) start(ctx context.Context, options Options) error {
	host, err := FindKindHost(ctx, options)
	if err != nil {
		return err
	}
	host.sweep(ctx, options.Owner)
	dir, err := os.MkdirTemp(options.Owner.Dir(), "")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	name := "mcosim-" + options.Owner.ID() + "-" + filepath.Base(dir)
	if p.cleanup, err = options.Owner.Defer(host.removalScript(name)); err != nil {
		return err
	}
	fmt.Fprintf(options.progress(), "Creating a kind cluster in %s from %s, which takes about half a minute\n", host.CLI.Name, host.Image)
	kubeconfig := filepath.Join(dir, "kubeconfig")
	if err := host.create(ctx, name, kubeconfig); err != nil {
		return err
	}
	if err := p.connect(kubeconfig); err != nil {
		return err
	}
	var group errgroup.Group
	for _, kind := range p.kinds {
		if kind.Custom() {
			group.Go(func() error { return Serve(ctx, p.config, kind) })
		}
	}
	return cmp.Or(group.Wait(), p.createNamespaces(ctx))
}

func (p *kindPlane) connect(kubeconfig string) (err error) {
	if p.kubeconfig, err = os.ReadFile(kubeconfig); err != nil {
		return err
	}
	if p.config, err = loopback.Config(p.kubeconfig); err != nil {
		return err
	}
	if p.core, err = kubernetes.NewForConfig(p.config); err != nil {
		return err
	}
	p.metadata, err = metadata.NewForConfig(p.config)
	return err
}

// createNamespaces also waits for their service accounts, which show that the
// controller manager runs, and without which no Pod is admitted.
func (p *kindPlane) createNamespaces(ctx context.Context) error {
	for _, name := range namespaces() {
		namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}}
		if _, err := p.core.CoreV1().Namespaces().Create(ctx, namespace, metav1.CreateOptions{}); err != nil && !apierrors.IsAlreadyExists(err) {
			return err
		}
		err := await(ctx, 100*time.Millisecond, func() error {
			_, err := p.core.CoreV1().ServiceAccounts(name).Get(ctx, "default", metav1.GetOptions{})
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (p *kindPlane) Config() *rest.Config   { return rest.CopyConfig(p.config) }
func (p *kindPlane) Kubeconfig() []byte     { return p.kubeconfig }
func (p *kindPlane) NodeKubeconfig() []byte { return p.kubeconfig }
func (p *kindPlane) Lost() <-chan error     { return p.lost }

func (p *kindPlane) Close() error {
	p.stopHeartbeat()
	p.heartbeating.Wait()
	if p.cleanup == nil {
		return nil
	}
	return p.cleanup.Run()
}
