package upstream

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/mcosim/mcosim/harness/internal/component"
	"github.com/mcosim/mcosim/harness/internal/infra/owner"
	"github.com/mcosim/mcosim/harness/internal/infra/sandbox"
	"github.com/mcosim/mcosim/internal/exit"
	"github.com/mcosim/mcosim/internal/mco"
)

const (
	answerTimeout = 30 * time.Second
	answerLimit   = 64 << 10
)

// versionLine is what `version` prints. A build without linker flags has words for a commit.
var versionLine = regexp.MustCompile(`(?m)^MachineConfig(\w+) (\S+?)-([0-9a-f]{7,40}|was-not-built-properly)$`)

// build is one binary with its templates.
type build struct {
	// name is that of its component.
	name              string
	binary, templates string
	version, commit   string
	// bootstrapHelp and startHelp tell which flags this build has.
	bootstrapHelp, startHelp string
	// isolated says that `start` gets a network of its own, so that not even its metrics can be reached.
	isolated bool
}

// examine is examineProgram for a controller, which has templates.
func examine(ctx context.Context, binary, templates string) (*build, error) {
	b, err := examineProgram(ctx, component.ControllerName, binary)
	if err != nil {
		return nil, err
	}
	b.templates, err = findTemplates(templates)
	return b, exit.BadInput.Wrap(err)
}

// examineProgram asks a binary for its version and its flags.
func examineProgram(ctx context.Context, name, binary string) (_ *build, err error) {
	b := &build{name: name}
	if b.binary, err = findBinary(binary); err != nil {
		return nil, exit.BadInput.Wrap(err)
	}
	answer, err := b.ask(ctx, "version")
	found := versionLine.FindStringSubmatch(answer)
	switch {
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case err != nil && strings.Contains(err.Error(), "goroutine "):
		return nil, exit.Environment.Errorf("%s crashes as it starts, as an old release does when built with a newer Go: %w", binary, err)
	case err != nil:
		return nil, exit.BadInput.Errorf("%s is not a working %s: asked for its version, %w", binary, binaryName(name), err)
	case found == nil || strings.ToLower(found[1]) != name:
		line, _, _ := strings.Cut(answer, "\n")
		return nil, exit.BadInput.Errorf("%s is not a %s: asked for its version, it printed %.80q", binary, binaryName(name), line)
	}
	b.version, b.commit = found[2], found[3]
	if b.bootstrapHelp, err = b.ask(ctx, "bootstrap", "--help"); err == nil {
		b.startHelp, err = b.ask(ctx, "start", "--help")
	}
	if err != nil {
		return nil, exit.Environment.Errorf("asking %s for its flags: %w", binary, err)
	}
	// A script needs the host's shell, which a sandbox lacks.
	_, notNative := sandbox.Loader(b.binary)
	b.isolated = notNative == nil && sandbox.Check(ctx) == nil
	return b, nil
}

// findBinary takes a path, and never searches PATH: another build may be there.
func findBinary(path string) (string, error) {
	switch info, err := os.Stat(path); {
	case err != nil:
		return "", fmt.Errorf("no machine-config-controller at %s: %w", path, errors.Unwrap(err))
	case info.IsDir():
		return "", fmt.Errorf("%s is a folder; name the machine-config-controller binary itself", path)
	case info.Mode()&0o111 == 0:
		return "", fmt.Errorf("%s is not executable", path)
	}
	return filepath.Abs(path)
}

// findTemplates insists on files for both roles: without any, the controller
// would render the same next to nothing on both sides.
func findTemplates(dir string) (string, error) {
	if _, err := os.Stat(dir); err != nil {
		return "", fmt.Errorf("no templates at %s: %w", dir, errors.Unwrap(err))
	}
	for _, role := range []string{mco.Master, mco.Worker} {
		if files, _ := fs.Glob(os.DirFS(dir), role+"/*/*/files/*"); len(files) == 0 {
			return "", fmt.Errorf("%s has no templates for the role %s; name the templates folder of the controller's own commit", dir, role)
		}
	}
	return filepath.Abs(dir)
}

func (b *build) ask(ctx context.Context, args ...string) (string, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, answerTimeout, fmt.Errorf("it gave no answer in %s", answerTimeout))
	defer cancel()
	var answer head
	cmd := exec.Command(b.binary, args...)
	cmd.Env, cmd.Stdout = []string{}, &answer
	err := owner.Run(ctx, cmd)
	return string(answer), err
}

// head keeps the start of an answer: the wrong program may never stop printing.
type head []byte

func (h *head) Write(data []byte) (int, error) {
	if len(*h) > answerLimit {
		return 0, errors.New("too long")
	}
	*h = append(*h, data...)
	return len(data), nil
}

func (b *build) String() string { return fmt.Sprintf("%s at %.9s", b.version, b.commit) }
