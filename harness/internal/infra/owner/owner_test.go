package owner

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/mcosim/mcosim/internal/must"
	"github.com/mcosim/mcosim/internal/reexec"
)

const victimName = "victim"

func TestMain(m *testing.M) {
	reexec.Handle(victimName, func(args []string) int { runVictim(args[0]); return 0 })
	os.Exit(m.Run())
}

// runVictim is a run with a child, a grandchild and a clean-up. All of them
// hold its standard output, so the end of that shows that all have ended.
func runVictim(cleanup string) {
	o, err := Claim()
	if err != nil {
		panic(err)
	}
	child := exec.Command(shell, "-c", "sleep 600 & echo $0; wait", o.ID())
	child.Stdout = os.Stdout
	if _, err := o.Defer(cleanup); err != nil {
		panic(err)
	}
	if _, err := o.Start(child); err != nil {
		panic(err)
	}
	_, _ = io.Copy(io.Discard, os.Stdin)
	panic("told to")
}

type victim struct {
	cmd    *exec.Cmd
	id     string
	stdin  io.Closer
	stdout io.Reader
}

func startVictim(t *testing.T, cleanup string) victim {
	cmd, err := reexec.Command(victimName, cleanup)
	must.Do(t, err)
	stdin, err := cmd.StdinPipe()
	must.Do(t, err)
	stdout, err := cmd.StdoutPipe()
	must.Do(t, err)
	must.Do(t, cmd.Start())
	id, err := bufio.NewReader(stdout).ReadString('\n')
	must.Do(t, err)
	return victim{cmd, strings.TrimSpace(id), stdin, stdout}
}

func (v victim) awaitAll() {
	_, _ = io.Copy(io.Discard, v.stdout)
	_ = v.cmd.Wait()
}

func mustClaim(t *testing.T) *Owner {
	o, err := Claim()
	must.Do(t, err)
	t.Cleanup(func() { must.Do(t, o.Close()) })
	return o
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func TestNothingOutlivesItsOwner(t *testing.T) {
	for name, end := range map[string]func(victim) error{
		"kill":      func(v victim) error { return v.cmd.Process.Kill() },
		"terminate": func(v victim) error { return v.cmd.Process.Signal(syscall.SIGTERM) },
		"panic":     func(v victim) error { return v.stdin.Close() },
	} {
		t.Run(name, func(t *testing.T) {
			t.Setenv("TMPDIR", t.TempDir())
			fifo := filepath.Join(t.TempDir(), "fifo")
			must.Do(t, syscall.Mkfifo(fifo, 0o600))
			reports, err := os.OpenFile(fifo, os.O_RDWR, 0)
			must.Do(t, err)
			defer reports.Close()
			cleanups := bufio.NewScanner(reports)

			v := startVictim(t, fmt.Sprintf("echo cleaned >%q", fifo))
			bystander := mustClaim(t)
			if !exists(bystander.dirOf(v.id)) || bystander.Dead(v.id) {
				t.Fatal("a live owner was taken for dead")
			}
			must.Do(t, end(v))
			v.awaitAll()
			cleanups.Scan() // at once
			if !bystander.Dead(v.id) {
				t.Error("a dead owner was taken for alive")
			}
			mustClaim(t)
			cleanups.Scan() // and in the next run
			if exists(bystander.dirOf(v.id)) || !exists(bystander.Dir()) {
				t.Error("the next run did not remove just the dead owner's folder")
			}
		})
	}
}

func TestSweepTouchesNothingElse(t *testing.T) {
	base := t.TempDir()
	t.Setenv("TMPDIR", base)
	for name, mode := range map[string]os.FileMode{"mcosim-notes": 0o700, "other": 0o700, "mcosim-000000-aaaaaaaa": 0o755} {
		must.Do(t, os.Mkdir(filepath.Join(base, name), mode))
		must.Do(t, os.Chmod(filepath.Join(base, name), mode))
	}
	must.Do(t, os.Symlink("other", filepath.Join(base, "mcosim-000000-bbbbbbbb")))
	o := mustClaim(t)
	if entries, _ := os.ReadDir(base); len(entries) != 5 {
		t.Errorf("left %v", entries)
	}
	for _, id := range []string{o.ID(), "", "../other", "000000-cccccccc"} {
		if o.Dead(id) {
			t.Errorf("Dead(%q) = true", id)
		}
	}
}

func TestOwnersClaimSideBySide(t *testing.T) {
	t.Setenv("TMPDIR", t.TempDir())
	var claims sync.WaitGroup
	owners := make([]*Owner, 32)
	errs := make([]error, len(owners))
	for i := range owners {
		claims.Go(func() { owners[i], errs[i] = Claim() })
	}
	claims.Wait()
	must.Do(t, errors.Join(errs...))
	for _, o := range owners {
		if !exists(filepath.Join(o.Dir(), lockName)) {
			t.Errorf("%s was swept while alive", o.ID())
		}
		must.Do(t, o.Close())
	}
}

func TestClose(t *testing.T) {
	o, marks := mustClaim(t), t.TempDir()
	child, err := o.Start(exec.Command("sleep", "600"))
	must.Do(t, err)
	_, err = o.Defer(fmt.Sprintf("touch %q/ran", marks))
	must.Do(t, err)
	dismissed, err := o.Defer(fmt.Sprintf("touch %q/dismissed", marks))
	must.Do(t, err)
	dismissed.Dismiss()
	must.Do(t, o.Close())
	if !child.Ended() || exists(o.Dir()) || !exists(marks+"/ran") || exists(marks+"/dismissed") {
		t.Error("Close must end the child, remove the folder and run just the standing clean-up")
	}
}

func TestRun(t *testing.T) {
	err := Run(t.Context(), exec.Command(shell, "-c", "seq 100000; echo why >&2; exit 7"))
	if failed, ok := errors.AsType[*exec.ExitError](err); !ok || failed.ExitCode() != 7 {
		t.Fatalf("got %v, want exit status 7", err)
	}
	if text := err.Error(); !strings.HasSuffix(text, "100000\n    why") || strings.Count(text, "\n") != 20 {
		t.Errorf("got %q, want the last lines", text)
	}

	err = Run(t.Context(), exec.Command(shell, "-c", "seq 100; echo 'panic: why'; seq 100; exit 2"))
	if err == nil || !strings.Contains(err.Error(), "panic: why") {
		t.Errorf("got %v, want the reason for the crash", err)
	}

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := Run(ctx, exec.Command("sleep", "600")); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want the context's error", err)
	}
}

func TestClaimWithoutTemporaryFolder(t *testing.T) {
	t.Setenv("TMPDIR", filepath.Join(t.TempDir(), "absent"))
	if _, err := Claim(); err == nil || !strings.Contains(err.Error(), "Set TMPDIR") {
		t.Errorf("got %v, want the cure", err)
	}
}
