package bootstrap

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/mcosim/mcosim/internal/manifest"
	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/internal/release"
	"github.com/mcosim/mcosim/sim/render"
)

// Output is what the bootstrap host read and made. None of it reaches the cluster.
type Output struct {
	// Pools are in name order, each naming its config in spec and status.
	Pools []*mcfgv1.MachineConfigPool
	// Rendered has the config of each pool, and Sources all that went into any.
	Rendered, Sources []*mcfgv1.MachineConfig
	ControllerConfig  *mcfgv1.ControllerConfig
	Log               []string

	// Inputs is every object in the files, read or not, and Files where each was.
	Inputs mco.Objects
	Files  map[mco.Ref]string
}

// Render is `machine-config-controller bootstrap`, on the files from Prepare.
// With an error, it returns as much of the Output as it got to.
func Render(p *release.Profile, extras render.Extras, files []manifest.File, rng *rand.Rand) (Output, error) {
	r := &run{profile: p, Output: Output{Files: map[mco.Ref]string{}}}
	err := r.all(extras, files, rng)
	return r.Output, err
}

type run struct {
	Output
	profile *release.Profile
	// objects is the inputs that were read, and the products so far.
	objects mco.Objects
}

func (r *run) all(extras render.Extras, files []manifest.File, rng *rand.Rand) error {
	producers, err := render.Producers(r.profile, extras)
	if err != nil {
		return err
	}
	producers = slices.DeleteFunc(producers, func(p render.Producer) bool { return !p.Bootstrap })
	for _, file := range slices.SortedStableFunc(slices.Values(files), byName) {
		if err := r.read(file); err != nil {
			return err
		}
	}
	r.logSkipped(producers)
	r.ControllerConfig = mco.Find[*mcfgv1.ControllerConfig](r.objects, mco.ControllerConfigName)
	if r.ControllerConfig == nil {
		return errors.New("no controllerconfig found among the manifests")
	}
	for _, producer := range producers {
		if err := r.produce(producer, rng); err != nil {
			return err
		}
	}
	r.Sources = mco.All[*mcfgv1.MachineConfig](r.objects)
	for _, pool := range mco.All[*mcfgv1.MachineConfigPool](r.objects) {
		if err := r.render(mco.Copy(pool)); err != nil {
			return err
		}
	}
	return nil
}

func byName(a, b manifest.File) int { return mco.CompareFiles(a.Name, b.Name) }

func (r *run) read(file manifest.File) error {
	documents, err := manifest.Parse(file)
	if err != nil {
		return err
	}
	for _, document := range documents {
		object, err := document.Object()
		if err != nil {
			return err
		}
		if object == nil {
			continue
		}
		r.Inputs = append(r.Inputs, object)
		if ref := mco.RefOf(object); r.Files[ref] == "" || !strings.HasPrefix(file.Name, preparedDir) {
			r.Files[ref] = file.Name
		}
		if document.Index == 0 || !r.profile.Inputs.FirstDocumentOnly {
			r.add(object, file.Name)
		}
	}
	return nil
}

// add takes in an object. No API server is there to refuse a second one of the same
// name: of a kind that is read as a list both stay, and otherwise the later one wins.
func (r *run) add(object client.Object, file string) {
	earlier := r.objects.Get(mco.RefOf(object))
	_, isPool := object.(*mcfgv1.MachineConfigPool)
	replaces := object.GetName() == mco.Singleton || !mco.KindOf(object).Custom() || object.GetName() == mco.ControllerConfigName
	if isPool && r.profile.Inputs.UserPoolReplacesBuiltIn {
		if earlier != nil && strings.HasPrefix(file, preparedDir) {
			return
		}
		replaces = true
	}
	if earlier != nil && replaces {
		r.objects[slices.Index(r.objects, earlier)] = object
	} else {
		r.objects = append(r.objects, object)
	}
}

// logSkipped names the operator's and OpenShift's own objects that no producer reads.
func (r *run) logSkipped(producers []render.Producer) {
	for _, object := range r.objects {
		_, isConfig := object.(*mcfgv1.MachineConfig)
		ref := mco.RefOf(object)
		if !isConfig && ref.Kind.Custom() && !slices.ContainsFunc(producers, func(p render.Producer) bool { return slices.Contains(p.Reads, ref.Kind) }) {
			r.Log = append(r.Log, fmt.Sprintf("skipping %q manifest because of unhandled %s", r.Files[ref], ref.Kind.Name()))
		}
	}
}

func (r *run) produce(producer render.Producer, rng *rand.Rand) error {
	products, err := producer.Produce(r.objects, rng)
	if err != nil {
		return fmt.Errorf("producer %s: %w", producer.Name, err)
	}
	// A product takes the place of what has its name, but a MachineConfig from a file stays and
	// is merged too. A pool that is there twice gets each product twice, and both are merged.
	r.objects = slices.DeleteFunc(r.objects, func(object client.Object) bool {
		if _, isConfig := object.(*mcfgv1.MachineConfig); isConfig && slices.Contains(r.Inputs, object) {
			return false
		}
		return slices.ContainsFunc(products, func(p render.Product) bool {
			return p.Object.GetName() == object.GetName() && mco.RefOf(p.Object) == mco.RefOf(object)
		})
	})
	for _, product := range products {
		r.objects = append(r.objects, product.Object)
		if product.Log != "" {
			r.Log = append(r.Log, product.Log)
		}
	}
	return nil
}

func (r *run) render(pool *mcfgv1.MachineConfigPool) error {
	selected, err := render.Select(pool, r.Sources)
	if err != nil {
		return fmt.Errorf("%s: %w", r.Files[mco.RefOf(pool)], err)
	}
	if len(selected) == 0 {
		return fmt.Errorf("%s: couldn't find any MachineConfigs for pool: %s", r.Files[mco.RefOf(pool)], pool.Name)
	}
	rendered, sources, err := render.Merge(r.profile, pool.Name, r.ControllerConfig, selected)
	if err != nil {
		return r.blame(pool, err)
	}
	configuration := mcfgv1.MachineConfigPoolStatusConfiguration{ObjectReference: corev1.ObjectReference{Name: rendered.Name}}
	configuration.Source = render.SourceReferences(sources)
	pool.Spec.Configuration, pool.Status.Configuration = configuration, *configuration.DeepCopy()
	// Pools are written out by name, so the later of two wins.
	if last := len(r.Pools) - 1; last >= 0 && r.Pools[last].Name == pool.Name {
		r.Pools, r.Rendered = r.Pools[:last], r.Rendered[:last]
	}
	r.Pools, r.Rendered = append(r.Pools, pool), append(r.Rendered, rendered)
	r.Log = append(r.Log, fmt.Sprintf("Rendered %s from %d configs: %v", rendered.Name, len(sources), sources))
	return nil
}

// blame adds the file that a faulty MachineConfig came from, if it came from one.
func (r *run) blame(pool *mcfgv1.MachineConfigPool, err error) error {
	if faulty, ok := errors.AsType[*render.ConfigError](err); ok {
		ref := mco.Ref{Kind: mco.KindOf(&mcfgv1.MachineConfig{}), ObjectKey: client.ObjectKey{Name: faulty.MachineConfig}}
		if file := r.Files[ref]; file != "" {
			return fmt.Errorf("%s: %w", file, err)
		}
	}
	return fmt.Errorf("pool %s: %w", pool.Name, err)
}
