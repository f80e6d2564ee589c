package upstream

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"

	"github.com/mcosim/mcosim/harness/internal/component"
	"github.com/mcosim/mcosim/harness/internal/infra/owner"
	"github.com/mcosim/mcosim/harness/internal/infra/tail"
	"github.com/mcosim/mcosim/internal/exit"
	"github.com/mcosim/mcosim/internal/manifest"
	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/sim/bootstrap"
	"github.com/mcosim/mcosim/sim/release"
)

const (
	// Both are relative, so that messages do not change with the temporary folder.
	manifestDir, outputDir = "manifests", "bootstrap"

	// fixedTemplates is where `bootstrap` looks if it has no --templates.
	fixedTemplates = "/etc/mcc/templates"
	// refusalMark precedes the reason for which `bootstrap` gave up.
	refusalMark = "error running MCC[BOOTSTRAP]: "
	// mountFailed is the exit code of a failure to supply fixedTemplates.
	mountFailed = 125
)

func (c *controller) Bootstrap(ctx context.Context, host *component.BootstrapHost) (err error) {
	if host.Rendered, err = inputsOf(host.Files); err != nil {
		return component.Refuse(err)
	}
	o, err := owner.Claim()
	if err != nil {
		return err
	}
	defer o.Close()
	if err := writeFlat(filepath.Join(o.Dir(), manifestDir), host.Files); err != nil {
		return err
	}
	if host.Rendered.Log, err = c.bootstrap.render(ctx, o.Dir(), host.Profile); err != nil {
		return err
	}
	if err := readOutput(filepath.Join(o.Dir(), outputDir), &host.Rendered); err != nil {
		return exit.Environment.Errorf("`%s bootstrap` succeeded, but %w", c.bootstrap.binary, err)
	}
	return nil
}

// inputsOf returns what is known before the render. The generated sources never
// are: the controller does not write them out.
func inputsOf(files []manifest.File) (bootstrap.Output, error) {
	out := bootstrap.Output{Files: map[mco.Ref]string{}}
	for _, file := range files {
		documents, err := manifest.Parse(file)
		if err != nil {
			return out, err
		}
		objects, err := typed(documents)
		if err != nil {
			return out, err
		}
		for _, object := range objects {
			out.Files[mco.RefOf(object)] = file.Name
		}
		out.Inputs = append(out.Inputs, objects...)
	}
	out.ControllerConfig = mco.Find[*mcfgv1.ControllerConfig](out.Inputs, mco.ControllerConfigName)
	return out, nil
}

func typed(documents []manifest.Document) (mco.Objects, error) {
	var objects mco.Objects
	for _, document := range documents {
		object, err := document.Object()
		if err != nil {
			return nil, err
		}
		if object != nil {
			objects = append(objects, object)
		}
	}
	return objects, nil
}

// writeFlat copies files into one folder, as the bootstrap host does.
func writeFlat(dir string, files []manifest.File) error {
	if err := os.Mkdir(dir, 0o700); err != nil {
		return err
	}
	for _, file := range files {
		if err := os.WriteFile(filepath.Join(dir, path.Base(file.Name)), file.Data, 0o600); err != nil {
			return err
		}
	}
	return nil
}

func (b *build) render(ctx context.Context, dir string, p *release.Profile) (log []string, err error) {
	cmd, err := b.bootstrapCommand("bootstrap", "--manifest-dir", manifestDir, "--dest-dir", outputDir,
		"--pull-secret", path.Join(manifestDir, path.Base(bootstrap.PullSecretFile)))
	if err != nil {
		return nil, err
	}
	var stderr strings.Builder
	var end tail.Buffer
	cmd.Stderr = io.MultiWriter(&stderr, &end)
	confine(cmd, dir, p)
	err = owner.Run(ctx, cmd)

	for line := range strings.Lines(stderr.String()) {
		// Other lines continue a dump of a whole object or of every goroutine.
		if _, message, ok := splitLogLine(strings.TrimSpace(line)); ok {
			log = append(log, message)
			if reason, refused := strings.CutPrefix(message, refusalMark); refused && err != nil {
				return log, component.Refuse(errors.New(reason))
			}
		}
	}
	switch {
	case err == nil || ctx.Err() != nil:
		return log, err
	case cmd.Path != b.binary && (cmd.ProcessState == nil || cmd.ProcessState.ExitCode() == mountFailed):
		return log, b.noNamespace(err)
	case cmd.ProcessState == nil:
		return log, exit.Environment.Wrap(err)
	}
	return log, exit.Environment.Errorf("the controller died in bootstrap (%s). The end of its log:\n%s", cmd.ProcessState, endOfLog(&end))
}

func (b *build) bootstrapCommand(args ...string) (*exec.Cmd, error) {
	if strings.Contains(b.bootstrapHelp, "--templates") {
		return exec.Command(b.binary, append(args, "--templates", b.templates)...), nil
	}
	if b.templates == fixedTemplates {
		return exec.Command(b.binary, args...), nil
	}
	cmd, err := withPrivateTemplates(b.templates, b.binary, args)
	if err != nil {
		return nil, b.noNamespace(err)
	}
	return cmd, nil
}

func (b *build) noNamespace(err error) error {
	return exit.Environment.Errorf("this controller's bootstrap reads only %[1]s, and this host allows no private mount namespace in which to supply it: %[2]w\n"+
		"Allow unprivileged user namespaces, or copy %[3]s to %[1]s and name that folder instead", fixedTemplates, err, b.templates)
}

// unreadable drops the code of err: this is no input of the user's.
func unreadable(err error) error { return errors.New("its output cannot be read: " + err.Error()) }

func readOutput(dir string, out *bootstrap.Output) error {
	documents, _, err := manifest.Read(filepath.Join(dir, "machine-pools"), filepath.Join(dir, "machine-configs"))
	if err != nil {
		return unreadable(err)
	}
	objects, err := typed(documents)
	if err != nil {
		return unreadable(err)
	}
	out.Pools, out.Rendered = mco.All[*mcfgv1.MachineConfigPool](objects), mco.All[*mcfgv1.MachineConfig](objects)
	for _, input := range mco.All[*mcfgv1.MachineConfigPool](out.Inputs) {
		pool := mco.Find[*mcfgv1.MachineConfigPool](objects, input.Name)
		if pool == nil || mco.Find[*mcfgv1.MachineConfig](objects, pool.Status.Configuration.Name) == nil {
			return fmt.Errorf("it rendered nothing for pool %s", input.Name)
		}
		// 4.1 has only the status.
		pool.Spec.Configuration.Name = pool.Status.Configuration.Name
	}
	return nil
}
