package render

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"

	sparsejson "github.com/clarketm/json"
	"github.com/coreos/ignition/config/v2_2"
	validate2 "github.com/coreos/ignition/config/validate"
	ignerrors "github.com/coreos/ignition/v2/config/shared/errors"
	"github.com/coreos/ignition/v2/config/v3_5"
	"github.com/coreos/ignition/v2/config/v3_5/types"
	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	"k8s.io/utils/ptr"

	"github.com/mcosim/mcosim/internal/ignition"
	"github.com/mcosim/mcosim/internal/memo"
	"github.com/mcosim/mcosim/internal/release"
)

const (
	permissionBits = 0o777
	// specialModesSince is the first spec to honour setuid, setgid and sticky bits.
	specialModesSince = "3.4.0"
	// kernelArgumentsSince is the first spec with a kernelArguments section.
	kernelArgumentsSince = "3.3.0"
)

func olderSpec(a, b string) bool {
	versions := ignition.Versions()
	return slices.Index(versions, a) < slices.Index(versions, b)
}

// mergeIgnition also returns the kernel arguments that the output spec cannot hold.
func mergeIgnition(rules *release.Merge, configs []*mcfgv1.MachineConfig) (raw []byte, kargs []string, err error) {
	if rules.Ignition == ignition.Spec2 {
		raw, err = appendSpec2(rules, configs)
		return raw, nil, err
	}
	merged := newAccumulator()
	for i, config := range configs {
		if len(config.Spec.Config.Raw) == 0 {
			continue
		}
		next, err := readSpec3(rules, config.Spec.Config.Raw)
		if err != nil {
			return nil, nil, &ConfigError{config.Name, err}
		}
		if olderSpec(rules.Ignition, kernelArgumentsSince) {
			for _, karg := range next.KernelArguments.ShouldExist {
				kargs = append(kargs, string(karg))
			}
			next.KernelArguments = types.KernelArguments{}
		}
		if i == 0 {
			merged.config = next
		} else {
			merged.add(rules, next)
		}
	}
	result := merged.result()
	if rules.DefaultsOverwrite {
		editFiles(&result, func(file *types.File) { file.Overwrite = new(ptr.Deref(file.Overwrite, true)) })
	}
	raw, err = ignition.Marshal(result, rules.Ignition)
	return raw, kargs, err
}

func mergeSpec3(rules *release.Merge, parent, child ignition.Config) ignition.Config {
	if !rules.ResetsCompression {
		return v3_5.Merge(parent, child)
	}
	editFiles(&child, func(file *types.File) { file.Contents.Compression = new(ptr.Deref(file.Contents.Compression, "")) })
	result := v3_5.Merge(parent, child)
	editFiles(&result, func(file *types.File) {
		if ptr.Deref(file.Contents.Compression, "") == "" {
			file.Contents.Compression = nil
		}
	})
	return result
}

// editFiles works on a copy of the list, which parsed configs share.
func editFiles(config *ignition.Config, edit func(*types.File)) {
	config.Storage.Files = slices.Clone(config.Storage.Files)
	for i := range config.Storage.Files {
		edit(&config.Storage.Files[i])
	}
}

var fragments = memo.New[ignition.Config](512)

// readSpec3 parses and validates one fragment as the release's Ignition library would.
func readSpec3(rules *release.Merge, raw []byte) (ignition.Config, error) {
	return fragments.Get(memo.KeyOf(plainJSON(rules), raw), func() (config ignition.Config, err error) {
		version, err := supportedVersion(rules, raw)
		if err != nil {
			return config, err
		}
		if ignition.IsSpec2(version) {
			config, err = translateSpec2(rules, raw)
		} else {
			config, err = ignition.Parse(raw)
		}
		if err == nil {
			err = ignition.Validate(config, tolerated(rules)...)
		}
		if err != nil {
			return config, err
		}
		if olderSpec(version, specialModesSince) && !olderSpec(rules.NewestIgnition, specialModesSince) {
			maskSpecialModes(&config)
		}
		if err := checkModes(rules, config); err != nil || !olderSpec(rules.Ignition, version) {
			return config, err
		}
		return config, checkDowngrade(config, rules.Ignition)
	})
}

func supportedVersion(rules *release.Merge, raw []byte) (string, error) {
	version, err := ignition.Version(raw)
	if err != nil {
		return "", err
	}
	return version, ignition.CheckVersion(version, rules.NewestIgnition)
}

func tolerated(rules *release.Merge) []error {
	var flaws []error
	for _, flaw := range rules.Tolerates {
		switch flaw {
		case release.FlawUnitPathConflict:
			flaws = append(flaws, ignerrors.ErrPathConflictsSystemd)
		case release.FlawEmptyRAID:
			flaws = append(flaws, ignerrors.ErrRaidDevicesRequired)
		case release.FlawEmptyLink:
			flaws = append(flaws, ignerrors.ErrLinkTargetRequired)
		}
	}
	return flaws
}

func translateSpec2(rules *release.Merge, raw []byte) (ignition.Config, error) {
	old, err := ignition.ParseSpec2(raw)
	if err != nil {
		return ignition.Config{}, err
	}
	if rules.TriesSpec3First {
		if err := json.Unmarshal(raw, &ignition.Config{}); err != nil {
			return ignition.Config{}, fmt.Errorf("this release decodes even spec 2 as spec 3 first: %w", err)
		}
	}
	for _, file := range old.Storage.Files {
		if err := checkMode(rules, file.Path, file.Mode); err != nil {
			return ignition.Config{}, err
		}
	}
	for _, user := range old.Passwd.Users {
		if user.Name != "core" {
			return ignition.Config{}, fmt.Errorf("unexpected user with name: %s. Only core user is supported", user.Name)
		}
	}
	return ignition.FromSpec2(old)
}

func maskSpecialModes(config *ignition.Config) {
	mask := func(mode *int) *int {
		if mode == nil {
			return nil
		}
		return new(*mode & permissionBits)
	}
	editFiles(config, func(file *types.File) { file.Mode = mask(file.Mode) })
	directories := slices.Clone(config.Storage.Directories)
	for i := range directories {
		directories[i].Mode = mask(directories[i].Mode)
	}
	config.Storage.Directories = directories
}

func checkModes(rules *release.Merge, config ignition.Config) error {
	for _, file := range config.Storage.Files {
		if err := checkMode(rules, file.Path, file.Mode); err != nil {
			return err
		}
	}
	return nil
}

func checkMode(rules *release.Merge, path string, mode *int) error {
	if ptr.Deref(mode, 0) > permissionBits && !slices.Contains(rules.Tolerates, release.FlawSpecialModes) {
		return fmt.Errorf("invalid mode %#o for %s, cannot exceed %#o", *mode, path, permissionBits)
	}
	return nil
}

// checkDowngrade refuses what a release that reads a newer spec than it writes would lose.
func checkDowngrade(config ignition.Config, version string) error {
	if unwanted := config.KernelArguments.ShouldNotExist; len(unwanted) > 0 {
		return fmt.Errorf("kernelArguments.shouldNotExist is not supported in this release: %v", unwanted)
	}
	config.KernelArguments = types.KernelArguments{}
	_, err := ignition.Encode(config, version)
	return err
}

func appendSpec2(rules *release.Merge, configs []*mcfgv1.MachineConfig) ([]byte, error) {
	var result ignition.Spec2Config
	for i, config := range configs {
		next, err := readSpec2(rules, config.Spec.Config.Raw)
		if err != nil {
			return nil, &ConfigError{config.Name, err}
		}
		if i == 0 {
			// The version is the first config's. Appending even that one to an
			// empty config keeps later appends off its shared lists.
			result.Ignition.Version = next.Ignition.Version
		}
		result = v2_2.Append(result, next)
	}
	if rules.TypedIgnition {
		return json.Marshal(result)
	}
	return sparsejson.Marshal(result)
}

func readSpec2(rules *release.Merge, raw []byte) (config ignition.Spec2Config, err error) {
	switch {
	case len(raw) == 0:
		return config, nil
	case rules.TypedIgnition:
		return decodeTyped(raw)
	}
	version, err := supportedVersion(rules, raw)
	if err != nil {
		return config, err
	}
	if !ignition.IsSpec2(version) {
		newer, err := ignition.Parse(raw)
		if err != nil {
			return config, err
		}
		if raw, err = ignition.Encode(newer, ignition.Spec2); err != nil {
			return config, err
		}
	}
	return ignition.ParseSpec2(raw)
}

var typedFragments = memo.New[ignition.Spec2Config](256)

// decodeTyped reads a config as a field of an API type: no parser sees it, and no version is translated.
func decodeTyped(raw []byte) (ignition.Spec2Config, error) {
	return typedFragments.Get(memo.KeyOf(raw), func() (config ignition.Spec2Config, err error) {
		if err := json.Unmarshal(raw, &config); err != nil {
			return config, fmt.Errorf("invalid Ignition config found: %w", err)
		}
		value := reflect.ValueOf(config)
		if report := validate2.ValidateWithoutSource(value); report.IsFatal() && !value.IsZero() {
			return config, fmt.Errorf("invalid Ignition config found: %v", report)
		}
		return config, nil
	})
}
