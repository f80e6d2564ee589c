package release

import (
	"fmt"
	"slices"
)

// Merge is how MachineConfigs become one, and get its name.
type Merge struct {
	// Ignition is the spec version of generated and rendered configs. Spec 2
	// configs are appended, duplicates and all; spec 3 configs merge by name.
	Ignition string `json:"ignition" jsonschema:"enum=2.2.0,enum=3.1.0,enum=3.2.0,enum=3.3.0,enum=3.4.0,enum=3.5.0"`
	// NewestIgnition is the newest spec version that a MachineConfig may use.
	NewestIgnition string `json:"newestIgnition" jsonschema:"enum=2.2.0,enum=3.0.0,enum=3.1.0,enum=3.2.0,enum=3.3.0,enum=3.4.0,enum=3.5.0"`
	// TypedIgnition holds spec 2 as a Go struct, whose empty sections are hashed too.
	TypedIgnition bool `json:"typedIgnition"`
	// TriesSpec3First decodes every config as spec 3 before it looks at the version,
	// and so refuses a spec 2 file that sets append.
	TriesSpec3First bool `json:"triesSpec3First"`
	// Fields lists what a MachineConfig has besides config and osImageURL. All
	// of it is hashed, even when empty.
	Fields []SpecField `json:"fields" jsonschema:"enum=kernelArguments,enum=fips,enum=kernelType,enum=extensions,enum=baseOSExtensionsContainerImage"`
	// FoldsLongLines wraps long strings in the YAML that is hashed.
	FoldsLongLines bool `json:"foldsLongLines"`

	// WorkerFirst merges the configs of role worker before all others. Order is otherwise by name.
	WorkerFirst bool `json:"workerFirst"`
	// DedupesKernelArguments keeps only the first of identical kernel arguments.
	DedupesKernelArguments bool `json:"dedupesKernelArguments"`
	// DefaultsOverwrite sets overwrite on files that leave it unset.
	DefaultsOverwrite bool `json:"defaultsOverwrite"`
	// ResetsCompression keeps a file from inheriting the compression of the one that it overrides.
	ResetsCompression bool `json:"resetsCompression"`
	// FIPS is which configs can turn FIPS on: any, all but the first
	// (afterFirst), or those up to the first realtime one (untilRealtime).
	FIPS FIPSScope `json:"fips" jsonschema:"enum=any,enum=afterFirst,enum=untilRealtime"`
	// OSImageOverride starts from the ControllerConfig's baseOSContainerImage and
	// lets the last config that names an image win. Otherwise the
	// ControllerConfig's osImageURL always does.
	OSImageOverride bool `json:"osImageOverride"`
	// StampsReleaseVersion copies the ControllerConfig's release version annotation.
	StampsReleaseVersion bool `json:"stampsReleaseVersion"`

	// KernelTypes lists the valid kernel types other than default.
	KernelTypes []string `json:"kernelTypes"`
	// Extensions lists the valid extensions. If it is empty, any is accepted.
	Extensions []string `json:"extensions"`
	// Tolerates lists flaws that pass validation: setuid, setgid and sticky bits on
	// a file (specialModes), a file where a unit is written (unitPathConflict), a
	// RAID array with no devices (emptyRAID), a link with no target (emptyLink).
	Tolerates []Flaw `json:"tolerates" jsonschema:"enum=specialModes,enum=unitPathConflict,enum=emptyRAID,enum=emptyLink"`
}

// SpecField is a choice for Merge.Fields.
type SpecField string

// The choices are keys of a MachineConfig's spec.
const (
	FieldKernelArguments SpecField = "kernelArguments"
	FieldFIPS            SpecField = "fips"
	FieldKernelType      SpecField = "kernelType"
	FieldExtensions      SpecField = "extensions"
	FieldExtensionsImage SpecField = "baseOSExtensionsContainerImage"
)

// FIPSScope is a choice for Merge.FIPS.
type FIPSScope string

// The choices are described at the field.
const (
	FIPSFromAny       FIPSScope = "any"
	FIPSAfterFirst    FIPSScope = "afterFirst"
	FIPSUntilRealtime FIPSScope = "untilRealtime"
)

// Flaw is a choice for Merge.Tolerates.
type Flaw string

// The choices are described at the field.
const (
	FlawSpecialModes     Flaw = "specialModes"
	FlawUnitPathConflict Flaw = "unitPathConflict"
	FlawEmptyRAID        Flaw = "emptyRAID"
	FlawEmptyLink        Flaw = "emptyLink"
)

// CheckExtensions refuses the names that are not valid. With no list of valid ones, any name is.
func CheckExtensions(valid, names []string) error {
	invalid := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return slices.Contains(valid, name) })
	if len(valid) > 0 && len(invalid) > 0 {
		return fmt.Errorf("invalid extensions found: %v", invalid)
	}
	return nil
}
