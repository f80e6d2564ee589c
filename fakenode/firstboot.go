package fakenode

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"

	"github.com/mcosim/mcosim/internal/ignition"
	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/internal/reconcilable"
	"github.com/mcosim/mcosim/sim/release"
)

// firstBootRelease returns the release that served the machine, or nil if it sent no first-boot unit.
func (m *machine) firstBootRelease() (*release.Daemon, error) {
	file, ok := m.disk.read(mco.FirstBootReleasePath)
	if !ok {
		return nil, nil
	}
	return decodeRelease(file.Contents)
}

// firstBoot applies what Ignition cannot, by whichever program the release's unit runs on this image.
func (m *machine) firstBoot(context.Context) (result StepResult, err error) {
	if m.release, err = m.firstBootRelease(); err != nil {
		return result, err
	}
	if m.release == nil {
		return m.skipFirstBoot(), nil
	}
	command, onImage := m.release.Node.FirstBoot.Command, len(m.spec.Image.EncapsulatedVersions) > 0
	switch {
	case command == release.FirstBootNone:
		return m.skipFirstBoot(), nil
	case command == release.FirstBootPivot, command == release.FirstBootImageOrPivot && !onImage:
		return m.pivot(), nil
	case command == release.FirstBootImage && !onImage:
		err = errors.New(`unknown command "firstboot-complete-machineconfig" for "machine-config-daemon"`)
	default:
		result, err = m.completeMachineConfig(command != release.FirstBootRelease)
	}
	if err != nil {
		return result, fmt.Errorf("machine-config-daemon-firstboot.service failed: %w", err)
	}
	return result, nil
}

func (m *machine) skipFirstBoot() StepResult {
	m.stampFirstBoot()
	return then(stepKubelet)
}

func (m *machine) stampFirstBoot() {
	if m.record.FirstBootOwed {
		m.record.FirstBootOwed = false
		m.saveRecord()
	}
}

// pivot changes the OS and reads the tuning file. It knows nothing of a config's kernel arguments.
func (m *machine) pivot() StepResult {
	var image string
	if file, ok := m.disk.read(mco.PivotImagePath); ok {
		image = strings.TrimSpace(string(file.Contents))
	} else if encapsulated, err := m.readConfig(mco.EncapsulatedPath); err == nil {
		image = encapsulated.Spec.OSImageURL
	}
	m.logf("Pivoting to: %s", image)
	return m.updateOSOnly(image, []release.UpdateStep{release.StepOSImage, release.StepTuningFile}, func() (string, error) {
		m.disk.remove(mco.PivotImagePath)
		m.stampFirstBoot()
		return "Rebooting to finish the pivot", nil
	})
}

func (m *machine) updateOSOnly(image string, plan []release.UpdateStep, commit func() (string, error)) StepResult {
	to := &mcfgv1.MachineConfig{Spec: mcfgv1.MachineConfigSpec{OSImageURL: image}}
	m.update = &update{from: m.runningConfig(), to: to, plan: plan, commit: commit}
	return m.advance()
}

// runningConfig is the empty config from which a new machine updates.
func (m *machine) runningConfig() *mcfgv1.MachineConfig {
	return &mcfgv1.MachineConfig{Spec: mcfgv1.MachineConfigSpec{OSImageURL: m.record.Booted.Image, FIPS: m.record.FIPS}}
}

// completeMachineConfig is an ordinary update to the encapsulated config, with no API and no drain.
func (m *machine) completeMachineConfig(imageTool bool) (StepResult, error) {
	if !m.disk.has(mco.EncapsulatedPath) {
		return m.skipFirstBoot(), nil
	}
	to, err := m.readConfig(mco.EncapsulatedPath)
	if err == nil && imageTool {
		err = checkEncapsulated(to, m.spec.Image.EncapsulatedVersions)
	}
	if err != nil {
		return StepResult{}, fmt.Errorf("failed to parse MachineConfig: %w", err)
	}
	policy, from := m.release.Node.FirstBoot, m.runningConfig()
	if policy.ReplacesOldOS && m.record.FirstBootOwed && !m.record.Booted.OS.BootsContainers && m.needsOS(to) {
		m.logf("rpm-ostree is not new enough for new-format image; forcing an update via container and queuing immediate reboot")
		return m.updateOSOnly(to.Spec.OSImageURL, []release.UpdateStep{release.StepOSImage}, rationale("extra reboot for in-place update")), nil
	}
	if policy.CountsRunningArgs {
		from.Spec.KernelArguments = slices.DeleteFunc(slices.Clone(m.record.Booted.Args), func(arg string) bool {
			return !slices.Contains(to.Spec.KernelArguments, arg)
		})
	}
	changes, err := reconcilable.Diff(from, to)
	if err != nil {
		return StepResult{}, err
	}
	if changes.OS = m.needsOS(to); changes == (reconcilable.Changes{}) && len(m.tuning()) == 0 {
		m.disk.remove(mco.EncapsulatedPath)
		return m.skipFirstBoot(), nil
	}
	m.update = &update{from: from, to: to, plan: policy.Steps, commit: func() (string, error) {
		if err := m.disk.rename(mco.EncapsulatedPath, mco.EncapsulatedPath+".bak"); err != nil {
			return "", err
		}
		m.stampFirstBoot()
		return "Completing firstboot provisioning to " + to.Name, nil
	}}
	return m.advance(), nil
}

func checkEncapsulated(config *mcfgv1.MachineConfig, known []string) error {
	if len(config.Spec.Config.Raw) == 0 {
		return nil
	}
	version, err := ignition.Version(config.Spec.Config.Raw)
	if err == nil && !slices.Contains(known, version) {
		return fmt.Errorf("unsupported config version %q", version)
	}
	return err
}

func (m *machine) needsOS(config *mcfgv1.MachineConfig) bool {
	return config.Spec.OSImageURL != "" && config.Spec.OSImageURL != m.record.Booted.Image
}
