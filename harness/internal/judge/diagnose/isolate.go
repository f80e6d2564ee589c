package diagnose

import (
	"slices"
	"strings"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"

	"github.com/mcosim/mcosim/harness/internal/result"
)

// An Excerpt is the part of a rendered config in which it differs from another. Two installs that
// agree otherwise differ in the same way once each has its excerpt merged in.
type Excerpt struct {
	// Order has empty entries in the order that differs. It must be merged first.
	Order *mcfgv1.MachineConfigSpec
	// Contents has the entries and values that differ. It must be merged last.
	Contents *mcfgv1.MachineConfigSpec
}

// Isolate returns the excerpts of two rendered configs, but for their images. They are not masked.
func Isolate(configs [2]*mcfgv1.MachineConfig) (excerpts [2]Excerpt, err error) {
	var specs [2]*spec
	for i, config := range configs {
		if specs[i], err = parseSpec(config); err != nil {
			return excerpts, err
		}
	}
	found := comparer{}.compareSpecs(specs[0], specs[1])
	for i, own := range specs {
		excerpts[i] = excerptOf(own, specs[1-i], found)
	}
	return excerpts, nil
}

func excerptOf(own, other *spec, found differences) Excerpt {
	var values mcfgv1.MachineConfigSpec
	order, contents := object{}, object{}
	for _, d := range found {
		entries, isList := own.lists[d.section]
		switch {
		case isList && d.key == "" && d.change == result.Order:
			moved, _ := trimCommon(sharedKeys(entries, other.lists[d.section]), sharedKeys(other.lists[d.section], entries))
			for _, key := range moved {
				appendAt(order, d.section, emptied(entries.last(key), d.section))
			}
		case isList && entries.last(d.key) != nil:
			appendAt(contents, d.section, entries.last(d.key))
		case d.section == "kernelArguments":
			values.KernelArguments, _ = trimCommon(own.KernelArguments, other.KernelArguments)
		case d.section == "extensions":
			values.Extensions, _ = trimCommon(own.Extensions, other.Extensions)
		case d.section == "kernelType":
			values.KernelType = own.KernelType
		case d.section == "fips":
			values.FIPS = own.FIPS
		case !isList:
			items, _ := lookup(own.config, d.section).([]any)
			appendAt(contents, d.section, items...)
		}
	}
	return Excerpt{Order: own.with(order, mcfgv1.MachineConfigSpec{}), Contents: own.with(contents, values)}
}

// appendAt adds items to a list such as storage.files.
func appendAt(config object, section string, items ...any) {
	group, name, nested := strings.Cut(section, ".")
	if !nested || len(items) == 0 {
		return
	}
	members, ok := config[group].(object)
	if !ok {
		members = object{}
		config[group] = members
	}
	earlier, _ := members[name].([]any)
	members[name] = slices.Concat(earlier, items)
}

func emptied(entry object, section string) object {
	if section != files {
		return object{"name": entry["name"]}
	}
	empty := without(entry, "append")
	empty["contents"] = object{"source": "data:,"}
	return empty
}

// with returns values with an Ignition config of s's version, or nil if both are empty.
func (s *spec) with(config object, values mcfgv1.MachineConfigSpec) *mcfgv1.MachineConfigSpec {
	if len(config) > 0 {
		config["ignition"] = object{"version": lookupText(s.config, "ignition.version")}
		values.Config.Raw = []byte(encode(config))
	}
	if len(values.Config.Raw)+len(values.KernelArguments)+len(values.Extensions)+len(values.KernelType) == 0 && !values.FIPS {
		return nil
	}
	return &values
}
