package upstream_test

import (
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"path/filepath"
	"testing"

	"github.com/mcosim/mcosim/harness/internal/component"
	"github.com/mcosim/mcosim/harness/internal/component/upstream"
	"github.com/mcosim/mcosim/harness/internal/dev/testhost"
	"github.com/mcosim/mcosim/internal/manifest"
	"github.com/mcosim/mcosim/internal/must"
	"github.com/mcosim/mcosim/internal/release"
)

const standInServer = "machine-config-server"

// serveStandIn is NOT a real server. Asked for /bind/PORT, it says whether that port is free in its network.
func serveStandIn(args []string) int {
	if args[0] == "version" || args[len(args)-1] == "--help" {
		fmt.Println("MachineConfigServer v4.20.0-" + standInCommit)
		return 0
	}
	fmt.Fprintln(os.Stderr, http.ListenAndServe("127.0.0.1:22624", http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if _, err := net.Listen("tcp", "127.0.0.1:"+path.Base(request.URL.Path)); err != nil {
			http.Error(w, err.Error(), http.StatusConflict)
		}
	})))
	return 1
}

func TestServerHasANetworkOfItsOwnAndEndsWithTheCase(t *testing.T) {
	testhost.RequireSandbox(t)
	self, err := os.Executable()
	must.Do(t, err)
	dir := t.TempDir()
	must.Do(t, os.Symlink(self, filepath.Join(dir, standInServer)))
	components, err := upstream.Open(t.Context(), upstream.Options{Path: dir, Release: "4.20"})
	must.Do(t, err)
	profile, err := release.Load("4.20")
	must.Do(t, err)
	var stop func() error
	host := &component.BootstrapHost{
		Profile: profile, Output: []manifest.File{},
		Logger: func(string) component.Logf { return t.Logf }, ErrorLogger: func(string) component.Logf { return t.Logf },
		Defer: func(f func() error) { stop = f },
	}
	must.Do(t, components.Server.Bootstrap(t.Context(), host))

	taken, err := net.Listen("tcp", "127.0.0.1:0")
	must.Do(t, err)
	defer taken.Close()
	_, port, _ := net.SplitHostPort(taken.Addr().String())
	ask := func() *httptest.ResponseRecorder {
		answer := httptest.NewRecorder()
		host.Server.ServeHTTP(answer, httptest.NewRequest(http.MethodGet, "/bind/"+port, nil))
		return answer
	}
	if answer := ask(); answer.Code != http.StatusOK {
		t.Errorf("the server shares the host's network: %d %s", answer.Code, answer.Body)
	}
	must.Do(t, stop())
	if answer := ask(); answer.Code != http.StatusBadGateway {
		t.Errorf("the server answers %d after the case", answer.Code)
	}
}
