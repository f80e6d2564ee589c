package term

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/mcosim/mcosim/harness/internal/result"
)

func TestIdenticalCausesAreJoined(t *testing.T) {
	input := &result.Input{Kind: "Proxy", Name: "cluster", Field: "status.noProxy", File: "proxy.yaml"}
	var out Printer
	out.Causes("", []result.Cause{
		{Path: "crio.service", Change: result.Content, Diff: " drop-in a.conf:\n+NO_PROXY: .svc", MachineConfig: "00-master", Input: input},
		{Path: "pivot.service", Change: result.Content, Diff: "+NO_PROXY: .svc", MachineConfig: "00-master", Input: input},
		{Path: "/\x1b[2J\n", Change: result.Mode, Diff: "-mode: 0644"},
	})
	want := `crio.service  content differs
pivot.service
  + NO_PROXY: .svc
  MachineConfig  00-master
  input          Proxy/cluster status.noProxy (proxy.yaml)
/\x1b[2J\n  only the mode differs
  - mode: 0644
`
	if diff := cmp.Diff(want, out.String()); diff != "" {
		t.Error(diff)
	}
}
