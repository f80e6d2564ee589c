package engine

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"

	"al.essio.dev/pkg/shellescape"

	"github.com/mcosim/mcosim/harness/internal/infra/owner"
)

// CLI is an engine's command-line client.
type CLI struct {
	// Name is Podman or Docker.
	Name string
	// Env is what the client needs beyond this process's environment.
	Env []string
}

// Command returns a command that runs the client.
func (c CLI) Command(args ...string) *exec.Cmd {
	cmd := exec.Command(c.Name, args...)
	cmd.Env = append(os.Environ(), c.Env...)
	return cmd
}

// RemovalScript returns a shell script that removes the containers and volumes
// with a label. It serves after a hard kill, when only the client is left.
func (c CLI) RemovalScript(label string) string {
	client := shellescape.QuoteCommand(append(append([]string{"env"}, c.Env...), c.Name))
	force := "--force"
	if c.Name == Podman {
		force += " --time 0"
	}
	return fmt.Sprintf(`set -e
ids=$(%[1]s ps --all --quiet --filter %[2]s)
[ -z "$ids" ] || %[1]s rm %[3]s --volumes $ids
ids=$(%[1]s volume ls --quiet --filter %[2]s)
[ -z "$ids" ] || %[1]s volume rm --force $ids
`, client, shellescape.Quote("label="+label), force)
}

// PodmanCLI returns the podman client. Podman's defaults fail for root in a
// sandbox without systemd, such as a CI job's container, so there it gets
// settings that work, unless the user has chosen some.
func PodmanCLI(o *owner.Owner) (CLI, error) {
	cli := CLI{Name: Podman}
	if _, err := exec.LookPath(Podman); err != nil {
		return cli, fmt.Errorf("podman: %w on PATH", ErrAbsent)
	}
	// The next run's environment may differ, and it must find the same store.
	for _, name := range []string{"CONTAINERS_CONF", "CONTAINERS_STORAGE_CONF"} {
		if value := os.Getenv(name); value != "" {
			cli.Env = append(cli.Env, name+"="+value)
		}
	}
	if runtime.GOOS != "linux" || os.Geteuid() != 0 || exists("/run/systemd/system") ||
		os.Getenv("CONTAINERS_CONF") != "" || exists("/etc/containers/containers.conf") {
		return cli, nil
	}
	settings, err := sandboxSettings()
	if err != nil {
		return cli, err
	}
	path := filepath.Join(o.Dir(), "containers.conf")
	cli.Env = append(cli.Env, "CONTAINERS_CONF="+path)
	if exists(path) {
		return cli, nil
	}
	return cli, os.WriteFile(path, []byte(settings), 0o600)
}

func sandboxSettings() (string, error) {
	// Podman asks for limits above the sandbox's own, which root there cannot raise.
	var files syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_NOFILE, &files); err != nil {
		return "", err
	}
	lines := []string{
		"[containers]",
		fmt.Sprintf(`default_ulimits = ["nofile=%[1]d:%[1]d", "nproc=%[1]d:%[1]d"]`, min(files.Max, 16384)),
		"[engine]",
		`cgroup_manager = "cgroupfs"`,
		`events_logger = "file"`,
	}
	// crun, which podman prefers, refuses hybrid cgroups.
	if _, err := exec.LookPath("runc"); err == nil && !cgroupV2() {
		lines = append(lines, `runtime = "runc"`)
	}
	return strings.Join(lines, "\n") + "\n", nil
}

// cgroupV2 reports whether this is a Linux host with the unified cgroup hierarchy.
func cgroupV2() bool { return exists("/sys/fs/cgroup/cgroup.controllers") }

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
