// Package loopback makes clients that reach this host and nothing else,
// whatever the proxy variables or a scenario's files say.
package loopback

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"path/filepath"

	"github.com/go-logr/logr"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/mcosim/mcosim/internal/mco"
)

// Dial connects to a loopback IP address. It resolves no names.
func Dial(ctx context.Context, network, address string) (net.Conn, error) {
	if parsed, err := netip.ParseAddrPort(address); err != nil || !parsed.Addr().IsLoopback() {
		return nil, fmt.Errorf("%s is not a loopback address", address)
	}
	return new(net.Dialer).DialContext(ctx, network, address)
}

// DialSocket connects to a Unix socket, even if its path is too long for an address.
func DialSocket(ctx context.Context, path string) (net.Conn, error) {
	const longestAddress = 103
	if len(path) > longestAddress {
		dir, err := os.MkdirTemp("/tmp", "mcosim-link")
		if err != nil {
			return nil, err
		}
		defer os.RemoveAll(dir)
		link := filepath.Join(dir, "socket")
		if err := os.Symlink(path, link); err != nil {
			return nil, err
		}
		path = link
	}
	return new(net.Dialer).DialContext(ctx, "unix", path)
}

// Transport returns an HTTP transport that keeps no connection open.
func Transport() http.RoundTripper {
	return &http.Transport{DialContext: Dial, DisableKeepAlives: true}
}

// Config returns client settings, without a rate limit, for the current context
// of a kubeconfig. It takes only the credentials written in the kubeconfig
// itself, so it reads no file and runs no plug-in.
func Config(kubeconfig []byte) (*rest.Config, error) {
	file, err := clientcmd.Load(kubeconfig)
	if err != nil {
		return nil, fmt.Errorf("read kubeconfig: %w", err)
	}
	current := file.Contexts[file.CurrentContext]
	if current == nil || file.Clusters[current.Cluster] == nil || file.AuthInfos[current.AuthInfo] == nil {
		return nil, errors.New("read kubeconfig: no current context with a cluster and a user")
	}
	cluster, user := file.Clusters[current.Cluster], file.AuthInfos[current.AuthInfo]
	return &rest.Config{
		Host:        cluster.Server,
		BearerToken: user.Token,
		TLSClientConfig: rest.TLSClientConfig{
			CAData:   cluster.CertificateAuthorityData,
			CertData: user.ClientCertificateData,
			KeyData:  user.ClientKeyData,
		},
		QPS:                -1,
		DisableCompression: true,
		WarningHandler:     rest.NoWarnings{},
		Dial:               Dial,
		Proxy:              func(*http.Request) (*url.URL, error) { return nil, nil },
	}, nil
}

// WithUser returns a kubeconfig whose user has been changed by edit.
func WithUser(kubeconfig []byte, edit func(*clientcmdapi.AuthInfo)) ([]byte, error) {
	file, err := clientcmd.Load(kubeconfig)
	if err != nil {
		return nil, fmt.Errorf("read kubeconfig: %w", err)
	}
	for _, user := range file.AuthInfos {
		edit(user)
	}
	return clientcmd.Write(*file)
}

// Connect returns a client for mco.Kinds with the settings of Config.
func Connect(kubeconfig []byte) (client.Client, error) {
	config, err := Config(kubeconfig)
	if err != nil {
		return nil, err
	}
	// The default logger prints a stack trace if the program has not set one up.
	return client.New(config, client.Options{Scheme: mco.Scheme(), Mapper: mco.RESTMapper(), Log: logr.New(log.NullLogSink{})})
}
