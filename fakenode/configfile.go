package fakenode

import (
	"encoding/json"
	"fmt"
	"syscall"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/internal/memo"
)

// The machines of a pool read and write the same bytes, so they share the work and the memory.
var (
	decodedConfigs = memo.New[*mcfgv1.MachineConfig](128)
	encodedConfigs = memo.New[[]byte](128)
)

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
