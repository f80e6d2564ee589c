package cli_test

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcosim/mcosim/internal/must"
)

func TestAClosedPipeEndsARunQuietlyAndLeavesNothing(t *testing.T) {
	reader, writer, err := os.Pipe()
	must.Do(t, err)
	defer writer.Close()
	must.Do(t, reader.Close())
	var stderr bytes.Buffer
	temp := t.TempDir()
	command := exec.CommandContext(t.Context(), "mcosim", "run", "plain-install", "--nodes", "process")
	command.Stdout, command.Stderr, command.Env = writer, &stderr, append(os.Environ(), "TMPDIR="+temp)
	if err := command.Run(); command.ProcessState.ExitCode() != 141 || strings.Contains(stderr.String(), "pipe") {
		t.Errorf("got %v, want a quiet exit 141:\n%s", err, &stderr)
	}
	if left, _ := filepath.Glob(temp + "/mcosim-*"); left != nil {
		t.Errorf("the run left %v", left)
	}
}

func TestAConfigBeyondEtcdsLimitFailsItsCaseAndNotTheHost(t *testing.T) {
	scenario := `
apiVersion: mcosim/v1
kind: Scenario
name: large
release: "4.20"
variants: {fixed: {expect: [healthy]}}
steps:
  - apply:
      - apiVersion: machineconfiguration.openshift.io/v1
        kind: MachineConfig
        metadata: {name: 50-large, labels: {machineconfiguration.openshift.io/role: worker}}
        spec:
          config:
            ignition: {version: 3.2.0}
            storage:
              files:
`
	for i := range 17 {
		scenario += fmt.Sprintf("                - {path: /etc/f%d, contents: {source: \"data:,%s\"}}\n", i, strings.Repeat("a", 100_000))
	}
	dir := t.TempDir()
	out := mcosim(t, 1, "run", "--nodes", "process", "--artifacts", dir, writeFile(t, filepath.Join(dir, "large.yaml"), []byte(scenario)))
	if !bytes.Contains(out, []byte("too large")) {
		t.Errorf("the failure does not name the size:\n%s", out)
	}
}
