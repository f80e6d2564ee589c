package machine

import (
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/coreos/ignition/v2/config/v3_5/types"
	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"

	"github.com/mcosim/mcosim/internal/ignition"
	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/internal/release"
)

// CheckReconcilable returns why a node cannot go from one config to the other, or nil if it
// can. hostFIPS says whether the node runs in FIPS mode.
func CheckReconcilable(rules release.Reconcilable, from, to *mcfgv1.MachineConfig, hostFIPS bool) error {
	if err := checkConfigs(rules, from, to); err != nil {
		if rules.NamesConfigs {
			return fmt.Errorf("configs %s, %s are not reconcilable: %w", from.Name, to.Name, err)
		}
		return err
	}
	if rules.FIPS != release.FIPSMayChange && to.Spec.FIPS != hostFIPS {
		return errors.New(rules.FIPSMessage)
	}
	return nil
}

func checkConfigs(rules release.Reconcilable, from, to *mcfgv1.MachineConfig) error {
	before, err := read(rules, from)
	if err != nil {
		return fmt.Errorf("parsing old Ignition config failed with error: %w", err)
	}
	after, err := read(rules, to)
	if err != nil {
		return fmt.Errorf("parsing new Ignition config failed with error: %w", err)
	}
	err = checkIgnition(rules, before, after)
	if err == nil && rules.FIPS == release.FIPSMatchesHostAndConfig && from.Spec.FIPS != to.Spec.FIPS {
		err = errors.New(rules.FIPSMessage)
	}
	if err != nil && rules.NamesConfigs {
		// The operator's message has the two names the wrong way round.
		return fmt.Errorf("new machineconfig %q is not reconcilable against %q: %w", from.Name, to.Name, err)
	}
	return err
}

// config adds to a parsed config what translation to the newest spec loses.
type config struct {
	ignition.Config
	version string
	spec2   ignition.Spec2Config
}

func read(rules release.Reconcilable, mc *mcfgv1.MachineConfig) (c config, err error) {
	raw := mc.Spec.Config.Raw
	if len(raw) == 0 {
		return c, nil
	}
	if c.version, err = ignition.Version(raw); err != nil {
		return c, err
	}
	if err = ignition.CheckVersion(c.version, rules.NewestIgnition); err != nil {
		return c, fmt.Errorf("failed to parse Ignition config: %w", err)
	}
	if c.Config, err = ignition.Parse(raw); err == nil && ignition.IsSpec2(c.version) {
		c.spec2, err = ignition.ParseSpec2(raw)
	}
	if err == nil && rules.KeepsRepeatedUsers {
		err = ignition.CheckSpec2Users(c.spec2)
	}
	return c, err
}

func checkIgnition(rules release.Reconcilable, before, after config) error {
	if rules.SameIgnitionVersion && before.version != "" && before.version != after.version {
		return fmt.Errorf("ignition version mismatch between old and new config: old: %s new: %s", before.version, after.version)
	}
	if differ(before.spec2.Networkd.Units, after.spec2.Networkd.Units) {
		return sectionChanged("networkd")
	}
	if err := checkPasswd(rules, before.Passwd, after.Passwd); err != nil {
		if rules.NamesConfigs {
			return fmt.Errorf("invalid passwd change(s): %w", err)
		}
		return err
	}
	was, is := before.Storage, after.Storage
	switch {
	case differ(before.KernelArguments.ShouldExist, after.KernelArguments.ShouldExist),
		differ(before.KernelArguments.ShouldNotExist, after.KernelArguments.ShouldNotExist):
		return sectionChanged("kargs")
	case differ(was.Disks, is.Disks):
		return sectionChanged("disks")
	case differ(was.Filesystems, is.Filesystems), differ(before.spec2.Storage.Filesystems, after.spec2.Storage.Filesystems):
		return sectionChanged("filesystems")
	case differ(was.Raid, is.Raid):
		return sectionChanged("raid")
	case differ(was.Directories, is.Directories):
		return sectionChanged("directories")
	case len(is.Links) > 0 && differ(was.Links, is.Links):
		return sectionChanged("links")
	}
	return checkFiles(rules, is.Files)
}

func checkFiles(rules release.Reconcilable, files []types.File) error {
	for _, file := range files {
		if len(file.Append) > 0 {
			return fmt.Errorf("ignition file %s includes append", file.Path)
		}
		if rules.RefusesForceFile && file.Path == mco.ForceFilePath {
			return fmt.Errorf("cannot create %s via Ignition", file.Path)
		}
	}
	return nil
}

func checkPasswd(rules release.Reconcilable, before, after types.Passwd) error {
	switch {
	case differ(before.Groups, after.Groups):
		return sectionChanged("Passwd Groups")
	case !differ(before.Users, after.Users), len(before.Users) == 0 && !rules.ChecksFirstUser:
		return nil
	case len(after.Users) == 0 && rules.KeepsCoreUser:
		return usersChanged("user core may not be deleted")
	case len(after.Users) == 0:
		return nil
	case slices.ContainsFunc(after.Users, func(u types.PasswdUser) bool { return u.Name != CoreUser }):
		return usersChanged("non-core user")
	}
	return checkCoreUser(rules, after.Users[len(after.Users)-1])
}

func checkCoreUser(rules release.Reconcilable, user types.PasswdUser) error {
	allowed := types.PasswdUser{Name: CoreUser, SSHAuthorizedKeys: user.SSHAuthorizedKeys}
	if rules.AllowsPassword {
		allowed.PasswordHash = user.PasswordHash
	}
	switch {
	case len(allowed.SSHAuthorizedKeys) == 0 && allowed.PasswordHash == nil:
		return usersChanged("user must be core and have 1 or more sshKeys")
	case reflect.DeepEqual(user, allowed):
		return nil
	case rules.AllowsPassword:
		return errors.New("SSH keys and password hash are not reconcilable")
	}
	return usersChanged("non-sshKey changes")
}

func sectionChanged(name string) error {
	return fmt.Errorf("ignition %s section contains changes", name)
}

func usersChanged(how string) error {
	return fmt.Errorf("ignition passwd user section contains unsupported changes: %s", how)
}

// differ takes an empty list and an absent one as equal.
func differ[T any](a, b []T) bool { return len(a)+len(b) > 0 && !reflect.DeepEqual(a, b) }
