package loopback

import (
	"net"
	"strings"
	"testing"
)

func TestDialTakesOnlyLoopbackAddresses(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	_, port, _ := net.SplitHostPort(listener.Addr().String())
	// Each of these would reach the listener if it were let through.
	for host, allowed := range map[string]bool{"127.0.0.1": true, "0.0.0.0": false, "localhost": false} {
		conn, err := Dial(t.Context(), "tcp", net.JoinHostPort(host, port))
		if err == nil {
			conn.Close()
		}
		if (err == nil) != allowed {
			t.Errorf("Dial(%s) = %v", host, err)
		}
	}
}

func TestConfigTakesOnlyInlineCredentials(t *testing.T) {
	config, err := Config([]byte(`
current-context: c
contexts: [{name: c, context: {cluster: c, user: u}}]
clusters: [{name: c, cluster: {server: "https://127.0.0.1:1", certificate-authority: ca.crt}}]
users: [{name: u, user: {token: t, tokenFile: token, exec: {command: plugin}}}]`))
	if err != nil {
		t.Fatal(err)
	}
	if config.BearerToken != "t" || config.BearerTokenFile != "" || config.CAFile != "" || config.ExecProvider != nil {
		t.Errorf("got %v", config)
	}
	if _, err := Config([]byte("current-context: absent")); err == nil || !strings.Contains(err.Error(), "no current context") {
		t.Errorf("got %v", err)
	}
}
