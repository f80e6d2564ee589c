package daemon

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"

	"github.com/mcosim/mcosim/internal/ignition"
	"github.com/mcosim/mcosim/internal/machine"
	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/internal/release"
)

// firstBoot applies what Ignition cannot, by whichever program the release's unit runs on this image.
func (d *Daemon) firstBoot(context.Context) (machine.StepResult, error) {
	command, onImage := d.release.Node.FirstBoot.Command, len(d.host.BootImage().EncapsulatedVersions) > 0
	switch {
	case command == release.FirstBootNone:
		return d.skipFirstBoot(), nil
	case command == release.FirstBootPivot, command == release.FirstBootImageOrPivot && !onImage:
		return d.pivot(), nil
	case command == release.FirstBootImage && !onImage:
		return machine.StepResult{}, errors.New(`unknown command "firstboot-complete-machineconfig" for "machine-config-daemon"`)
	}
	return d.completeMachineConfig(command != release.FirstBootRelease)
}

func (d *Daemon) skipFirstBoot() machine.StepResult {
	d.host.FinishFirstBoot()
	return machine.Then(machine.StepKubelet)
}

// pivot changes the OS and reads the tuning file. It knows nothing of a config's kernel arguments.
func (d *Daemon) pivot() machine.StepResult {
	var image string
	if file, ok := d.host.ReadFile(mco.PivotImagePath); ok {
		image = strings.TrimSpace(string(file.Contents))
	} else if encapsulated, err := d.readConfig(mco.EncapsulatedPath); err == nil {
		image = encapsulated.Spec.OSImageURL
	}
	d.host.Logf("Pivoting to: %s", image)
	return d.updateOSOnly(image, []release.UpdateStep{release.StepOSImage, release.StepTuningFile}, func() (string, error) {
		d.host.RemoveFile(mco.PivotImagePath)
		d.host.FinishFirstBoot()
		return "Rebooting to finish the pivot", nil
	})
}

func (d *Daemon) updateOSOnly(image string, plan []release.UpdateStep, commit func() (string, error)) machine.StepResult {
	to := &mcfgv1.MachineConfig{Spec: mcfgv1.MachineConfigSpec{OSImageURL: image}}
	d.update = &update{from: d.runningConfig(), to: to, plan: plan, commit: commit}
	return d.advance()
}

// runningConfig is the empty config from which a new machine updates.
func (d *Daemon) runningConfig() *mcfgv1.MachineConfig {
	return &mcfgv1.MachineConfig{Spec: mcfgv1.MachineConfigSpec{OSImageURL: d.host.Booted().Image, FIPS: d.host.FIPS()}}
}

// completeMachineConfig is an ordinary update to the encapsulated config, with no API and no drain.
// imageTool says that the boot image's program runs it, which reads only some Ignition versions.
func (d *Daemon) completeMachineConfig(imageTool bool) (machine.StepResult, error) {
	if !d.exists(mco.EncapsulatedPath) {
		return d.skipFirstBoot(), nil
	}
	to, err := d.readConfig(mco.EncapsulatedPath)
	if err == nil && imageTool {
		err = checkEncapsulated(to, d.host.BootImage().EncapsulatedVersions)
	}
	if err != nil {
		return machine.StepResult{}, fmt.Errorf("failed to parse MachineConfig: %w", err)
	}
	policy, from := d.release.Node.FirstBoot, d.runningConfig()
	if policy.ReplacesOldOS && policy.Resumes && !d.host.Booted().OS.BootsContainers && d.needsOS(to) {
		d.host.Logf("rpm-ostree is not new enough for new-format image; forcing an update via container and queuing immediate reboot")
		return d.updateOSOnly(to.Spec.OSImageURL, []release.UpdateStep{release.StepOSImage}, rationale("extra reboot for in-place update")), nil
	}
	if policy.CountsRunningArgs {
		from.Spec.KernelArguments = slices.DeleteFunc(slices.Clone(d.host.Booted().Args), func(arg string) bool {
			return !slices.Contains(to.Spec.KernelArguments, arg)
		})
	}
	changes, err := machine.Diff(from, to)
	if err != nil {
		return machine.StepResult{}, err
	}
	changes.OS = d.needsOS(to)
	if changes == (machine.Changes{}) && len(d.tuning()) == 0 {
		d.host.RemoveFile(mco.EncapsulatedPath)
		return d.skipFirstBoot(), nil
	}
	d.update = &update{from: from, to: to, plan: policy.Steps, commit: func() (string, error) {
		if err := d.rename(mco.EncapsulatedPath, mco.EncapsulatedPath+".bak"); err != nil {
			return "", err
		}
		d.host.FinishFirstBoot()
		return "Completing firstboot provisioning to " + to.Name, nil
	}}
	return d.advance(), nil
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

func (d *Daemon) needsOS(config *mcfgv1.MachineConfig) bool {
	return config.Spec.OSImageURL != "" && config.Spec.OSImageURL != d.host.Booted().Image
}
