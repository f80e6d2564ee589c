package upstream

import (
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/mcosim/mcosim/harness/internal/component"
	"github.com/mcosim/mcosim/internal/manifest"
	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/sim/bootstrap"
	"github.com/mcosim/mcosim/sim/render"
)

const (
	// Both are relative, so that messages do not change with the temporary folder.
	manifestDir, outputDir = "manifests", "bootstrap"

	// fixedTemplates is where `bootstrap` looks if it has no --templates.
	fixedTemplates = "/etc/mcc/templates"
	// refusalMark precedes the reason for which `bootstrap` gave up.
	refusalMark = "error running MCC[BOOTSTRAP]: "
)

func (c *controller) Bootstrap(ctx context.Context, host *component.BootstrapHost) (err error) {
	if host.Rendered, err = inputsOf(host.Files); err != nil {
		return component.Refuse(err)
	}
	w, err := newWorkspace(host.Profile, c.from.registry != nil || c.bootstrap.needsFixedTemplates())
	if err != nil {
		return err
	}
	defer w.Close()
	products, err := outsideProducts(host)
	if err != nil {
		return component.Refuse(err)
	}
	if r := c.from.registry; r != nil {
		// The bootstrap host's script puts the release's list of images among the manifests.
		products = append(products, manifest.File{Name: "image-references.json", Data: r.ImageStream})
	}
	if err := errors.Join(w.write(flattened(slices.Concat(host.Files, products))...), w.reachRegistry(c.from.registry, host.RegistrySigner, host.Rendered.Inputs)); err != nil {
		return err
	}
	if host.Rendered.Log, err = c.bootstrap.render(ctx, w, host.Pod); err != nil {
		return err
	}
	if err := readOutput(w.path(outputDir), &host.Rendered); err != nil {
		return component.Crashed("`%s bootstrap` succeeded, but its output cannot be read: %v", c.bootstrap.binary, err)
	}
	host.Output, err = w.read(outputDir)
	return err
}

// outsideProducts returns what other operators add to the bootstrap host's manifests before the controller runs.
func outsideProducts(host *component.BootstrapHost) (files []manifest.File, err error) {
	producers, err := render.OutsideProducers(host.Profile, host.Extras)
	if err != nil {
		return nil, err
	}
	objects := slices.Clone(host.Rendered.Inputs)
	for _, producer := range producers {
		if !producer.Bootstrap {
			continue
		}
		products, err := producer.Produce(objects, host.Rand)
		if err != nil {
			return nil, fmt.Errorf("producer %s: %w", producer.Name, err)
		}
		for i, product := range products {
			data, err := manifest.Encode(product.Object)
			if err != nil {
				return nil, err
			}
			files, objects = append(files, manifest.File{Name: fmt.Sprintf("zz-%s-%d.yaml", producer.Name, i), Data: data}), append(objects, product.Object)
		}
	}
	return files, nil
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

// flattened puts files in one folder, as the bootstrap host does.
func flattened(files []manifest.File) (flat []manifest.File) {
	for _, file := range files {
		flat = append(flat, manifest.File{Name: path.Join(manifestDir, path.Base(file.Name)), Data: file.Data})
	}
	return flat
}

func (b *build) render(ctx context.Context, w *workspace, pod *corev1.Pod) (log []string, err error) {
	c := mco.Container{Env: w.versionEnv, Args: []string{
		"bootstrap", "--manifest-dir", manifestDir, "--dest-dir", outputDir, "--pull-secret", path.Join(manifestDir, path.Base(mco.PullSecretFile)),
	}}
	if pod != nil {
		if c, err = b.bootstrapContainer(pod, map[string]string{"/etc/mcc/bootstrap": manifestDir, serverDir: outputDir}); err != nil {
			return nil, err
		}
	}
	if strings.Contains(b.bootstrapHelp, "--templates") {
		c.Args = append(c.Args, "--templates", b.templates)
	}
	cmd, err := w.command(ctx, b, c)
	if err != nil {
		return nil, err
	}
	return b.runBootstrap(ctx, cmd, refusalMark)
}

// needsFixedTemplates reports whether only a sandbox can give `bootstrap` its templates.
func (b *build) needsFixedTemplates() bool {
	return !strings.Contains(b.bootstrapHelp, "--templates") && b.templates != fixedTemplates
}

func readOutput(dir string, out *bootstrap.Output) error {
	documents, _, err := manifest.Read(filepath.Join(dir, "machine-pools"), filepath.Join(dir, "machine-configs"))
	if err != nil {
		return err
	}
	objects, err := typed(documents)
	if err != nil {
		return err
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
