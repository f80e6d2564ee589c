package server

import (
	"cmp"
	"encoding/json"
	"slices"

	"github.com/coreos/ignition/v2/config/v3_5/types"
	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/mcosim/mcosim/internal/ignition"
	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/sim/release"
)

const (
	kubeletCAPath = "/etc/kubernetes/kubelet-ca.crt"
	cloudCAPath   = "/etc/kubernetes/static-pod-resources/configmaps/cloud-config/ca-bundle.pem"

	pivotRebootUnit     = "mcd-write-pivot-reboot.service"
	pivotRebootContents = `[Unit]
Description=Ask for a reboot once pivot has changed the OS
ConditionFirstBoot=true
Before=pivot.service

[Service]
Type=oneshot
ExecStart=/usr/bin/install -D /dev/null /run/pivot/reboot-needed

[Install]
WantedBy=multi-user.target
`
)

// served is a rendered config on its way to a machine. What is added here is
// outside the config's hash, and outside what the daemon validates.
type served struct{ ignition.Config }

// assemble returns the Ignition for s in this spec, or in its own if spec is "".
func assemble(p *release.Profile, s source, kubeconfig []byte, spec string) ([]byte, error) {
	config := *s.config
	config.SetGroupVersionKind(mco.KindOf(&config).GVK)
	shared, err := ignition.Parse(config.Spec.Config.Raw)
	if err != nil {
		return nil, err
	}
	own, err := ignition.Version(config.Spec.Config.Raw)
	if err != nil {
		return nil, err
	}
	spec = cmp.Or(spec, own)

	out := served{shared}
	out.Storage.Files, out.Systemd.Units = slices.Clone(shared.Storage.Files), slices.Clone(shared.Systemd.Units)
	out.add(mco.KubeconfigPath, kubeconfig)
	out.add(mco.FirstBootReleasePath, p.DaemonJSON())
	if p.Server.PivotFile && config.Spec.OSImageURL != "" {
		out.addPivot(config.Spec.OSImageURL)
	}
	if p.Server.Certificates && s.controllerConfig != nil {
		out.add(kubeletCAPath, s.controllerConfig.Spec.KubeAPIServerServingCAData)
		out.add(cloudCAPath, s.controllerConfig.Spec.CloudProviderCAData)
	}
	inner := map[release.EncapsulatedSpec]string{release.EncapsulatedRendered: own, release.EncapsulatedRequested: spec}
	if err := out.addRecords(config, p.Server.ContentFile, inner[p.Server.Encapsulated]); err != nil {
		return nil, err
	}
	// Converting is slow, and a config is valid as it is in any later spec 3.
	if versions := ignition.Versions(); !ignition.IsSpec2(own) && slices.Index(versions, spec) >= slices.Index(versions, own) {
		return ignition.Marshal(out.Config, spec)
	}
	return ignition.Encode(out.Config, spec)
}

// add puts a file in the place of any with its path. It skips an empty one.
func (s *served) add(path string, contents []byte) {
	if len(contents) > 0 {
		s.Storage.Files = slices.DeleteFunc(s.Storage.Files, func(file types.File) bool { return file.Path == path })
		s.Storage.Files = append(s.Storage.Files, ignition.NewFile(path, contents))
	}
}

func (s *served) addPivot(image string) {
	s.add(mco.PivotImagePath, []byte(image+"\n"))
	s.Systemd.Units = append(s.Systemd.Units, types.Unit{Name: pivotRebootUnit, Enabled: new(true), Contents: new(pivotRebootContents)})
}

// addRecords adds the files that tell the machine which config it got. The
// encapsulated one carries what Ignition cannot apply, such as kernel arguments.
func (s *served) addRecords(config mcfgv1.MachineConfig, whole bool, encapsulatedSpec string) error {
	data, err := json.Marshal(map[string]string{mco.CurrentConfig: config.Name, mco.DesiredConfig: config.Name, mco.State: mco.StateDone})
	if err != nil {
		return err
	}
	s.add(mco.NodeAnnotationsPath, data)
	if whole {
		if data, err = json.MarshalIndent(config, "", "    "); err != nil {
			return err
		}
		s.add(mco.ServedConfigPath, data)
	}
	if encapsulatedSpec != "" {
		config.Spec.Config = runtime.RawExtension{Raw: ignition.Empty(encapsulatedSpec)}
		if data, err = json.Marshal(config); err != nil {
			return err
		}
		s.add(mco.EncapsulatedPath, data)
	}
	return nil
}
