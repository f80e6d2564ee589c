package render

import (
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/coreos/ignition/v2/config/v3_5/types"
	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/mcosim/mcosim/internal/ignition"
	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/internal/memo"
)

// nameSuffix pins which of a pool's generated configs an input owns.
const nameSuffix = mco.Prefix + "mc-name-suffix"

func (r *run) generatedName(priority string, pool *mcfgv1.MachineConfigPool, subject string) string {
	middle := "generated"
	if r.profile.Render.Producers.NamesHavePoolUID {
		middle = string(pool.UID)
	}
	return priority + "-" + pool.Name + "-" + middle + "-" + subject
}

// machineConfig returns a generated config. owner is the input behind it, or nil.
func (r *run) machineConfig(name, role string, owner client.Object, raw []byte) *mcfgv1.MachineConfig {
	config := &mcfgv1.MachineConfig{
		TypeMeta: typeMeta("MachineConfig"),
		ObjectMeta: metav1.ObjectMeta{
			Name:        name,
			Labels:      map[string]string{mco.RoleLabel: role},
			Annotations: map[string]string{mco.GeneratedByControllerVersion: r.profile.Payload.ControllerVersion},
		},
	}
	config.Spec.Config.Raw = slices.Clone(raw)
	if owner != nil {
		config.OwnerReferences = []metav1.OwnerReference{*metav1.NewControllerRef(owner, mco.KindOf(owner).GVK)}
	}
	return config
}

var spec2Encodings = memo.New[[]byte](256)

// encode leaves the validation of spec 3 to the merge, as the operator does.
func (r *run) encode(config ignition.Config) ([]byte, error) {
	version := r.profile.Render.Merge.Ignition
	if version != ignition.Spec2 {
		return ignition.Marshal(config, version)
	}
	return spec2Encodings.Get(memo.KeyOf(plainJSON(config)), func() ([]byte, error) { return ignition.Encode(config, version) })
}

func (r *run) encodeFiles(files ...types.File) ([]byte, error) {
	return r.encode(ignition.Config{Storage: types.Storage{Files: files}})
}

// runtimeFile is a file as the container runtime and registries producers write it.
func (r *run) runtimeFile(path string, contents []byte) types.File {
	file := ignition.NewFile(path, contents)
	if !r.profile.Render.Producers.SetsFileMode {
		file.Mode = nil
	}
	return file
}

func applied(what, name, pool string) string {
	return fmt.Sprintf("Applied %s %s on MachineConfigPool %s", what, name, pool)
}

// poolInput describes a kind whose objects each yield a 99 config for the pools that they select.
type poolInput[T client.Object] struct {
	subject  string
	selector func(T) *metav1.LabelSelector
	spec     func(T, *mcfgv1.MachineConfigPool) (mcfgv1.MachineConfigSpec, error)
}

func (k poolInput[T]) produce(r *run) ([]Product, error) {
	inputs := mco.All[T](r.inputs)
	slices.SortStableFunc(inputs, func(a, b T) int { return a.GetCreationTimestamp().Compare(b.GetCreationTimestamp().Time) })
	var products []Product
	var errs []error
	for _, input := range inputs {
		var err error
		if products, err = k.add(r, products, input); err != nil {
			errs = append(errs, fmt.Errorf("%s: %w", mco.RefOf(input), err))
		}
	}
	return products, errors.Join(errs...)
}

func (k poolInput[T]) add(r *run, products []Product, input T) ([]Product, error) {
	pools, err := matching(k.selector(input), r.pools)
	if err != nil {
		return products, err
	}
	kind := mco.KindOf(input).Name()
	for _, pool := range pools {
		spec, err := k.spec(input, pool)
		if err != nil {
			return products, err
		}
		name := r.generatedName("99", pool, k.subject)
		if r.side == Bootstrap && slices.ContainsFunc(products, named(name)) {
			return products, fmt.Errorf("found multiple %ss targeting MachineConfigPool %s: an install takes only one for each pool", kind, pool.Name)
		}
		if r.side == Cluster && r.profile.Render.Producers.NamesHaveSuffix {
			name = suffixed(name, input.GetAnnotations()[nameSuffix], products)
		}
		config := r.machineConfig(name, pool.Name, input, nil)
		config.Spec = spec
		products = append(slices.DeleteFunc(products, named(name)), Product{Object: config, Log: applied(kind, input.GetName(), pool.Name)})
	}
	return products, nil
}

func named(name string) func(Product) bool {
	return func(product Product) bool { return product.Object.GetName() == name }
}

// suffixed returns name with the pinned suffix, or else with the first that is free.
func suffixed(name, pinned string, taken []Product) string {
	if pinned != "" {
		return name + "-" + pinned
	}
	free := name
	for n := 1; slices.ContainsFunc(taken, named(free)); n++ {
		free = name + "-" + strconv.Itoa(n)
	}
	return free
}
