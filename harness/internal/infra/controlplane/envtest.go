package controlplane

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"k8s.io/client-go/rest"

	"github.com/mcosim/mcosim/harness/internal/infra/binaries"
	"github.com/mcosim/mcosim/harness/internal/infra/owner"
	"github.com/mcosim/mcosim/internal/exit"
	"github.com/mcosim/mcosim/internal/loopback"
)

const envtestTimeout = 3 * time.Minute

// EnvtestMegabytes is the room that StartEnvtest needs in the owner's folder,
// mostly for the log files that etcd allocates ahead.
const EnvtestMegabytes = 150

// envtestPlane runs envtest's two binaries. It does not let envtest start them,
// because those processes would survive a kill, and take seconds longer to
// start and to stop.
type envtestPlane struct {
	options  Options
	bin, dir string
	store    *store
	servers  []*owner.Process

	config                     *rest.Config
	kubeconfig, nodeKubeconfig []byte

	lost   chan error
	closed atomic.Bool
}

// StartEnvtest starts etcd and kube-apiserver, and first gets them if need be.
// The context bounds the start alone.
func StartEnvtest(ctx context.Context, options Options) (Plane, error) {
	bin, err := binaries.Ensure(ctx, options.progress())
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, envtestTimeout, fmt.Errorf("no answer in %v", envtestTimeout))
	defer cancel()
	for attempt := 1; ; attempt++ {
		p := &envtestPlane{options: options, bin: bin, lost: make(chan error, 1)}
		err := p.start(ctx)
		if err == nil {
			return p, nil
		}
		_ = p.Close()
		// Another process can take the port between our choosing and the server's binding it.
		if attempt == 3 || !mentions(err, syscall.EADDRINUSE) {
			return nil, failure("start the control plane", err)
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

func (p *envtestPlane) start(ctx context.Context) (err error) {
	ctx, abort := context.WithCancelCause(ctx)
	defer abort(nil)
	if free, err := binaries.FreeMegabytes(p.options.Owner.Dir()); err == nil && free < EnvtestMegabytes {
		return fmt.Errorf("%w (%d MB free)", syscall.ENOSPC, free)
	}
	if p.dir, err = os.MkdirTemp(p.options.Owner.Dir(), "envtest"); err != nil {
		return err
	}
	p.store = newStore(p.dir, servedKinds(p.options.RealController))
	if err := p.launch(binaries.Etcd, etcdFlags(), abort); err != nil {
		return err
	}
	port, err := p.configure()
	if err != nil {
		return err
	}
	// The API server takes longer to load than etcd does to listen.
	if err := p.launch(binaries.APIServer, apiServerFlags(port, p.options.RealController), abort); err != nil {
		return err
	}
	if err := await(ctx, probeInterval, func() error { return p.store.seed(ctx) }); err != nil {
		return err
	}
	return awaitKinds(ctx, p.config, p.store.kinds)
}

func (p *envtestPlane) launch(name string, flags []string, abort context.CancelCauseFunc) error {
	cmd := exec.Command(filepath.Join(p.bin, name), flags...)
	cmd.Dir = p.dir
	cmd.Env = append(binaries.Environ(), "GOGC=400")
	server, err := p.options.Owner.Start(cmd)
	if err != nil {
		return err
	}
	p.servers = append(p.servers, server)
	go func() {
		err := server.Exit()
		if p.closed.Load() {
			return
		}
		abort(err)
		select {
		case p.lost <- failure("lost the control plane", err):
		default:
		}
	}()
	return nil
}

// configure chooses a port, and makes the credentials and the client settings.
func (p *envtestPlane) configure() (port int, err error) {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		return 0, fmt.Errorf("is the loopback interface up? %w", err)
	}
	defer listener.Close()
	creds, err := writeCredentials(p.dir)
	if err != nil {
		return 0, err
	}
	server := "https://" + listener.Addr().String()
	if p.kubeconfig, err = creds.kubeconfig(server, creds.adminToken); err != nil {
		return 0, err
	}
	if p.nodeKubeconfig, err = creds.kubeconfig(server, creds.nodeToken); err != nil {
		return 0, err
	}
	p.config, err = loopback.Config(p.kubeconfig)
	return listener.Addr().(*net.TCPAddr).Port, err
}

func (p *envtestPlane) Config() *rest.Config   { return rest.CopyConfig(p.config) }
func (p *envtestPlane) Kubeconfig() []byte     { return p.kubeconfig }
func (p *envtestPlane) NodeKubeconfig() []byte { return p.nodeKubeconfig }
func (p *envtestPlane) Lost() <-chan error     { return p.lost }

func (p *envtestPlane) Reset(ctx context.Context) error {
	return exit.Environment.Wrap(p.store.empty(ctx))
}

// Close kills the servers: they hold nothing worth a graceful stop.
func (p *envtestPlane) Close() error {
	p.closed.Store(true)
	for _, server := range slices.Backward(p.servers) {
		server.Stop()
	}
	if p.store != nil {
		p.store.client.CloseIdleConnections()
	}
	return os.RemoveAll(p.dir)
}
