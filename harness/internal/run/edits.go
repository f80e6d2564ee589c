package run

import (
	"context"
	"encoding/json"
	"fmt"
	"io/fs"

	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/mcosim/mcosim/fakenode"
	"github.com/mcosim/mcosim/harness/internal/scenario"
	"github.com/mcosim/mcosim/internal/exit"
	"github.com/mcosim/mcosim/internal/manifest"
	"github.com/mcosim/mcosim/internal/mco"
)

func (c *Cluster) expand(text string) (string, error) {
	return c.journal.snapshot().Expand(text, c.apiState())
}

// lookup returns the shared object that a step names.
func (c *Cluster) lookup(name scenario.Reference) (client.Object, error) {
	expanded, err := c.expand(string(name))
	if err != nil {
		return nil, err
	}
	ref, err := mco.ParseRef(expanded)
	if err != nil {
		return nil, err
	}
	if object := c.cache.Lookup(ref); object != nil {
		return object, nil
	}
	return nil, fmt.Errorf("there is no %s", ref)
}

func (c *Cluster) apply(ctx context.Context, objects []scenario.Object) error {
	for _, object := range objects {
		if err := c.cache.Put(ctx, object.Object); err != nil {
			return err
		}
	}
	return nil
}

func (c *Cluster) applyFile(ctx context.Context, m *machine, path string) error {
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
		object, err := document.Object()
		if err != nil {
			return err
		}
		if object == nil {
			return fmt.Errorf("%s: the model has no kind %q", document.Where(), document.GVK.Kind)
		}
		// Its owners were those of another cluster, or of the bootstrap host.
		object.SetOwnerReferences(nil)
		if err := c.cache.Put(ctx, object); err != nil {
			return err
		}
	}
	return nil
}

func (c *Cluster) patch(ctx context.Context, patch scenario.Patch) error {
	object, err := c.lookup(patch.Object)
	if err != nil {
		return err
	}
	merge, err := c.expand(string(patch.Merge))
	if err != nil {
		return err
	}
	patch.Merge = scenario.Raw(merge)
	if object, err = patch.ApplyTo(object); err != nil {
		return err
	}
	return c.cache.Replace(ctx, object)
}

func (c *Cluster) delete(ctx context.Context, name scenario.Reference) error {
	object, err := c.lookup(name)
	if err != nil {
		return err
	}
	return c.cache.Client().Delete(ctx, mco.Copy(object))
}

func (c *Cluster) restore(ctx context.Context, name string) error {
	saved, taken := c.snapshots[name]
	if !taken {
		return fmt.Errorf("snapshot %s has not been taken yet", name)
	}
	kept := map[mco.Ref]bool{}
	for _, object := range saved {
		kept[mco.RefOf(object)] = true
		if c.cache.Lookup(mco.RefOf(object)) == object {
			continue
		}
		if err := c.cache.Replace(ctx, object); err != nil {
			return err
		}
	}
	for _, object := range c.cache.Objects() {
		if kept[mco.RefOf(object)] {
			continue
		}
		if err := c.cache.Client().Delete(ctx, mco.Copy(object)); err != nil {
			return err
		}
	}
	return c.restartControllers(ctx, func(string) bool { return true })
}

func (c *Cluster) resolveEdit(edit scenario.Edit) (fakenode.Edit, error) {
	resolved := fakenode.Edit{Write: map[string]fakenode.File{}, Remove: edit.Remove, DeleteArgs: edit.DeleteArgs, AppendArgs: edit.AppendArgs}
	for path, file := range edit.Write {
		contents, err := c.contentsOf(file)
		if err != nil {
			return resolved, err
		}
		resolved.Write[path] = fakenode.File{Contents: contents, Mode: fs.FileMode(ptr.Deref(file.Mode, 0o644))}
	}
	return resolved, nil
}

func (c *Cluster) contentsOf(file scenario.FileContents) ([]byte, error) {
	if file.Object == "" {
		text, err := c.expand(file.Contents)
		return []byte(text), err
	}
	object, err := c.lookup(file.Object)
	if err != nil {
		return nil, err
	}
	return json.Marshal(object)
}

func (c *Cluster) edit(ctx context.Context, pattern string, edit fakenode.Edit) error {
	return c.eachMachine(pattern, func(m *machine) error {
		if err := m.Edit(ctx, edit); err != nil {
			return err
		}
		m.diverted = m.diverted || edit.Reboot || edit.RestartDaemon
		if edit.Reboot && m.wait == fakenode.WaitHalted {
			m.wait = fakenode.WaitIdle
		}
		c.notifyMachine(m)
		return nil
	})
}
