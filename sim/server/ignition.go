package server

import (
	"cmp"
	"encoding/json"
	"slices"

	spec2 "github.com/coreos/ignition/config/v2_2/types"
	"github.com/coreos/ignition/v2/config/v3_5/types"
	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/mcosim/mcosim/internal/ignition"
	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/internal/release"
)

const (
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

// additions is what a server adds to a rendered config. It is outside the
// config's hash, and outside what the daemon validates.
type additions struct {
	files []types.File
	units []types.Unit
}

// assemble returns the Ignition for s in this spec, or in its own if spec is "".
func assemble(p *release.Profile, s source, kubeconfig []byte, spec string) ([]byte, error) {
	config := *s.config
	config.SetGroupVersionKind(mco.KindOf(&config).GVK)
	own, err := ignition.Version(config.Spec.Config.Raw)
	if err != nil {
		return nil, err
	}
	spec = cmp.Or(spec, own)

	var out additions
	out.add(mco.KubeconfigPath, kubeconfig)
	if p.Server.PivotFile && config.Spec.OSImageURL != "" {
		out.addPivot(config.Spec.OSImageURL)
	}
	if p.Server.Certificates && s.controllerConfig != nil {
		out.add(mco.KubeletCAPath, s.controllerConfig.Spec.KubeAPIServerServingCAData)
		out.add(mco.CloudCAPath, s.controllerConfig.Spec.CloudProviderCAData)
	}
	inner := map[release.EncapsulatedSpec]string{
		release.EncapsulatedRendered:  p.Render.Merge.Ignition,
		release.EncapsulatedRequested: spec,
	}
	if err := out.addRecords(config, p.Server.ContentFile, inner[p.Server.Encapsulated]); err != nil {
		return nil, err
	}
	if ignition.IsSpec2(own) && ignition.IsSpec2(spec) {
		return out.appendTo(config.Spec.Config.Raw)
	}
	return out.mergeInto(config.Spec.Config.Raw, own, spec)
}

// appendTo follows spec 2, in which a path may repeat and the last one wins.
func (a *additions) appendTo(raw []byte) ([]byte, error) {
	var config spec2.Config
	if err := json.Unmarshal(raw, &config); err != nil {
		return nil, err
	}
	for _, file := range a.files {
		config.Storage.Files = append(config.Storage.Files, spec2.File{
			Node:          spec2.Node{Filesystem: "root", Path: file.Path},
			FileEmbedded1: spec2.FileEmbedded1{Mode: file.Mode, Contents: spec2.FileContents{Source: *file.Contents.Source}},
		})
	}
	for _, unit := range a.units {
		config.Systemd.Units = append(config.Systemd.Units, spec2.Unit{Name: unit.Name, Enabled: unit.Enabled, Contents: *unit.Contents})
	}
	return json.Marshal(config)
}

func (a *additions) mergeInto(raw []byte, own, spec string) ([]byte, error) {
	config, err := ignition.Parse(raw)
	if err != nil {
		return nil, err
	}
	kept := slices.DeleteFunc(slices.Clone(config.Storage.Files), func(file types.File) bool {
		return slices.ContainsFunc(a.files, func(added types.File) bool { return added.Path == file.Path })
	})
	config.Storage.Files, config.Systemd.Units = slices.Concat(kept, a.files), slices.Concat(config.Systemd.Units, a.units)
	// Converting is slow, and a config is valid as it is in any later spec.
	if versions := ignition.Versions(); slices.Index(versions, spec) >= slices.Index(versions, own) {
		return ignition.Marshal(config, spec)
	}
	return ignition.Encode(config, spec)
}

// add skips an empty file.
func (a *additions) add(path string, contents []byte) {
	if len(contents) > 0 {
		a.files = append(a.files, ignition.NewFile(path, contents))
	}
}

func (a *additions) addPivot(image string) {
	a.add(mco.PivotImagePath, []byte(image+"\n"))
	a.units = append(a.units, types.Unit{Name: pivotRebootUnit, Enabled: new(true), Contents: new(pivotRebootContents)})
}

// addRecords adds the files that tell the machine which config it got. The
// encapsulated one carries what Ignition cannot apply, such as kernel arguments.
func (a *additions) addRecords(config mcfgv1.MachineConfig, whole bool, encapsulatedSpec string) error {
	data, err := json.Marshal(map[string]string{mco.CurrentConfig: config.Name, mco.DesiredConfig: config.Name, mco.State: mco.StateDone})
	if err != nil {
		return err
	}
	a.add(mco.NodeAnnotationsPath, data)
	if whole {
		if data, err = json.MarshalIndent(config, "", "    "); err != nil {
			return err
		}
		a.add(mco.ServedConfigPath, data)
	}
	if encapsulatedSpec != "" {
		config.Spec.Config = runtime.RawExtension{Raw: ignition.Empty(encapsulatedSpec)}
		if data, err = json.Marshal(config); err != nil {
			return err
		}
		a.add(mco.EncapsulatedPath, data)
	}
	return nil
}
