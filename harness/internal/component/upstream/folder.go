package upstream

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/mcosim/mcosim/harness/internal/component"
	"github.com/mcosim/mcosim/harness/internal/infra/registry"
	"github.com/mcosim/mcosim/internal/exit"
	"github.com/mcosim/mcosim/internal/synclog"
)

// folder is one build of the Machine Config Operator.
type folder struct {
	Options
	// binaries maps a component's name to its binary, if the folder has that.
	binaries  map[string]string
	templates string
	// controller is examined whenever it is there, since its version can tell the release.
	controller *build
	release    string
	// basis says how the release was chosen.
	basis string
	gates gates
	crds  crds
	// payload is read only for a real operator.
	payload payload
	// registry is nil unless a gate makes the build ask one.
	registry *registry.Registry
}

func binaryName(component string) string { return "machine-config-" + component }

// A folder is flat, a checkout after its own build, or an unpacked image.
var (
	binaryFolders   = []string{".", filepath.Join("_output", runtime.GOOS, runtime.GOARCH), "usr/bin"}
	templateFolders = []string{"templates", "etc/mcc/templates"}
)

func openFolder(ctx context.Context, options Options) (_ *folder, err error) {
	f := &folder{Options: options, binaries: map[string]string{}, release: options.Release, basis: "given"}
	if err := f.locate(); err != nil {
		return nil, exit.BadInput.Wrap(err)
	}
	known := &build{binary: f.Path, templates: f.templates, version: "which is unknown"}
	if binary := f.binaries[component.ControllerName]; binary != "" {
		if f.controller, err = examine(ctx, binary, f.templates); err != nil {
			return nil, err
		}
		known = f.controller
	}
	if f.release == "" {
		if f.release, f.basis, err = known.inferRelease(); err != nil {
			return nil, err
		}
	}
	if f.crds, err = loadCRDs(f.Path); err != nil {
		return nil, err
	}
	if f.gates, err = loadGates(f.Path, f.release); err != nil || !f.gates.inSomeSet(streamsGate) {
		return f, err
	}
	stream := registry.RHEL9
	if slices.Contains(f.gates.Default, streamsGate) {
		stream = registry.RHEL10
	}
	f.registry, err = registry.New(stream)
	return f, err
}

func (f *folder) patience() time.Duration { return cmp.Or(f.Patience, synclog.Patience) }

func (f *folder) locate() (err error) {
	if info, err := os.Stat(f.Path); err != nil && f.Templates == "" {
		return fmt.Errorf("no build at %s: %w", f.Path, errors.Unwrap(err))
	} else if err != nil || !info.IsDir() {
		if f.Templates == "" {
			return errors.New("a single binary and --mco-templates go together: a controller needs the templates folder of its own commit")
		}
		f.binaries[component.ControllerName], f.templates = f.Path, f.Templates
		return nil
	}
	for _, name := range component.Names() {
		if paths := foundIn(f.Path, binaryFolders, binaryName(name)); len(paths) > 0 {
			if f.binaries[name], err = onlyBuild(paths); err != nil {
				return err
			}
		}
	}
	if len(f.binaries) == 0 {
		return fmt.Errorf("%s is a folder with no machine-config-* binary in %s", f.Path, strings.Join(binaryFolders, ", "))
	}
	if f.templates = cmp.Or(f.Templates, cmp.Or(foundIn(f.Path, templateFolders, ".")...)); f.templates == "" && f.binaries[component.ControllerName] != "" {
		return fmt.Errorf("%s has neither %s; name them with --mco-templates", f.Path, strings.Join(templateFolders, " nor "))
	}
	return nil
}

// foundIn returns each root/FOLDER/name that exists.
func foundIn(root string, folders []string, name string) (paths []string) {
	for _, folder := range folders {
		path := filepath.Join(root, folder, name)
		if _, err := os.Stat(path); err == nil {
			paths = append(paths, path)
		}
	}
	return paths
}

// onlyBuild refuses copies of a program that differ, since either may be the stale one.
func onlyBuild(paths []string) (string, error) {
	for _, other := range paths[1:] {
		a, errA := os.ReadFile(paths[0])
		b, errB := os.ReadFile(other)
		if errA != nil || errB != nil || !bytes.Equal(a, b) {
			return "", cmp.Or(errA, errB, fmt.Errorf("%s and %s are different builds of one program; remove the stale one", paths[0], other))
		}
	}
	return findBinary(paths[0])
}

// describe names the build of one of the folder's programs for people.
func (f *folder) describe(version string) string {
	return fmt.Sprintf("%s, as release %s (%s)", version, f.release, f.basis)
}

// version names the build, as far as its controller tells.
func (f *folder) version() string {
	if f.controller == nil {
		return f.Path
	}
	return f.controller.String()
}
