package run

import (
	"context"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/mcosim/mcosim/harness/internal/record"
	"github.com/mcosim/mcosim/harness/internal/run/schedule"
	"github.com/mcosim/mcosim/harness/internal/scenario"
	"github.com/mcosim/mcosim/internal/exit"
	"github.com/mcosim/mcosim/internal/machine"
	"github.com/mcosim/mcosim/internal/mco"
)

// awaitedFiles are those that a daemon looks for, whether or not a config has them.
var awaitedFiles = []string{
	mco.ForceFilePath, mco.CurrentConfigPath, mco.NodeAnnotationsPath, mco.EncapsulatedPath, mco.PivotImagePath,
	machine.TuningPath, machine.SSHKeysPath, machine.SSHKeysFragmentPath,
}

// idleness says how a step that is about to be carried out will do nothing. A step that acts
// at each occurrence of a point may well find its work done.
func (c *Cluster) idleness(ctx context.Context, step scenario.Step) (idle []record.Idle, err error) {
	note := func(name, why string) {
		idle = append(idle, record.Idle{Where: step.Where(), Name: name, What: "this " + step.Verb(), Why: why})
	}
	switch {
	case step.At != nil && step.At.Every:
	case step.Patch != nil:
		// The step itself reports a patch that cannot be applied.
		if before, after, err := c.editor.patched(*step.Patch); err == nil {
			idle = idlePatch(step.Position, before, after)
		}
	case step.Resume != "":
		held := false
		if c.eachActor(step.Resume, func(actor *schedule.Actor) { held = held || actor.Held() }) == nil && !held {
			note("", step.Resume+" is not held")
		}
	case step.Edit != nil:
		missing := slices.Concat(step.Edit.Remove, slices.DeleteFunc(slices.Sorted(maps.Keys(step.Edit.Write)), func(path string) bool {
			return slices.Contains(awaitedFiles, path)
		}))
		err = c.fleet.each(step.Edit.Node, func(m *member) error {
			disk, err := m.Inspect(ctx)
			missing = slices.DeleteFunc(missing, func(path string) bool { _, exists := disk.File(path); return exists })
			return exit.Environment.Wrap(err)
		})
		for _, path := range missing {
			note(path, "the machine has no "+path+", and nothing looks for it")
		}
	}
	return idle, err
}

// optionalKeys are those that the operator looks for in a ConfigMap that may lack them.
var optionalKeys = []string{mco.BundleKey, mco.CloudCAKey, mco.CloudConfigKey}

// idlePatch finds a patch that changes nothing, or that adds a key to an object of which only fixed keys are read.
func idlePatch(at scenario.Position, before, after client.Object) (idle []record.Idle) {
	ref := mco.RefOf(before)
	if mco.Equal(before, after) {
		return []record.Idle{{Where: at.Where(), What: "this patch", Why: "it changes nothing in " + ref.String()}}
	}
	if name := mco.ConfigMap(ref.ObjectKey.String()); (!name.WellKnown() || name == mco.RegistryCA) && ref.Name != mco.PullSecretName {
		return nil
	}
	for _, key := range dataKeys(after) {
		if !slices.Contains(dataKeys(before), key) && !slices.Contains(optionalKeys, key) {
			idle = append(idle, record.Idle{Where: at.Where(), Name: key, IsKey: true, What: "the key " + key, Why: "nothing reads that key of " + ref.String()})
		}
	}
	return idle
}

func dataKeys(object client.Object) []string {
	switch object := object.(type) {
	case *corev1.ConfigMap:
		return slices.Sorted(maps.Keys(object.Data))
	case *corev1.Secret:
		return slices.Sorted(maps.Keys(object.Data))
	}
	return nil
}
