package controlplane

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/envtest"

	"github.com/mcosim/mcosim/harness/internal/infra/binaries"
	"github.com/mcosim/mcosim/harness/internal/infra/owner"
	"github.com/mcosim/mcosim/internal/exit"
	"github.com/mcosim/mcosim/internal/loopback"
)

const envtestTimeout = 3 * time.Minute

// EnvtestMegabytes is the room that StartEnvtest needs in the owner's folder,
// mostly for the log files that etcd allocates ahead.
const EnvtestMegabytes = 150

// envtestPlane is etcd and kube-apiserver, started and stopped by envtest. Each
// runs under a guard, since envtest's children would survive a kill.
type envtestPlane struct {
	dir     string
	servers envtest.ControlPlane
	store   *store
	// guards are those of etcd and of the API server.
	guards []*owner.Guard

	config     *rest.Config
	kubeconfig []byte

	// defined is what Define last got under each name.
	defined Definitions
	audit   auditLog
	// admin is nil unless there is an audit log.
	admin *kubernetes.Clientset

	lost   chan error
	closed atomic.Bool
}

// StartEnvtest starts etcd and kube-apiserver, and first gets them if need be.
// The context bounds the start alone.
func StartEnvtest(ctx context.Context, options Options) (ControlPlane, error) {
	bin, err := binaries.Ensure(ctx, options.progress())
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, envtestTimeout, fmt.Errorf("no answer in %v", envtestTimeout))
	defer cancel()
	for attempt := 1; ; attempt++ {
		p := &envtestPlane{lost: make(chan error, 2), defined: Definitions{}, audit: auditLog{denials: make(chan string, 1)}}
		err := p.start(ctx, options, bin)
		if err == nil {
			return p, nil
		}
		_ = p.Close()
		// Another process can take the port between our choosing and the server's binding it.
		if attempt == 3 || !mentions(err, syscall.EADDRINUSE) {
			return nil, cmp.Or(binaries.Blame(ctx, bin), failure("start the control plane", err))
		}
	}
}

func mentions(err error, errno syscall.Errno) bool {
	return strings.Contains(err.Error(), errno.Error())
}

func failure(what string, err error) error {
	if mentions(err, syscall.ENOSPC) {
		return exit.Environment.Errorf("%s: %w\nThe disk is full: free %d MB in %s, or set TMPDIR to another folder", what, err, EnvtestMegabytes, os.TempDir())
	}
	return exit.Environment.Errorf("%s: %w", what, err)
}

func (p *envtestPlane) start(ctx context.Context, options Options, bin string) (err error) {
	if free, err := binaries.FreeMegabytes(options.Owner.Dir()); err == nil && free < EnvtestMegabytes {
		return fmt.Errorf("%w (%d MB free)", syscall.ENOSPC, free)
	}
	if p.dir, err = os.MkdirTemp(options.Owner.Dir(), "envtest"); err != nil {
		return err
	}
	for _, name := range []string{binaries.Etcd, binaries.APIServer} {
		env := append(binaries.Environ(), "GOGC=400")
		if name == binaries.Etcd || options.RealTime {
			// A request passes through many goroutines, and waking a second thread for each costs more than their work.
			env = append(env, "GOMAXPROCS=1")
		}
		guard, err := owner.NewGuard(filepath.Join(bin, name), p.dir, env)
		if err != nil {
			return err
		}
		p.guards = append(p.guards, guard)
	}
	if p.servers, err = configure(p.dir, p.guards[0], p.guards[1], options); err != nil {
		return err
	}

	if options.Workloads {
		audit, log, err := os.Pipe()
		if err != nil {
			return err
		}
		defer log.Close()
		p.servers.APIServer.Out = log
		go func() { p.audit.read(audit); _ = audit.Close() }()
	}

	ctx, abort := context.WithCancelCause(ctx)
	defer abort(nil)
	// envtest takes no context, but gives up when its server ends.
	defer context.AfterFunc(ctx, p.kill)()
	var group errgroup.Group
	// Side by side: the API server takes longer to load than etcd does to answer.
	group.Go(func() error {
		if err := p.launch(p.servers.Etcd.Start, p.guards[0], abort); err != nil {
			return err
		}
		store, err := newStore(p.dir, options.kinds())
		if err != nil {
			return err
		}
		p.store = store
		return store.seed(ctx)
	})
	group.Go(func() error { return p.launch(p.servers.APIServer.Start, p.guards[1], abort) })
	if err := group.Wait(); err != nil {
		return cmp.Or(context.Cause(ctx), err)
	}
	user, err := p.servers.AddUser(envtest.User{}, nil)
	if err != nil {
		return err
	}
	if p.kubeconfig, err = user.KubeConfig(); err != nil {
		return err
	}
	if p.config, err = loopback.Config(p.kubeconfig); err != nil {
		return err
	}
	if options.Workloads {
		if p.admin, err = kubernetes.NewForConfig(p.config); err != nil {
			return err
		}
	}
	if p.store.ownRules, err = p.store.accessRules(ctx); err != nil {
		return err
	}
	return awaitKinds(ctx, p.config, p.store.kinds)
}

// launch starts a server, and from then on watches for its end.
func (p *envtestPlane) launch(start func() error, guard *owner.Guard, abort context.CancelCauseFunc) error {
	if err := start(); err != nil {
		guard.Kill()
		// envtest calls an early exit a timeout, and knows nothing of the output.
		if strings.HasPrefix(err.Error(), "timeout") {
			err = guard.Exit()
		}
		abort(err)
		return err
	}
	go func() {
		err := guard.Exit()
		if !p.closed.Load() {
			abort(err)
			p.lost <- failure("lost the control plane", err)
		}
	}()
	return nil
}

func (p *envtestPlane) kill() {
	for _, guard := range p.guards {
		guard.Kill()
	}
}

func (p *envtestPlane) Config() *rest.Config   { return rest.CopyConfig(p.config) }
func (p *envtestPlane) Kubeconfig() []byte     { return p.kubeconfig }
func (p *envtestPlane) NodeKubeconfig() []byte { return p.kubeconfig }
func (p *envtestPlane) Lost() <-chan error     { return p.lost }

func (p *envtestPlane) Reset(ctx context.Context) error {
	return exit.Environment.Wrap(p.store.empty(ctx))
}

func (p *envtestPlane) Close() error {
	p.closed.Store(true)
	err := p.servers.Stop()
	p.kill()
	for _, guard := range p.guards {
		_ = guard.Exit() // waits for the last write to the folder
	}
	if p.store != nil {
		_ = p.store.client.Close()
	}
	return errors.Join(err, os.RemoveAll(p.dir))
}
