// Package kubelet gives a standing cluster its pods and its MachineSet, and answers the API server's requests
// for their logs and for commands in them. It starts no program, and touches no file for a command.
package kubelet

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/cri-streaming/pkg/streaming/remotecommand"
	utilexec "k8s.io/utils/exec"

	"github.com/mcosim/mcosim/internal/loopback"
	"github.com/mcosim/mcosim/internal/machine"
	"github.com/mcosim/mcosim/internal/mco"
)

const address = "127.0.0.1"

// Machines is what the kubelet needs of the fake machines. It is safe for concurrent use.
type Machines interface {
	Exec(ctx context.Context, node string, command machine.Command) (machine.Output, error)
	RestartDaemon(ctx context.Context, node string) error
	// ScaleWorkers adds or removes workers, unless replicas is nil, and returns how many there are.
	ScaleWorkers(ctx context.Context, replicas *int64) (int64, error)
}

// Kubelet serves all nodes from one port.
type Kubelet struct {
	api      kubernetes.Interface
	machines Machines
	logs     *Logs
	port     int32
	running  sync.WaitGroup
	// daemonPods has, for each node, the UID of the pod in which its daemon runs.
	daemonPods map[string]types.UID
}

// Start returns once every node has its pods. The kubelet serves until ctx ends, and wait waits for its end.
func Start(ctx context.Context, config *rest.Config, identity tls.Certificate, machines Machines, logs *Logs) (wait func(), err error) {
	k := &Kubelet{machines: machines, logs: logs, daemonPods: map[string]types.UID{}}
	if k.api, err = kubernetes.NewForConfig(config); err != nil {
		return nil, err
	}
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.ParseIP(address)})
	if err != nil {
		return nil, err
	}
	k.port = int32(netip.MustParseAddrPort(listener.Addr().String()).Port())

	routes := http.NewServeMux()
	routes.HandleFunc("GET /containerLogs/{namespace}/{pod}/{container}", k.inPod(k.serveLogs))
	routes.HandleFunc("/exec/{namespace}/{pod}/{container}", k.inPod(k.serveExec))
	trusted := x509.NewCertPool()
	trusted.AddCert(identity.Leaf)
	server := &http.Server{
		Handler: routes, ReadHeaderTimeout: time.Minute, ErrorLog: log.New(io.Discard, "", 0),
		BaseContext: func(net.Listener) context.Context { return ctx },
	}
	secure := &tls.Config{Certificates: []tls.Certificate{identity}, ClientCAs: trusted, ClientAuth: tls.RequireAndVerifyClientCert}
	go func() { _ = server.Serve(tls.NewListener(listener, secure)) }() // it ends with ErrServerClosed
	context.AfterFunc(ctx, func() { _ = server.Close() })
	if err := k.followMachineSet(ctx, config); err != nil {
		return nil, fmt.Errorf("creating the MachineSet: %w", err)
	}
	return k.running.Wait, k.keepPods(ctx)
}

// NewIdentity makes the one certificate that the kubelet and the API server show each other.
// It keeps the certificate in dir, and returns the flags that lead the API server there.
func NewIdentity(dir string) (identity tls.Certificate, apiServerFlags map[string]string, err error) {
	certificate, key, err := loopback.SelfSigned("mcosim-kubelet")
	if err == nil {
		identity, err = tls.X509KeyPair(certificate, key)
	}
	file := filepath.Join(dir, "kubelet.pem")
	apiServerFlags = map[string]string{"kubelet-client-certificate": file, "kubelet-client-key": file, "kubelet-certificate-authority": file}
	return identity, apiServerFlags, cmp.Or(err, os.WriteFile(file, slices.Concat(certificate, key), 0o600))
}

// inPod finds the pod that a request is about.
func (k *Kubelet) inPod(serve func(http.ResponseWriter, *http.Request, *corev1.Pod)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		pod, err := k.api.CoreV1().Pods(r.PathValue("namespace")).Get(r.Context(), r.PathValue("pod"), metav1.GetOptions{})
		switch {
		case err != nil:
			http.Error(w, err.Error(), http.StatusNotFound)
		case pod.Namespace != mco.Namespace || r.PathValue("container") != pod.Labels[appLabel]:
			http.Error(w, "mcosim runs only the main containers of the Machine Config Operator's pods", http.StatusBadRequest)
		default:
			serve(w, r, pod)
		}
	}
}

func (k *Kubelet) serveExec(w http.ResponseWriter, r *http.Request, pod *corev1.Pod) {
	options, err := remotecommand.NewOptions(r)
	if err == nil && pod.Labels[appLabel] != mco.DaemonName {
		err = errors.New("mcosim takes commands only in the pods of " + mco.DaemonName)
	}
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	const idleTimeout = 4 * time.Hour
	remotecommand.ServeExec(w, r, executor{k.machines}, pod.Spec.NodeName, "", "", r.URL.Query()[corev1.ExecCommandParam],
		options, idleTimeout, remotecommand.DefaultStreamCreationTimeout, remotecommand.SupportedStreamingProtocols)
}

// startTime is what a container runtime takes to start a command. An older client, such as oc 4.20,
// discards output that arrives before it has set up its streams, and gives no sign of being ready.
const startTime = 250 * time.Millisecond

type executor struct{ Machines }

func (e executor) ExecInContainer(ctx context.Context, node, _, _ string, args []string,
	in io.Reader, out, errOut io.WriteCloser, tty bool, resize <-chan remotecommand.TerminalSize, _ time.Duration,
) error {
	time.Sleep(startTime) //nolint:forbidigo // there is no event to wait on
	s := streams{cmp.Or[io.Reader](in, strings.NewReader("")), cmp.Or[io.Writer](out, io.Discard), cmp.Or[io.Writer](errOut, io.Discard)}
	if tty {
		s = onTerminal(ctx, s, resize)
	}
	sh := &shell{dir: "/", send: func(command machine.Command) (machine.Output, error) { return e.Exec(ctx, node, command) }}
	if code := sh.run(args, s); code != 0 {
		return utilexec.CodeExitError{Err: fmt.Errorf("exit status %d", code), Code: code}
	}
	return nil
}
