package render

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/internal/memo"
	"github.com/mcosim/mcosim/internal/release"
)

const (
	defaultKernel  = "default"
	realtimeKernel = "realtime"
)

// ConfigError is a failure to merge that one MachineConfig is to blame for.
type ConfigError struct {
	MachineConfig string
	Err           error
}

func (e *ConfigError) Error() string {
	return fmt.Sprintf("MachineConfig %s: %v", e.MachineConfig, e.Err)
}

func (e *ConfigError) Unwrap() error { return e.Err }

// merged is a rendered config before a pool gives it a name.
type merged struct {
	spec mcfgv1.MachineConfigSpec
	hash string
}

var merges = memo.New[merged](256)

// Merge validates and merges a pool's MachineConfigs, and gives the result the
// name that the release's own renderer would. sources are their names, in merge order.
func Merge(p *release.Profile, pool string, cc *mcfgv1.ControllerConfig, selected []*mcfgv1.MachineConfig) (rendered *mcfgv1.MachineConfig, sources []string, err error) {
	if len(selected) == 0 {
		return nil, nil, fmt.Errorf("couldn't find any MachineConfigs for pool: %s", pool)
	}
	if cc == nil {
		return nil, nil, errNoControllerConfig
	}
	rules := &p.Render.Merge
	configs := inMergeOrder(rules, selected)
	base := mcfgv1.MachineConfigSpec{
		OSImageURL:                     OSImage(rules, cc),
		BaseOSExtensionsContainerImage: cc.Spec.BaseOSExtensionsContainerImage,
	}
	result, err := merges.Get(mergeKey(rules, base, configs), func() (merged, error) { return merge(rules, base, configs) })
	if err != nil {
		return nil, nil, err
	}

	rendered = &mcfgv1.MachineConfig{
		TypeMeta: typeMeta("MachineConfig"),
		ObjectMeta: metav1.ObjectMeta{
			Name:        "rendered-" + pool + "-" + result.hash,
			Annotations: map[string]string{mco.GeneratedByControllerVersion: p.Payload.ControllerVersion},
		},
		Spec: *result.spec.DeepCopy(),
	}
	if rules.StampsReleaseVersion {
		rendered.Annotations[mco.ReleaseImageVersion] = cc.Annotations[mco.ReleaseImageVersion]
	}
	if rendered.Spec.OSImageURL != base.OSImageURL {
		rendered.Annotations[mco.OSImageOverridden] = "true"
	}
	for _, config := range configs {
		sources = append(sources, config.Name)
	}
	return rendered, sources, nil
}

// OSImage returns the OS image of a rendered config, unless a MachineConfig overrides it.
func OSImage(rules *release.Merge, cc *mcfgv1.ControllerConfig) string {
	if rules.OSImageOverride {
		return cc.Spec.BaseOSContainerImage
	}
	return cc.Spec.OSImageURL
}

func inMergeOrder(rules *release.Merge, configs []*mcfgv1.MachineConfig) []*mcfgv1.MachineConfig {
	group := func(config *mcfgv1.MachineConfig) int {
		if rules.WorkerFirst && config.Labels[mco.RoleLabel] == mco.Worker {
			return 0
		}
		return 1
	}
	return slices.SortedStableFunc(slices.Values(configs), func(a, b *mcfgv1.MachineConfig) int {
		return cmp.Or(cmp.Compare(group(a), group(b)), cmp.Compare(a.Name, b.Name))
	})
}

func mergeKey(rules *release.Merge, base mcfgv1.MachineConfigSpec, configs []*mcfgv1.MachineConfig) memo.Key {
	parts := [][]byte{plainJSON(rules), plainJSON(base)}
	for _, config := range configs {
		rest := config.Spec
		rest.Config.Raw = nil
		parts = append(parts, config.Spec.Config.Raw, plainJSON(rest))
	}
	return memo.KeyOf(parts...)
}

// plainJSON encodes a value made only of what JSON can hold, which cannot fail.
func plainJSON(value any) []byte {
	data, _ := json.Marshal(value)
	return data
}

func merge(rules *release.Merge, spec mcfgv1.MachineConfigSpec, configs []*mcfgv1.MachineConfig) (merged, error) {
	for _, config := range configs {
		if err := validateFields(rules, &config.Spec); err != nil {
			return merged{}, &ConfigError{config.Name, err}
		}
	}
	raw, ignitionKargs, err := mergeIgnition(rules, configs)
	if err != nil {
		return merged{}, err
	}
	spec.Config.Raw = raw
	mergeFields(rules, &spec, configs)
	spec.KernelArguments = append(spec.KernelArguments, ignitionKargs...)
	if rules.DedupesKernelArguments {
		spec.KernelArguments = unique(spec.KernelArguments)
	}
	dropUnknownFields(rules, &spec)
	if spec.KernelType != defaultKernel && slices.Contains(spec.Extensions, "kernel-devel") {
		return merged{}, errors.New("installing kernel-devel extension is not supported with kernelType: " + spec.KernelType)
	}
	hash, err := hashOf(rules, &spec)
	return merged{spec, hash}, err
}

func validateFields(rules *release.Merge, spec *mcfgv1.MachineConfigSpec) error {
	kernel := cmp.Or(spec.KernelType, defaultKernel)
	if slices.Contains(rules.Fields, release.FieldKernelType) && kernel != defaultKernel && !slices.Contains(rules.KernelTypes, kernel) {
		return fmt.Errorf("kernelType=%s is invalid", kernel)
	}
	// The operator looks at the extensions only of a MachineConfig that has an Ignition config.
	if len(spec.Config.Raw) == 0 {
		return nil
	}
	return release.CheckExtensions(rules.Extensions, spec.Extensions)
}

func mergeFields(rules *release.Merge, spec *mcfgv1.MachineConfigSpec, configs []*mcfgv1.MachineConfig) {
	spec.KernelType, spec.KernelArguments, spec.Extensions = defaultKernel, []string{}, []string{}
	for i, config := range configs {
		next := &config.Spec
		ignoreFIPS := rules.FIPS == release.FIPSAfterFirst && i == 0 ||
			rules.FIPS == release.FIPSUntilRealtime && spec.KernelType == realtimeKernel
		spec.FIPS = spec.FIPS || next.FIPS && !ignoreFIPS
		if slices.Contains(rules.KernelTypes, next.KernelType) {
			spec.KernelType = next.KernelType
		}
		spec.KernelArguments = append(spec.KernelArguments, next.KernelArguments...)
		spec.Extensions = append(spec.Extensions, next.Extensions...)
		if rules.OSImageOverride {
			spec.OSImageURL = cmp.Or(next.OSImageURL, spec.OSImageURL)
			spec.BaseOSExtensionsContainerImage = cmp.Or(next.BaseOSExtensionsContainerImage, spec.BaseOSExtensionsContainerImage)
		}
	}
}

// dropUnknownFields clears what the release's MachineConfig type had no place for.
func dropUnknownFields(rules *release.Merge, spec *mcfgv1.MachineConfigSpec) {
	lacks := func(field release.SpecField) bool { return !slices.Contains(rules.Fields, field) }
	if lacks(release.FieldKernelArguments) {
		spec.KernelArguments = nil
	}
	if lacks(release.FieldFIPS) {
		spec.FIPS = false
	}
	if lacks(release.FieldKernelType) {
		spec.KernelType = ""
	}
	if lacks(release.FieldExtensions) {
		spec.Extensions = nil
	}
	if lacks(release.FieldExtensionsImage) {
		spec.BaseOSExtensionsContainerImage = ""
	}
}

// unique keeps the first of equal items.
func unique(items []string) []string {
	kept := make([]string, 0, len(items))
	seen := map[string]bool{}
	for _, item := range items {
		if !seen[item] {
			seen[item] = true
			kept = append(kept, item)
		}
	}
	return kept
}
