// Package server models the two machine config servers, which hand a new machine
// its pool's rendered config as Ignition at GET /config/POOL.
package server

import (
	"context"
	"fmt"
	"net/http"
	"strconv"
	"strings"

	lru "github.com/hashicorp/golang-lru/v2"
	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/internal/release"
	"github.com/mcosim/mcosim/sim/bootstrap"
)

// rememberedResponses is room for a few pools in mid-rollout, in a few specs.
const rememberedResponses = 32

// Bootstrap returns the server on the bootstrap host.
func Bootstrap(p *release.Profile, out bootstrap.Output, kubeconfig []byte, logf func(string, ...any)) http.Handler {
	if p.Server.Encapsulated == release.EncapsulatedRequested {
		own := *p
		own.Server.Encapsulated, p = release.EncapsulatedRendered, &own
	}
	return newHandler(p, kubeconfig, logf, func(_ context.Context, name string) (source, error) {
		if p.Server.BootstrapMastersOnly && name != mco.Master {
			return source{}, fmt.Errorf("refusing to serve bootstrap configuration to pool %q", name)
		}
		found := source{controllerConfig: out.ControllerConfig}
		if pool := mco.Named(out.Pools, name); pool != nil {
			found.config = mco.Named(out.Rendered, pool.Status.Configuration.Name)
		}
		return found, nil
	})
}

// Cluster returns the server in the cluster.
func Cluster(p *release.Profile, c client.Reader, kubeconfig []byte, logf func(string, ...any)) http.Handler {
	return newHandler(p, kubeconfig, logf, func(ctx context.Context, poolName string) (source, error) {
		get := func(name string, into client.Object) error {
			return c.Get(ctx, client.ObjectKey{Name: name}, into, client.UnsafeDisableDeepCopy)
		}
		var pool mcfgv1.MachineConfigPool
		if err := get(poolName, &pool); err != nil {
			return source{}, fmt.Errorf("could not fetch pool. err: %w", err)
		}
		name := pool.Status.Configuration.Name
		if p.Server.PreferSpec && pool.Status.UpdatedMachineCount > 0 {
			name = pool.Spec.Configuration.Name
		}
		if name == "" {
			return source{}, fmt.Errorf("pool %s has no configuration in its status yet", poolName)
		}
		found := source{config: &mcfgv1.MachineConfig{}}
		if err := get(name, found.config); err != nil {
			return source{}, fmt.Errorf("could not fetch config %s, err: %w", name, err)
		}
		if p.Server.Certificates {
			found.controllerConfig = &mcfgv1.ControllerConfig{}
			if err := get(mco.ControllerConfigName, found.controllerConfig); err != nil {
				return source{}, fmt.Errorf("could not get controllerconfig: %w", err)
			}
		}
		return found, nil
	})
}

// source is what a response is made from. It is only read.
type source struct {
	// config is nil if there is none to serve.
	config *mcfgv1.MachineConfig
	// controllerConfig may be nil.
	controllerConfig *mcfgv1.ControllerConfig
}

// responseKey tells apart all responses of one server.
type responseKey struct {
	config, controllerConfig, spec string
}

func revision(object client.Object) string {
	return object.GetName() + " " + string(object.GetUID()) + " " + object.GetResourceVersion()
}

type handler struct {
	profile    *release.Profile
	kubeconfig []byte
	logf       func(string, ...any)
	lookUp     func(ctx context.Context, pool string) (source, error)
	responses  *lru.Cache[responseKey, []byte]
}

func newHandler(p *release.Profile, kubeconfig []byte, logf func(string, ...any), lookUp func(context.Context, string) (source, error)) *handler {
	responses, err := lru.New[responseKey, []byte](rememberedResponses)
	utilruntime.Must(err)
	return &handler{p, kubeconfig, logf, lookUp, responses}
}

func (h *handler) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	status, body := h.answer(request)
	w.Header().Set("Content-Length", strconv.Itoa(len(body)))
	if status == http.StatusOK {
		w.Header().Set("Content-Type", "application/json")
	}
	w.WriteHeader(status)
	if request.Method != http.MethodHead {
		_, _ = w.Write(body) // a machine that hangs up will ask again
	}
}

func (h *handler) answer(request *http.Request) (status int, body []byte) {
	if request.Method != http.MethodGet && request.Method != http.MethodHead {
		return http.StatusMethodNotAllowed, nil
	}
	pool, ok := strings.CutPrefix(request.URL.Path, "/config/")
	if !ok || pool == "" || strings.Contains(pool, "/") {
		return http.StatusNotFound, nil
	}
	spec, err := negotiate(h.profile.Server, request.Header.Get("Accept"))
	if err != nil {
		h.logf("%v", err)
		return http.StatusBadRequest, nil
	}
	found, err := h.lookUp(request.Context(), pool)
	if err == nil && found.config == nil {
		h.logf("could not find a config for pool %q", pool)
		return http.StatusNotFound, nil
	}
	if err == nil {
		body, err = h.response(found, spec)
	}
	if err != nil {
		h.logf("couldn't get config for pool %q: %v", pool, err)
		return http.StatusInternalServerError, nil
	}
	h.logf("Pool %s requested: serving %s", pool, found.config.Name)
	return http.StatusOK, body
}

func (h *handler) response(s source, spec string) ([]byte, error) {
	key := responseKey{config: revision(s.config), spec: spec}
	if s.controllerConfig != nil {
		key.controllerConfig = revision(s.controllerConfig)
	}
	if body, ok := h.responses.Get(key); ok {
		return body, nil
	}
	body, err := assemble(h.profile, s, h.kubeconfig, spec)
	if err != nil {
		return nil, fmt.Errorf("config %s: %w", s.config.Name, err)
	}
	h.responses.Add(key, body)
	return body, nil
}
