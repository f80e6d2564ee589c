package daemon

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"

	"k8s.io/utils/ptr"

	"github.com/mcosim/mcosim/internal/machine"
	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/internal/ostree"
)

// validate is the daemon's own check of the disk. It stops at the first
// difference, and never notices an extra file or argument.
func (d *Daemon) validate(config *mcfgv1.MachineConfig) error {
	if d.needsOS(config) {
		booted := d.host.Booted().Image
		text := fmt.Sprintf("expected target osImageURL %q, have %q", config.Spec.OSImageURL, booted)
		if d.release.Node.Messages.OSCommit {
			text += fmt.Sprintf(` ("%x")`, sha256.Sum256([]byte(booted)))
		}
		return errors.New(text)
	}
	if d.release.Node.Validation.KernelArgs {
		if err := d.validateKernelArgs(config.Spec.KernelArguments); err != nil {
			return err
		}
	}
	wanted, err := machine.LayoutOf(config.Spec.Config.Raw)
	if err != nil {
		return err
	}
	return d.validateFiles(wanted)
}

// validateKernelArgs asks rpm-ostree, which answers for the next boot, and splits its answer at every space.
func (d *Daemon) validateKernelArgs(wanted []string) error {
	next, err := d.host.Kargs(ostree.ArgsChange{})
	if err != nil {
		return fmt.Errorf("error running rpm-ostree kargs: %w", err)
	}
	found := strings.Split(strings.Join(next, " "), " ")
	missing := slices.DeleteFunc(ostree.SplitArgs(wanted...), func(arg string) bool { return slices.Contains(found, arg) })
	if len(missing) > 0 {
		return fmt.Errorf("%s: %v", d.release.Node.Messages.MissingArgs, missing)
	}
	return nil
}

func (d *Daemon) validateFiles(wanted *machine.Layout) error {
	policy := d.release.Node.Validation
	for _, entry := range wanted.Entries {
		if slices.Contains(policy.Exempt, entry.Path) {
			continue
		}
		if !policy.Decompresses {
			entry.Contents = entry.Stored
		}
		switch file, ok := d.host.ReadFile(entry.Path); {
		case entry.Appends:
			return errors.New("found an append section when checking files. Append is not supported")
		case !ok:
			return fmt.Errorf("could not stat file %q: lstat %s: no such file or directory", entry.Path, entry.Path)
		case file.Mode != entry.Mode:
			return fmt.Errorf("mode mismatch for file: %q; expected: %s; received: %s", entry.Path, describeMode(entry.Mode), describeMode(file.Mode))
		case !bytes.Equal(file.Contents, entry.Contents):
			return fmt.Errorf("content mismatch for file %q", entry.Path)
		}
	}
	if policy.Enablement {
		return d.validateEnablement(wanted)
	}
	return nil
}

func (d *Daemon) validateEnablement(wanted *machine.Layout) error {
	onDisk := d.host.Units()
	for _, unit := range wanted.Units {
		if unit.Enabled == nil || ptr.Deref(unit.Contents, "") == "" || ptr.Deref(unit.Mask, false) {
			continue
		}
		if state := onDisk.State(unit.Name); state != machine.UnitStatic && *unit.Enabled != (state == machine.UnitEnabled) {
			return fmt.Errorf("unit %q expected enabled=%t, but systemd reports %q", unit.Name, *unit.Enabled, state)
		}
	}
	return nil
}

func describeMode(mode fs.FileMode) string { return fmt.Sprintf("%v/%d/%#o", mode, mode, uint32(mode)) }

func (d *Daemon) takeTouched() []string {
	touched := append(d.host.TakeEdited(), d.delivered...)
	d.delivered = nil
	return touched
}

// monitorDrift validates files and units if another writer has touched one of them.
func (d *Daemon) monitorDrift() error {
	touched := d.takeTouched()
	if len(touched) == 0 || !d.release.Node.Validation.DriftMonitor || !d.exists(mco.CurrentConfigPath) {
		return nil
	}
	config, err := d.readConfig(mco.CurrentConfigPath)
	if err != nil {
		return err
	}
	wanted, err := machine.LayoutOf(config.Spec.Config.Raw)
	if err != nil {
		return err
	}
	managed := func(name string) bool {
		_, ok := wanted.At(name)
		return ok
	}
	if !slices.ContainsFunc(touched, managed) {
		return nil
	}
	if err = d.validateFiles(wanted); err != nil {
		d.eventf("ConfigDriftDetected", "%v", err)
	}
	return err
}
