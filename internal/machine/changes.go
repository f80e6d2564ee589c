package machine

import (
	"cmp"
	"fmt"
	"slices"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"

	"github.com/mcosim/mcosim/internal/ignition"
)

// Changes says which parts of two configs differ.
type Changes struct {
	OS, Kargs, FIPS, Passwd, Files, Units, KernelType, Extensions bool
}

// Diff compares two configs. A daemon that checks the host's FIPS mode takes that
// as the old config's, so for it Changes.FIPS is no change once CheckReconcilable has passed.
func Diff(from, to *mcfgv1.MachineConfig) (Changes, error) {
	before, err := ignition.Parse(from.Spec.Config.Raw)
	if err != nil {
		return Changes{}, fmt.Errorf("parsing old Ignition config failed with error: %w", err)
	}
	after, err := ignition.Parse(to.Spec.Config.Raw)
	if err != nil {
		return Changes{}, fmt.Errorf("parsing new Ignition config failed with error: %w", err)
	}
	return Changes{
		OS:         from.Spec.OSImageURL != to.Spec.OSImageURL,
		Kargs:      !slices.Equal(from.Spec.KernelArguments, to.Spec.KernelArguments),
		FIPS:       from.Spec.FIPS != to.Spec.FIPS,
		Passwd:     differ(before.Passwd.Users, after.Passwd.Users) || differ(before.Passwd.Groups, after.Passwd.Groups),
		Files:      differ(before.Storage.Files, after.Storage.Files),
		Units:      differ(before.Systemd.Units, after.Systemd.Units),
		KernelType: cmp.Or(from.Spec.KernelType, "default") != cmp.Or(to.Spec.KernelType, "default"),
		Extensions: !slices.Equal(from.Spec.Extensions, to.Spec.Extensions),
	}, nil
}
