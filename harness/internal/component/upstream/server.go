package upstream

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"path"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	configv1 "github.com/openshift/api/config/v1"
	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/cert"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/mcosim/mcosim/harness/internal/component"
	"github.com/mcosim/mcosim/harness/internal/infra/sandbox"
	"github.com/mcosim/mcosim/harness/internal/record"
	"github.com/mcosim/mcosim/internal/loopback"
	"github.com/mcosim/mcosim/internal/manifest"
	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/internal/synclog"
)

// probeInterval is how often a starting server is asked whether it is up. It logs that before it is.
const probeInterval = 50 * time.Millisecond

// The server's default folders.
const serverDir, tlsDir, tokenDir = "/etc/mcs/bootstrap", "/etc/ssl/mcs", "/etc/mcs/bootstrap-token"

// server is a real machine-config-server. It binds every address and hands
// credentials to whoever asks, so it runs only in a sandbox.
type server struct {
	from  *folder
	build *build
	// keyPair is for the TLS port, which it insists on. Machines use the plain one.
	keyPair map[string]string
}

func openServer(ctx context.Context, from *folder, set *component.Set) error {
	if err := sandbox.Check(ctx); err != nil {
		return err
	}
	b, err := examineProgram(ctx, component.ServerName, from.binaries[component.ServerName])
	if err != nil {
		return err
	}
	b.isolated = true
	certificate, key, err := cert.GenerateSelfSignedCertKey("api-int", nil, nil)
	set.Server = &server{from, b, map[string]string{"tls.crt": string(certificate), "tls.key": string(key)}}
	return err
}

func (s *server) Describe() component.Description {
	return component.Description{
		Build:   s.from.describe(s.build.String()),
		Release: s.from.release,
		Owns: []string{
			"server.bootstrapMastersOnly", "server.preferSpec", "server.ignitionVersions", "server.encapsulated",
			"server.refusesNewerSpec", "server.pivotFile", "server.contentFile", "server.certificates",
		},
		Needs: component.Needs{Kinds: watchedKinds},
	}
}

func (s *server) Bootstrap(ctx context.Context, host *component.BootstrapHost) (err error) {
	p := &serverProcess{}
	p.logf, p.errorf = host.Logger(record.ActorServer), host.ErrorLogger(record.ActorServer)
	p.from, p.build, p.log = s.from, s.build, newProgramLog(synclog.Server())
	host.Defer(p.Stop)
	if p.workspace, err = newWorkspace(host.Profile, true); err != nil {
		return err
	}
	files, err := renderedFiles(host)
	for i := range files {
		files[i].Name = path.Join(serverDir, files[i].Name)
	}
	files = append(files, manifest.File{Name: mco.KubeconfigPath, Data: host.NodeKubeconfig})
	if err := errors.Join(err, p.write(files...), p.writeVolume(tlsDir, s.keyPair)); err != nil {
		return err
	}
	container := mco.Container{Args: []string{"bootstrap"}, Env: p.versionEnv}
	if host.Pod != nil {
		if container, err = s.build.containerOf(host.Pod); err != nil {
			return err
		}
	}
	if err := p.run(ctx, container); err != nil {
		return err
	}
	host.Server = p
	return p.awaitHealth(ctx)
}

// renderedFiles returns the controller's output folder.
func renderedFiles(host *component.BootstrapHost) (files []manifest.File, err error) {
	if host.Output != nil {
		return slices.Clone(host.Output), nil
	}
	add := func(folder string, object client.Object) {
		data, failure := manifest.Encode(object)
		files, err = append(files, manifest.File{Name: folder + "/" + object.GetName() + ".yaml", Data: data}), errors.Join(err, failure)
	}
	add("controller-config", host.Rendered.ControllerConfig)
	for _, pool := range host.Rendered.Pools {
		add("machine-pools", pool)
	}
	for _, config := range host.Rendered.Rendered {
		add("machine-configs", config)
	}
	return files, err
}

func (s *server) Deploy(_ context.Context, cluster *component.Cluster) error {
	node, err := loopback.Config(cluster.NodeKubeconfig)
	if err != nil {
		return err
	}
	p := &serverProcess{apiServerURL: node.Host}
	cluster.Track(p)
	cluster.Serve(p)
	if err := p.deploy(s.from, s.build, cluster); err != nil {
		return err
	}
	token := map[string]string{"token": node.BearerToken, "ca.crt": string(node.CAData)}
	if p.hasWorkload {
		p.volumes["machine-config-server-tls"], p.volumes["node-bootstrapper-token"] = s.keyPair, token
		return nil
	}
	return errors.Join(p.writeVolume(tlsDir, s.keyPair), p.writeVolume(tokenDir, token))
}

// serverProcess is a running server, and the way in to it.
type serverProcess struct {
	program
	apiServerURL string

	pools change
	// caughtUp is when the server's own cache will have the last change to a pool.
	caughtUp atomic.Pointer[time.Time]
}

// Quiesce has nothing to wait for once the server is up, since that writes nothing.
func (s *serverProcess) Quiesce(ctx context.Context, cache component.Watch) (bool, error) {
	defer s.flushLog()
	objects := cache.Objects()
	var revisions strings.Builder
	for _, pool := range mco.All[*mcfgv1.MachineConfigPool](objects) {
		revisions.WriteString(pool.ResourceVersion)
	}
	s.pools.note(revisions.String(), time.Now())
	s.caughtUp.Store(new(s.pools.at.Add(synclog.Lag)))
	if needed, err := s.needsLaunch(objects); !needed {
		return false, err
	}
	if s.hasWorkload && s.process == nil {
		if mco.FindIn[*appsv1.DaemonSet](objects, mco.Namespace, binaryName(s.build.name)) == nil {
			return false, nil
		}
		if err := s.followWorkload(ctx, "daemonsets", &appsv1.DaemonSet{}); err != nil {
			return false, err
		}
	}
	container, err := s.container(ctx, "--apiserver-url", s.apiServerURL)
	if err != nil {
		return false, err
	}
	// No name leads to the API server here.
	if infra := mco.Find[*configv1.Infrastructure](objects, mco.Singleton); infra != nil && infra.Status.APIServerInternalURL != "" {
		replaceIn(container.Args, infra.Status.APIServerInternalURL, s.apiServerURL)
	}
	if err := s.launch(ctx, synclog.Server(), objects, container); err != nil {
		return false, err
	}
	return false, s.awaitHealth(ctx)
}

func (s *serverProcess) transport() http.RoundTripper {
	dial := func(ctx context.Context, _, _ string) (net.Conn, error) {
		return loopback.DialSocket(ctx, s.path(inboundSocket))
	}
	return &http.Transport{DialContext: dial, DisableKeepAlives: true}
}

func (s *serverProcess) awaitHealth(ctx context.Context) error {
	healthy := func(ctx context.Context) (bool, error) {
		if _, err := s.needsLaunch(nil); err != nil {
			return false, err
		}
		request, _ := http.NewRequestWithContext(ctx, http.MethodGet, "http://server/healthz", nil)
		response, err := s.transport().RoundTrip(request)
		return err == nil && response.Body.Close() == nil, s.serveMissingKinds(ctx)
	}
	err := wait.PollUntilContextTimeout(ctx, probeInterval, s.from.patience(), false, healthy)
	if wait.Interrupted(err) && ctx.Err() == nil {
		return s.stalled(true, "it does not answer /healthz")
	}
	return err
}

func (s *serverProcess) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	if at := s.caughtUp.Load(); at != nil {
		select {
		case <-time.After(time.Until(*at)):
		case <-request.Context().Done():
		}
	}
	proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: "server"})
	proxy.Transport = s.transport()
	proxy.ErrorHandler = func(w http.ResponseWriter, _ *http.Request, err error) {
		http.Error(w, err.Error(), http.StatusBadGateway)
	}
	proxy.ServeHTTP(w, request)
	s.flushLog()
}
