package controlplane

import (
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/envtest"

	"github.com/mcosim/mcosim/harness/internal/infra/owner"
)

// healthPolicy lets envtest ask for /healthz without credentials. The
// harness is in system:masters, which needs no rule.
const healthPolicy = `{"apiVersion": "abac.authorization.kubernetes.io/v1beta1", "kind": "Policy", ` +
	`"spec": {"group": "system:unauthenticated", "nonResourcePath": "/healthz", "readonly": true}}`

// tokenAuthn gives every user one token, which is cheaper to check on each
// request than envtest's client certificates.
type tokenAuthn string

func (t tokenAuthn) Configure(dir string, args *envtest.Arguments) error {
	file := filepath.Join(dir, "tokens.csv")
	args.Set("token-auth-file", file)
	return os.WriteFile(file, []byte(t+",admin,admin,system:masters\n"), 0o600)
}

func (t tokenAuthn) AddUser(envtest.User, *rest.Config) (*rest.Config, error) {
	return &rest.Config{BearerToken: string(t)}, nil
}

func (tokenAuthn) Start() error { return nil }
func (tokenAuthn) Stop() error  { return nil }

// configure returns the two servers, with dir as their working folder.
func configure(dir string, etcdGuard, apiServerGuard *owner.Guard, options Options) (envtest.ControlPlane, error) {
	// These two hold their ports until both are chosen.
	var addresses [2]string
	for i := range addresses {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return envtest.ControlPlane{}, fmt.Errorf("is the loopback interface up? %w", err)
		}
		defer listener.Close()
		addresses[i] = listener.Addr().String()
	}

	etcd := &envtest.Etcd{
		Path: etcdGuard.Path, Out: etcdGuard.Output, Err: etcdGuard.Output, StartTimeout: envtestTimeout,
		DataDir: "etcd", URL: &url.URL{Scheme: "http", Host: addresses[0]},
	}
	// etcd has no authentication, so its data is on sockets in the private folder.
	// The port, which any user can reach, has only its health and metrics.
	etcd.Configure().
		Set("listen-metrics-urls", etcd.URL.String()).
		Set("listen-client-urls", "unix://"+etcdSocket).
		Set("advertise-client-urls", "unix://"+etcdSocket).
		Set("listen-peer-urls", "unix://"+etcdPeerSocket).
		Set("initial-advertise-peer-urls", "unix://"+etcdPeerSocket).
		Set("initial-cluster", "default=unix://"+etcdPeerSocket).
		Set("logger", "zap").
		Set("log-level", "error").
		Set("max-txn-ops", "1024").
		Enable("unsafe-no-fsync").
		// A lone member still waits for an election before it serves.
		Set("heartbeat-interval", "10").
		Set("election-timeout", "50")

	apiServer := &envtest.APIServer{
		Path: apiServerGuard.Path, Out: apiServerGuard.Output, Err: apiServerGuard.Output, StartTimeout: envtestTimeout,
		CertDir: dir, EtcdURL: &url.URL{Scheme: "unix", Host: etcdSocket},
	}
	apiServer.Authn = tokenAuthn(rand.Text())
	apiServer.Address, apiServer.Port, _ = net.SplitHostPort(addresses[1])
	groups := []string{
		"api/v1", "apps/v1", "policy/v1", "coordination.k8s.io/v1", "apiextensions.k8s.io/v1", "apiregistration.k8s.io/v1",
		"networking.k8s.io/v1", "discovery.k8s.io/v1",
	}
	if options.Workloads {
		groups = append(groups, "rbac.authorization.k8s.io/v1", "admissionregistration.k8s.io/v1", "batch/v1",
			"authentication.k8s.io/v1", "authorization.k8s.io/v1", "storage.k8s.io/v1")
	}
	if options.RealTime {
		// Over minutes, the quick heartbeat costs more than it saves.
		etcd.Configure().Set("heartbeat-interval", "100").Set("election-timeout", "500")
	}
	apiServer.Configure().
		Set("allow-privileged", "true").
		// Without these two, the server needs a default route.
		Set("advertise-address", "127.0.0.1").
		Set("endpoint-reconciler-type", "none").
		Set("authorization-mode", "ABAC").
		Set("authorization-policy-file", "policy.json").
		// The rest saves time. Some admission plug-ins need controllers that do not run here.
		Disable("disable-admission-plugins").
		Set("admission-control", "AlwaysAdmit").
		Set("runtime-config", "api/all=false,"+strings.Join(groups, "=true,")+"=true").
		Set("watch-cache", "false").
		Set("enable-priority-and-fairness", "false").
		Set("max-requests-inflight", "0").
		Set("max-mutating-requests-inflight", "0").
		Set("feature-gates", "APIResponseCompression=false").
		Set("profiling", "false").
		Set("etcd-count-metric-poll-period", "0").
		Set("etcd-db-metric-poll-interval", "0")
	if options.Workloads {
		apiServer.Configure().
			Set("authorization-mode", "ABAC,RBAC").
			Set("admission-control", "NodeRestriction,ValidatingAdmissionPolicy,ValidatingAdmissionWebhook").
			Set("audit-policy-file", "audit.json").
			Set("audit-log-path", "-")
	}
	for name, value := range options.Flags {
		apiServer.Configure().Set(name, value)
	}
	return envtest.ControlPlane{Etcd: etcd, APIServer: apiServer}, errors.Join(
		os.WriteFile(filepath.Join(dir, "policy.json"), []byte(healthPolicy), 0o600),
		os.WriteFile(filepath.Join(dir, "audit.json"), []byte(auditPolicy), 0o600))
}
