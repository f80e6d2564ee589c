package cli

import (
	"testing"

	"github.com/mcosim/mcosim/harness/internal/component/upstream"
	"github.com/mcosim/mcosim/harness/internal/scenario"
)

// A host that needs an engine to confine the daemon needs it for the replay too.
func TestAReplayRunsWhereTheGateDid(t *testing.T) {
	s := &scenario.Scenario{Name: "mine"}
	s.File = "my bug.yaml"
	got := new(app).replayCommand(s.Case("fixed", ""), upstream.Options{Path: "build", Nodes: "podman", Real: []string{"server", "daemon"}})
	if want := "mcosim run 'my bug.yaml' --variant fixed --nodes podman --mco build --real server,daemon"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
