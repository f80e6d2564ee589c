// Package bootstrap models the bootstrap host, which renders the masters' first
// config once, from files, before there is a cluster to ask.
package bootstrap

import (
	"cmp"
	"fmt"
	"path"
	"slices"

	configv1 "github.com/openshift/api/config/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/mcosim/mcosim/internal/manifest"
	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/internal/release"
	"github.com/mcosim/mcosim/sim/internal/controllerconfig"
	"github.com/mcosim/mcosim/sim/render"
)

const (
	preparedDir          = "mco-bootstrap/bootstrap/manifests/"
	controllerConfigFile = preparedDir + "machineconfigcontroller-controllerconfig.yaml"
)

// Prepare is `machine-config-operator bootstrap`. It returns files with the
// ControllerConfig and the built-in pools added. It opens its inputs by file
// name, so the same object under another name is invisible to it.
func Prepare(p *release.Profile, files []manifest.File) ([]manifest.File, error) {
	sources, err := gather(p.Inputs, files)
	if err != nil {
		return nil, err
	}
	cc, err := controllerconfig.Build(p, sources)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", mco.NetworkFile, err)
	}
	data, err := manifest.Encode(cc)
	if err != nil {
		return nil, err
	}
	prepared := append(slices.Clone(files), manifest.File{Name: controllerConfigFile, Data: data})
	for _, pool := range render.Pools(p) {
		if data, err = manifest.Encode(pool); err != nil {
			return nil, err
		}
		prepared = append(prepared, manifest.File{Name: preparedDir + pool.Name + ".machineconfigpool.yaml", Data: data})
	}
	return prepared, nil
}

func gather(rules release.Inputs, files []manifest.File) (controllerconfig.Sources, error) {
	f := &folder{files: files}
	s := controllerconfig.Sources{
		Infrastructure: required[*configv1.Infrastructure](f, mco.InfrastructureFile),
		Network:        required[*configv1.Network](f, mco.NetworkFile),
		DNS:            required[*configv1.DNS](f, mco.DNSFile),
		RootCA:         required[*corev1.ConfigMap](f, mco.RootCAFile),
		KubeCA:         required[*corev1.ConfigMap](f, mco.KubeCAFile),
		Images:         required[*corev1.ConfigMap](f, mco.ImagesFile),
		OSImage:        required[*corev1.ConfigMap](f, mco.OSImageFile),
		Proxy:          optional[*configv1.Proxy](f, mco.ProxyFile),
		Version:        optional[*configv1.ClusterVersion](f, mco.ClusterVersionFile),
		TrustBundles:   []*corev1.ConfigMap{optional[*corev1.ConfigMap](f, mco.TrustBundleFile)},
	}
	if s.Infrastructure != nil && s.Infrastructure.Spec.CloudConfig.Name != "" {
		s.CloudConfig = required[*corev1.ConfigMap](f, mco.CloudConfigFile)
		if rules.GeneratedCloudConfig == release.RunsOnBoth {
			s.GeneratedCloudConfig = optional[*corev1.ConfigMap](f, mco.GeneratedCloudConfigFile)
		}
		// The cloud's CA comes from tls/cloud-ca-cert.pem instead, which the installer writes for these two alone.
		if platform := mco.PlatformType(s.Infrastructure); s.CloudConfig != nil && platform != configv1.OpenStackPlatformType && platform != configv1.AWSPlatformType {
			delete(s.CloudConfig.Data, mco.CloudCAKey)
		}
	}
	return s, f.err
}

// folder keeps the first error of a series of reads.
type folder struct {
	files []manifest.File
	err   error
}

func required[T client.Object](f *folder, name string) T {
	if f.find(name) < 0 {
		f.err = cmp.Or(f.err, fmt.Errorf("open %s: no such file or directory", name))
	}
	return optional[T](f, name)
}

func optional[T client.Object](f *folder, name string) (found T) {
	i := f.find(name)
	if i < 0 {
		return found
	}
	object, err := firstObject(f.files[i])
	found, ok := object.(T)
	if err == nil && !ok {
		err = fmt.Errorf("%s: the first object must be a %s", f.files[i].Name, mco.KindOf(found).Name())
	}
	f.err = cmp.Or(f.err, err)
	return found
}

func (f *folder) find(name string) int {
	return slices.IndexFunc(f.files, func(file manifest.File) bool { return path.Base(file.Name) == path.Base(name) })
}

func firstObject(file manifest.File) (client.Object, error) {
	documents, err := manifest.Parse(file)
	if err != nil || len(documents) == 0 {
		return nil, err
	}
	return documents[0].Object()
}
