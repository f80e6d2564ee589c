package daemon

import (
	"bytes"
	"context"
	"maps"
	"slices"
	"strings"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/mcosim/mcosim/internal/machine"
	"github.com/mcosim/mcosim/internal/mco"
)

// deliverCertificates copies CA bundles from the ControllerConfig to the disk,
// past the rendered config and so past a paused pool.
func (d *Daemon) deliverCertificates(ctx context.Context) error {
	policy := d.release.Node.Certificates
	if !policy.KubeletCA && !policy.CloudCA {
		return nil
	}
	config := &mcfgv1.ControllerConfig{}
	if err := d.get(ctx, mco.ControllerConfigName, config); err != nil {
		return client.IgnoreNotFound(err)
	}
	if policy.KubeletCA {
		if err := d.deliver(mco.KubeletCAPath, config.Spec.KubeAPIServerServingCAData); err != nil {
			return err
		}
	}
	if policy.CloudCA {
		if err := d.deliver(mco.CloudCAPath, config.Spec.CloudProviderCAData); err != nil {
			return err
		}
	}
	if err := d.deliverRegistryCAs(machine.RegistryCAs(&config.Spec)); err != nil {
		return err
	}
	d.host.NoteSynced(config.ResourceVersion)
	return nil
}

// deliverRegistryCAs also removes the bundles of registries that are no longer listed.
func (d *Daemon) deliverRegistryCAs(wanted map[string][]byte) error {
	for _, name := range d.host.Delivered() {
		if _, listed := wanted[name]; !listed && strings.HasPrefix(name, machine.RegistryCAFolder) && d.exists(name) {
			d.host.RemoveFile(name)
			d.progressed = true
		}
	}
	for _, name := range slices.Sorted(maps.Keys(wanted)) {
		if err := d.deliver(name, wanted[name]); err != nil {
			return err
		}
	}
	return nil
}

func (d *Daemon) deliver(name string, bundle []byte) error {
	if len(bundle) == 0 {
		return nil
	}
	if d.release.Node.Certificates.FinalNewline && !bytes.HasSuffix(bundle, []byte("\n")) {
		bundle = slices.Concat(bundle, []byte("\n"))
	}
	d.host.Deliver(name)
	if file, ok := d.host.ReadFile(name); ok && bytes.Equal(file.Contents, bundle) {
		return nil
	}
	d.host.Logf("Certificate was synced from controllerconfig to %s", name)
	d.progressed = true
	d.delivered = append(d.delivered, name)
	return d.writeText(name, bundle)
}
