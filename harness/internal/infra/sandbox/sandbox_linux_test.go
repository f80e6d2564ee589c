package sandbox_test

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcosim/mcosim/harness/internal/dev/testhost"
	"github.com/mcosim/mcosim/harness/internal/infra/owner"
	"github.com/mcosim/mcosim/harness/internal/infra/sandbox"
	"github.com/mcosim/mcosim/internal/reexec"
)

// shell runs a script in a sandbox that has this host's shell, which is linked dynamically, and nothing else.
func shell(t *testing.T, root, script string, mounts map[string]string) (string, error) {
	t.Helper()
	testhost.RequireSandbox(t)
	libraries, err := sandbox.Libraries(t.Context(), "/bin/sh")
	if err != nil {
		t.Fatal(err)
	}
	for _, file := range append(libraries, "/bin/sh") {
		mounts[file] = file
	}
	cmd, err := sandbox.Command(sandbox.Spec{Root: root, Mounts: mounts, Command: []string{"/bin/sh", "-c", script}})
	if err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	cmd.Stdout = &out
	err = owner.Run(t.Context(), cmd)
	return out.String(), err
}

func TestAProgramSeesOnlyItsRoot(t *testing.T) {
	root, outside := t.TempDir(), filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(outside, []byte("mine\n"), 0o666); err != nil {
		t.Fatal(err)
	}
	out, err := shell(t, root, `echo $$; read line </lent; echo $line; echo x >/lent || echo read-only; test -e `+outside+` || echo hidden; echo x >/made`,
		map[string]string{"/lent": outside})
	if want := "1\nmine\nread-only\nhidden\n"; err != nil || out != want {
		t.Errorf("got %q, %v; want %q", out, err, want)
	}
	if _, err := os.Stat(filepath.Join(root, "made")); err != nil {
		t.Error(err)
	}
}

func TestAMountNeverFollowsALinkOutOfTheRoot(t *testing.T) {
	root, outside := t.TempDir(), t.TempDir()
	if err := os.Symlink(outside, filepath.Join(root, "dev")); err != nil {
		t.Fatal(err)
	}
	_, err := shell(t, root, "true", map[string]string{os.DevNull: os.DevNull})
	if made, _ := os.ReadDir(outside); err == nil || len(made) > 0 {
		t.Errorf("got %v, and outside the root %v", err, made)
	}
}

// This test binary stands in for a harness, whose sandbox holds its standard output.
func init() {
	reexec.Handle("doomed-harness", func(args []string) int {
		mounts := map[string]string{}
		for _, file := range args[1:] {
			mounts[file] = file
		}
		cmd, err := sandbox.Command(sandbox.Spec{Root: args[0], Mounts: mounts, Command: []string{"/bin/sh", "-c", "echo up; while :; do :; done"}})
		if err == nil {
			cmd.Stdout = os.Stdout
			err = owner.Run(context.Background(), cmd)
		}
		fmt.Println(err)
		return 1
	})
}

func TestASandboxDiesWithAKilledHarness(t *testing.T) {
	testhost.RequireSandbox(t)
	libraries, err := sandbox.Libraries(t.Context(), "/bin/sh")
	if err != nil {
		t.Fatal(err)
	}
	harness, _ := reexec.Command("doomed-harness", append([]string{t.TempDir(), "/bin/sh"}, libraries...)...)
	output, _ := harness.StdoutPipe()
	if err := harness.Start(); err != nil {
		t.Fatal(err)
	}
	lines := bufio.NewReader(output)
	if line, _ := lines.ReadString('\n'); line != "up\n" {
		t.Errorf("the sandbox said %q", line)
	}
	_ = harness.Process.Kill()
	if rest, err := io.ReadAll(lines); err != nil || len(rest) > 0 { // this ends only when the sandbox has
		t.Errorf("got %q, %v", rest, err)
	}
	_ = harness.Wait()
}
