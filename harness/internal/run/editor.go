package run

import (
	"context"
	"encoding/json"
	"fmt"
	"io/fs"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/mcosim/mcosim/harness/internal/scenario"
	"github.com/mcosim/mcosim/internal/exit"
	"github.com/mcosim/mcosim/internal/machine"
	"github.com/mcosim/mcosim/internal/manifest"
	"github.com/mcosim/mcosim/internal/mco"
)

// editor carries out the steps that change API objects, and resolves the names in steps.
type editor struct {
	*core
	snapshots map[string]mco.Objects
}

func (e *editor) expand(text string) (string, error) {
	return e.recorder.snapshot().Expand(text, e.apiState())
}

// lookup returns the shared object that a step names.
func (e *editor) lookup(name scenario.Reference) (client.Object, error) {
	expanded, err := e.expand(string(name))
	if err != nil {
		return nil, err
	}
	ref, err := scenario.Reference(expanded).Parse()
	if err != nil {
		return nil, err
	}
	if object := e.cache.Lookup(ref); object != nil {
		return object, nil
	}
	for _, object := range e.others() {
		if mco.RefOf(object).String() == expanded {
			return object, nil
		}
	}
	return nil, fmt.Errorf("there is no %s", ref)
}

// applyFile applies the objects in a file on a machine.
func (e *editor) applyFile(ctx context.Context, m *member, path string) error {
	snapshot, err := m.Inspect(ctx)
	if err != nil {
		return exit.Environment.Wrap(err)
	}
	file, exists := snapshot.Files[path]
	if !exists {
		return fmt.Errorf("%s has no file %s", m.actor.Name, path)
	}
	documents, err := manifest.Parse(manifest.File{Name: path, Data: file.Contents})
	if err != nil {
		return err
	}
	for _, document := range documents {
		if document.GVK.Empty() {
			// A real daemon stores a config as its informer has it, without a kind.
			document.GVK = mco.KindOf(&mcfgv1.MachineConfig{}).GVK
		}
		object, err := document.Object()
		if err != nil {
			return err
		}
		if object == nil {
			return fmt.Errorf("%s: the model has no kind %q", document.Where(), document.GVK.Kind)
		}
		// Its owners were those of another cluster, or of the bootstrap host.
		object.SetOwnerReferences(nil)
		if err := e.cache.Put(ctx, object); err != nil {
			return err
		}
	}
	return nil
}

func (e *editor) patched(patch scenario.Patch) (before, after client.Object, err error) {
	if before, err = e.lookup(patch.Object); err != nil {
		return nil, nil, err
	}
	merge, err := e.expand(string(patch.Merge))
	if err != nil {
		return nil, nil, err
	}
	patch.Merge = scenario.Raw(merge)
	after, err = patch.ApplyTo(before)
	return before, after, err
}

func (e *editor) restore(ctx context.Context, name string) error {
	saved, taken := e.snapshots[name]
	if !taken {
		return fmt.Errorf("snapshot %s has not been taken yet", name)
	}
	kept := map[mco.Ref]bool{}
	for _, object := range saved {
		kept[mco.RefOf(object)] = true
		if e.cache.Lookup(mco.RefOf(object)) == object {
			continue
		}
		if err := e.cache.Replace(ctx, object); err != nil {
			return err
		}
	}
	for _, object := range e.cache.Objects() {
		if kept[mco.RefOf(object)] {
			continue
		}
		if err := e.cache.Client().Delete(ctx, mco.Copy(object)); err != nil {
			return err
		}
	}
	return nil
}

func (e *editor) resolveEdit(edit scenario.Edit) (machine.Edit, error) {
	resolved := machine.Edit{Write: map[string]machine.File{}, Remove: edit.Remove, DeleteArgs: edit.DeleteArgs, AppendArgs: edit.AppendArgs}
	for path, file := range edit.Write {
		contents, err := e.contentsOf(file)
		if err != nil {
			return resolved, err
		}
		resolved.Write[path] = machine.File{Contents: contents, Mode: fs.FileMode(ptr.Deref(file.Mode, 0o644))}
	}
	return resolved, nil
}

func (e *editor) contentsOf(file scenario.FileContents) ([]byte, error) {
	if file.Object == "" {
		text, err := e.expand(file.Contents)
		return []byte(text), err
	}
	object, err := e.lookup(file.Object)
	if err != nil {
		return nil, err
	}
	return json.Marshal(object)
}
