package testhost

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/mcosim/mcosim/harness/cli"
	"github.com/mcosim/mcosim/harness/internal/infra/binaries"
	"github.com/mcosim/mcosim/internal/must"
	"github.com/mcosim/mcosim/scenarios"
)

// asMcosim, in its environment, makes the test binary act as mcosim.
const asMcosim = "HYGIENE_ACT_AS_MCOSIM"

// patience only turns a hang into a failure.
const patience = 5 * time.Minute

func TestMain(m *testing.M) {
	if os.Getenv(asMcosim) != "" {
		os.Exit(cli.Main(scenarios.FS(), os.Args[1:], os.Stdout, os.Stderr))
	}
	os.Exit(m.Run())
}

// host is the surroundings of some runs, with a temporary folder of their own.
type host struct {
	t   *testing.T
	tmp string
	env []string
	// wrapper is a command that runs the rest of its arguments.
	wrapper []string
}

func newHost(t *testing.T) *host {
	bin, err := binaries.Ensure(t.Context(), t.Output())
	must.Do(t, err)
	// t.TempDir would be too long a path for podman's socket.
	tmp, err := os.MkdirTemp("", "hygiene")
	must.Do(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(tmp) })
	return &host{t: t, tmp: tmp, env: []string{asMcosim + "=1", "TMPDIR=" + tmp, "KUBEBUILDER_ASSETS=" + bin}}
}

// run is one mcosim process.
type run struct {
	t     *testing.T
	cmd   *exec.Cmd
	ended chan struct{}

	mu     sync.Mutex
	output bytes.Buffer
}

func (h *host) start(args ...string) *run {
	self, err := os.Executable()
	must.Do(h.t, err)
	argv := append(append(h.wrapper[:len(h.wrapper):len(h.wrapper)], self), args...)
	r := &run{t: h.t, cmd: exec.CommandContext(h.t.Context(), argv[0], argv[1:]...), ended: make(chan struct{})}
	r.cmd.Env, r.cmd.Dir = append(os.Environ(), h.env...), h.t.TempDir()
	r.cmd.Stdout, r.cmd.Stderr = r, r
	must.Do(h.t, r.cmd.Start())
	go func() {
		_ = r.cmd.Wait()
		close(r.ended)
	}()
	return r
}

func (r *run) Write(data []byte) (int, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.output.Write(data)
}

func (r *run) String() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.output.String()
}

func (r *run) said(text string) bool { return strings.Contains(r.String(), text) }

func (r *run) holds() bool { return r.said("until Ctrl-C") }

// reach waits for a stage of the run.
func (r *run) reach(stage func() bool) {
	r.t.Helper()
	if !becomes(stage, r.ended) {
		r.t.Fatalf("the run did not reach its stage:\n%s", r)
	}
}

// exit waits for the run's end, and returns its exit code or -1 for a signal.
func (r *run) exit() int {
	r.t.Helper()
	select {
	case <-r.ended:
	case <-time.After(patience):
		r.t.Fatalf("the run hangs:\n%s", r)
	}
	return r.cmd.ProcessState.ExitCode()
}

func (r *run) wantExit(code int, texts ...string) {
	r.t.Helper()
	if got := r.exit(); got != code {
		r.t.Errorf("exit %d, want %d:\n%s", got, code, r)
	}
	for _, text := range texts {
		if !r.said(text) {
			r.t.Errorf("the output lacks %q:\n%s", text, r)
		}
	}
}

// becomes polls, since no event tells of another process's files and children.
func becomes(condition func() bool, giveUp <-chan struct{}) bool {
	ticker := time.NewTicker(10 * time.Millisecond)
	defer ticker.Stop()
	for deadline := time.After(patience); !condition(); {
		select {
		case <-ticker.C:
		case <-giveUp:
			return false
		case <-deadline:
			return false
		}
	}
	return true
}

// processes returns, by process ID, the command lines of all that the host's runs
// have started: whatever has their temporary folder in its environment or works in it.
func (h *host) processes() map[int]string {
	found := map[int]string{}
	dirs, _ := filepath.Glob("/proc/[0-9]*")
	for _, dir := range dirs {
		cwd, _ := os.Readlink(dir + "/cwd")
		environ, _ := os.ReadFile(dir + "/environ")
		if strings.HasPrefix(cwd, h.tmp+"/") || bytes.Contains(environ, []byte("TMPDIR="+h.tmp+"\x00")) {
			pid, _ := strconv.Atoi(filepath.Base(dir))
			cmdline, _ := os.ReadFile(dir + "/cmdline")
			found[pid] = strings.ReplaceAll(string(cmdline), "\x00", " ")
		}
	}
	return found
}

// pidOf returns the ID of a process whose command line has this text, or 0.
func (h *host) pidOf(text string) int {
	for pid, cmdline := range h.processes() {
		if strings.Contains(cmdline, text) {
			return pid
		}
	}
	return 0
}

func (h *host) folders() []string {
	entries, _ := filepath.Glob(h.tmp + "/*")
	return entries
}

// owners returns the IDs of the runs that have claimed a folder. A folder has another name until it is locked.
func (h *host) owners() (ids []string) {
	claimed, _ := filepath.Glob(h.tmp + "/mcosim-??????-????????")
	for _, folder := range claimed {
		ids = append(ids, strings.TrimPrefix(filepath.Base(folder), "mcosim-"))
	}
	return ids
}

func (h *host) wantNoProcesses() {
	h.t.Helper()
	if !becomes(func() bool { return len(h.processes()) == 0 }, nil) {
		h.t.Errorf("processes are left: %v", h.processes())
	}
}

func (h *host) wantNothingLeft() {
	h.t.Helper()
	h.wantNoProcesses()
	if left := h.folders(); len(left) > 0 {
		h.t.Errorf("files are left: %q", left)
	}
}

// oneCase returns the arguments for a short run with process nodes, unless more says otherwise.
func oneCase(more ...string) []string {
	return append([]string{"run", "featuregate-day0", "--variant", "bug", "--nodes", "process"}, more...)
}
