package fakenode

import (
	"bytes"
	"context"
	"slices"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/mcosim/mcosim/internal/mco"
)

// deliverCertificates copies CA bundles from the ControllerConfig to the disk,
// past the rendered config and so past a paused pool.
func (m *machine) deliverCertificates(ctx context.Context) error {
	policy := m.release.Node.Certificates
	if !policy.KubeletCA && !policy.CloudCA {
		return nil
	}
	config := &mcfgv1.ControllerConfig{}
	if err := m.get(ctx, "", mco.ControllerConfigName, config); err != nil {
		return client.IgnoreNotFound(err)
	}
	if policy.KubeletCA {
		if err := m.deliver(mco.KubeletCAPath, config.Spec.KubeAPIServerServingCAData); err != nil {
			return err
		}
	}
	if policy.CloudCA {
		return m.deliver(mco.CloudCAPath, config.Spec.CloudProviderCAData)
	}
	return nil
}

func (m *machine) deliver(name string, bundle []byte) error {
	if len(bundle) == 0 {
		return nil
	}
	if m.release.Node.Certificates.FinalNewline && !bytes.HasSuffix(bundle, []byte("\n")) {
		bundle = slices.Concat(bundle, []byte("\n"))
	}
	if !slices.Contains(m.record.Delivered, name) {
		m.record.Delivered = append(m.record.Delivered, name)
		m.saveRecord()
	}
	if file, ok := m.disk.read(name); ok && bytes.Equal(file.Contents, bundle) {
		return nil
	}
	m.logf("Certificate was synced from controllerconfig to %s", name)
	m.report.Progressed = true
	m.daemon.touched = append(m.daemon.touched, name)
	return m.disk.writeText(name, bundle)
}
