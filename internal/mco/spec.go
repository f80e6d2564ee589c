package mco

import (
	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"

	"github.com/mcosim/mcosim/internal/release"
)

// SpecIn returns exactly the fields that a MachineConfig's spec has in a release, which today's Go type cannot say.
func SpecIn(rules *release.Merge, spec *mcfgv1.MachineConfigSpec) map[release.SpecField]any {
	optional := map[release.SpecField]any{
		release.FieldKernelArguments: spec.KernelArguments,
		release.FieldFIPS:            spec.FIPS,
		release.FieldKernelType:      spec.KernelType,
		release.FieldExtensions:      spec.Extensions,
		release.FieldExtensionsImage: spec.BaseOSExtensionsContainerImage,
	}
	fields := map[release.SpecField]any{"config": spec.Config, "osImageURL": spec.OSImageURL}
	for _, field := range rules.Fields {
		fields[field] = optional[field]
	}
	return fields
}
