package fakenode

import (
	"encoding/json"
	"fmt"
	"slices"
	"syscall"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/internal/memo"
	"github.com/mcosim/mcosim/sim/release"
)

// The machines of a pool read and write the same bytes, so they share the work and the memory.
var (
	decodedReleases = memo.New[*release.Daemon](64)
	decodedConfigs  = memo.New[*mcfgv1.MachineConfig](128)
	encodedConfigs  = memo.New[[]byte](128)
)

func decodeRelease(data []byte) (*release.Daemon, error) {
	return decodedReleases.Get(memo.KeyOf(data), func() (*release.Daemon, error) {
		decoded := &release.Daemon{}
		if err := json.Unmarshal(data, decoded); err != nil {
			return nil, fmt.Errorf("reading release values: %w", err)
		}
		return decoded, checkPlans(decoded.Node)
	})
}

func checkPlans(node release.Node) error {
	offline := []release.UpdateStep{
		release.StepWriteFiles, release.StepSSHKeys, release.StepOSImage, release.StepKernelArgs,
		release.StepTuningFile, release.StepStoreConfig, release.StepRecordPending,
	}
	for _, name := range node.FirstBoot.Steps {
		if !slices.Contains(offline, name) {
			return fmt.Errorf("node.firstBoot.steps: first boot has no step %q", name)
		}
	}
	for _, name := range node.Update.Steps {
		if !slices.Contains(offline, name) && name != release.StepDrain {
			return fmt.Errorf("node.update.steps: an update has no step %q", name)
		}
	}
	return nil
}

// readConfig reads a MachineConfig from the disk. The result is shared.
func (m *machine) readConfig(name string) (*mcfgv1.MachineConfig, error) {
	file, ok := m.disk.read(name)
	if !ok {
		return nil, refuse(name, syscall.ENOENT)
	}
	return decodedConfigs.Get(memo.KeyOf(file.Contents), func() (*mcfgv1.MachineConfig, error) {
		config := &mcfgv1.MachineConfig{}
		if err := json.Unmarshal(file.Contents, config); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		return config, nil
	})
}

func (m *machine) writeCurrentConfig(config *mcfgv1.MachineConfig) error {
	stored := mcfgv1.MachineConfig{
		TypeMeta:   metav1.TypeMeta{APIVersion: mcfgv1.GroupVersion.String(), Kind: "MachineConfig"},
		ObjectMeta: metav1.ObjectMeta{Name: config.Name, Annotations: config.Annotations},
		Spec:       config.Spec,
	}
	stored.Spec.Config.Raw = nil
	header, err := json.Marshal(&stored)
	if err != nil {
		return err
	}
	data, err := encodedConfigs.Get(memo.KeyOf(header, config.Spec.Config.Raw), func() ([]byte, error) {
		stored.Spec = config.Spec
		return json.Marshal(&stored)
	})
	if err != nil {
		return err
	}
	return m.disk.writeText(mco.CurrentConfigPath, data)
}
