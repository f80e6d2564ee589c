package fakenode

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"

	"github.com/mcosim/mcosim/fakenode/internal/kargs"
	"github.com/mcosim/mcosim/fakenode/internal/layout"
	"github.com/mcosim/mcosim/internal/mco"
)

// validate is the daemon's own check of the disk. It stops at the first
// difference, and never notices an extra file or argument.
func (m *machine) validate(config *mcfgv1.MachineConfig) error {
	if m.needsOS(config) {
		booted := m.record.Booted.Image
		text := fmt.Sprintf("expected target osImageURL %q, have %q", config.Spec.OSImageURL, booted)
		if m.release.Node.Messages.OSCommit {
			text += fmt.Sprintf(` ("%x")`, sha256.Sum256([]byte(booted)))
		}
		return errors.New(text)
	}
	if m.release.Node.Validation.KernelArgs {
		if err := m.validateKernelArgs(config.Spec.KernelArguments); err != nil {
			return err
		}
	}
	wanted, err := layout.Of(config.Spec.Config.Raw)
	if err != nil {
		return err
	}
	return m.validateFiles(wanted)
}

// validateKernelArgs asks rpm-ostree, which answers for the next boot, and splits its answer at every space.
func (m *machine) validateKernelArgs(wanted []string) error {
	if m.shuttingDown {
		return errKilledByShutdown
	}
	found := strings.Split(strings.Join(m.nextDeployment().Args, " "), " ")
	missing := slices.DeleteFunc(kargs.Split(wanted...), func(arg string) bool { return slices.Contains(found, arg) })
	if len(missing) > 0 {
		return fmt.Errorf("%s: %v", m.release.Node.Messages.MissingArgs, missing)
	}
	return nil
}

func (m *machine) validateFiles(wanted *layout.Layout) error {
	policy := m.release.Node.Validation
	for _, entry := range wanted.Entries {
		if slices.Contains(policy.Exempt, entry.Path) {
			continue
		}
		if !policy.Decompresses {
			entry.Contents = entry.Stored
		}
		switch file, ok := m.disk.read(entry.Path); {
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
	return nil
}

func describeMode(mode fs.FileMode) string { return fmt.Sprintf("%v/%d/%#o", mode, mode, uint32(mode)) }

// monitorDrift validates files and units if another writer has touched one of them.
func (m *machine) monitorDrift() error {
	touched := m.daemon.touched
	m.daemon.touched = nil
	if len(touched) == 0 || !m.release.Node.Validation.DriftMonitor || !m.disk.has(mco.CurrentConfigPath) {
		return nil
	}
	config, err := m.readConfig(mco.CurrentConfigPath)
	if err != nil {
		return err
	}
	wanted, err := layout.Of(config.Spec.Config.Raw)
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
	if err = m.validateFiles(wanted); err != nil {
		m.eventf("ConfigDriftDetected", "%v", err)
	}
	return err
}
