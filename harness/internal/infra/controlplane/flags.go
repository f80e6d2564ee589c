package controlplane

import (
	"fmt"
	"strings"
)

// etcdFlags put etcd on sockets in its private working folder, where no other
// user can reach it and no port can clash.
func etcdFlags() []string {
	return []string{
		"--data-dir=etcd",
		"--listen-client-urls=unix://" + etcdSocket,
		"--advertise-client-urls=unix://" + etcdSocket,
		"--listen-peer-urls=unix://" + etcdPeerSocket,
		"--initial-advertise-peer-urls=unix://" + etcdPeerSocket,
		"--initial-cluster=default=unix://" + etcdPeerSocket,
		"--logger=zap",
		"--log-level=error",
		"--unsafe-no-fsync",
		// A lone member still waits for an election before it serves.
		"--heartbeat-interval=10",
		"--election-timeout=50",
	}
}

func apiServerFlags(port int, realController bool) []string {
	groups := []string{"api/v1", "policy/v1", "coordination.k8s.io/v1", "apiextensions.k8s.io/v1", "apiregistration.k8s.io/v1", "networking.k8s.io/v1", "discovery.k8s.io/v1"}
	if realController {
		groups = append(groups, "apps/v1")
	}
	return []string{
		"--etcd-servers=unix://" + etcdSocket,
		"--bind-address=127.0.0.1",
		fmt.Sprint("--secure-port=", port),
		// Without these two, the server needs a default route.
		"--advertise-address=127.0.0.1",
		"--endpoint-reconciler-type=none",
		"--service-cluster-ip-range=10.0.0.0/24",

		"--tls-cert-file=" + certFile,
		"--tls-private-key-file=" + keyFile,
		"--token-auth-file=" + tokenFile,
		"--anonymous-auth=false",
		"--authorization-mode=AlwaysAllow",
		"--service-account-issuer=https://mcosim.invalid",
		"--service-account-key-file=" + keyFile,
		"--service-account-signing-key-file=" + keyFile,

		// The rest saves time. No admission plug-in bears on the operator, and
		// some need controllers that do not run here.
		"--admission-control=AlwaysAdmit",
		"--runtime-config=api/all=false," + strings.Join(groups, "=true,") + "=true",
		"--watch-cache=false",
		"--enable-priority-and-fairness=false",
		"--max-requests-inflight=0",
		"--max-mutating-requests-inflight=0",
		"--profiling=false",
		"--etcd-count-metric-poll-period=0",
		"--etcd-db-metric-poll-interval=0",
	}
}
