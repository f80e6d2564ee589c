package run

import (
	"context"
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/mcosim/mcosim/harness/internal/record"
	"github.com/mcosim/mcosim/harness/internal/run/api"
	"github.com/mcosim/mcosim/harness/internal/scenario"
	"github.com/mcosim/mcosim/internal/exit"
	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/internal/prose"
)

// This file records and edits the objects that no part of the model reads: those of the kinds
// that it lacks, and those that real programs make for themselves.

// alwaysRecorded are the kinds that say most about what a real build does, beyond the model's.
var alwaysRecorded = []string{"Event", "MachineConfigNode"}

// foreignKinds is the run's access to the kinds that the model lacks.
type foreignKinds struct {
	// remote is nil on the memory backend.
	remote *api.Remote
	// served is nil until the server has been asked. Both are by the kind's name.
	served, followed map[string]api.Source
	// edited says that a step wrote an object that may be the API server's own, such as a system role.
	edited bool
}

// SpoiledServer reports whether the run may have changed what emptying the control plane does not put back.
func (c *Cluster) SpoiledServer() bool { return c.foreign.edited }

// followForeign starts to record the kinds that the plan names. A kind may appear in mid-run, with an object or a feature set.
func (c *Cluster) followForeign(ctx context.Context) (err error) {
	f, wanted := &c.foreign, slices.Clone(alwaysRecorded)
	for _, ref := range c.plan.Foreign {
		wanted = append(wanted, ref.Kind.Name())
	}
	if c.cache.Others == nil || f.served != nil && c.unservedKinds() == nil {
		return nil
	}
	if f.served, err = f.remote.ForeignSources(); err != nil {
		return exit.Environment.Errorf("asking the API server for its kinds: %w", err)
	}
	for _, name := range wanted {
		source, served := f.served[name]
		if _, followed := f.followed[name]; followed || !served {
			continue
		}
		stop, err := c.cache.Follow(ctx, source)
		if err != nil {
			return err
		}
		f.followed[name], c.cleanups = source, append(c.cleanups, func() error { stop(); return nil })
	}
	return nil
}

// unservedKinds keeps a check on a misspelt kind from passing because it finds nothing.
func (c *Cluster) unservedKinds() (mishaps []record.Mishap) {
	for _, ref := range c.plan.Foreign {
		var err error
		if source, followed := c.foreign.followed[ref.Kind.Name()]; followed {
			_, err = source.Kind.ParseRef(ref.String())
		} else {
			err = prose.Unknown("kind", ref.Kind.Name(), slices.Sorted(maps.Keys(c.foreign.served)))
		}
		if err != nil {
			mishaps = append(mishaps, record.Mishap{Where: ref.Where(), Wanted: "the API server to serve " + ref.String(), Got: err.Error()})
		}
	}
	return mishaps
}

func (c *core) others() mco.Objects {
	if c.cache.Others == nil {
		return nil
	}
	return c.cache.Others.Objects()
}

// editOther carries out a patch or a delete step for one of the others.
func (c *Cluster) editOther(ctx context.Context, object client.Object, patch *scenario.Patch) error {
	c.pacer.foreignWrites++
	c.foreign.edited = true
	resource := c.foreign.remote.Dynamic.Resource(c.cache.ResourceOf(mco.KindOf(object))).Namespace(object.GetNamespace())
	if patch == nil {
		return resource.Delete(ctx, object.GetName(), metav1.DeleteOptions{})
	}
	merge, err := c.editor.expand(string(patch.Merge))
	if err != nil {
		return err
	}
	options := metav1.PatchOptions{FieldValidation: metav1.FieldValidationStrict}
	if _, err = resource.Patch(ctx, object.GetName(), types.MergePatchType, []byte(merge), options); err != nil {
		return err
	}
	// Each of the two requests ignores the other's part. Not every kind has a status of its own.
	_, err = resource.Patch(ctx, object.GetName(), types.MergePatchType, []byte(merge), options, "status")
	return client.IgnoreNotFound(err)
}
