package daemon

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"syscall"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/mcosim/mcosim/internal/machine"
	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/internal/memo"
)

// The daemon's own files, beside those that package mco names.
const (
	usedAnnotationsPath = "/etc/machine-config-daemon/node-annotation.json.bak"
	pendingPath         = "/etc/machine-config-daemon/state.json"
	mismatchPath        = "/etc/machine-config-daemon/bootstrapconfigdiff"
)

func (d *Daemon) exists(path string) bool {
	_, exists := d.host.ReadFile(path)
	return exists
}

func (d *Daemon) writeText(path string, contents []byte) error {
	return d.host.WriteFile(path, machine.Text(contents))
}

func (d *Daemon) rename(from, to string) error {
	file, ok := d.host.ReadFile(from)
	if !ok {
		return fmt.Errorf("rename %s %s: %w", from, to, syscall.ENOENT)
	}
	if err := d.host.WriteFile(to, file); err != nil {
		return err
	}
	d.host.RemoveFile(from)
	return nil
}

// The machines of a pool read and write the same bytes, so they share the work and the memory.
var (
	decodedConfigs = memo.New[*mcfgv1.MachineConfig](128)
	encodedConfigs = memo.New[[]byte](128)
)

// readConfig reads a MachineConfig from the disk. The result is shared.
func (d *Daemon) readConfig(name string) (*mcfgv1.MachineConfig, error) {
	file, ok := d.host.ReadFile(name)
	if !ok {
		return nil, &fs.PathError{Op: "open", Path: name, Err: syscall.ENOENT}
	}
	return decodedConfigs.Get(memo.KeyOf(file.Contents), func() (*mcfgv1.MachineConfig, error) {
		config := &mcfgv1.MachineConfig{}
		if err := json.Unmarshal(file.Contents, config); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		return config, nil
	})
}

func (d *Daemon) writeCurrentConfig(config *mcfgv1.MachineConfig) error {
	stored := mcfgv1.MachineConfig{
		TypeMeta:   metav1.TypeMeta{APIVersion: mcfgv1.GroupVersion.String(), Kind: "MachineConfig"},
		ObjectMeta: metav1.ObjectMeta{Name: config.Name, Annotations: config.Annotations},
		Spec:       config.Spec,
	}
	// The cache's key is the JSON of all but the Ignition config, which is large, and that config as it is.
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
	return d.writeText(mco.CurrentConfigPath, data)
}
