package installer

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"

	configv1 "github.com/openshift/api/config/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/mcosim/mcosim/internal/exit"
	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/internal/release"
	"github.com/mcosim/mcosim/sim/render"
)

// Payload returns what an upgrade to p creates or replaces in a cluster, status
// included: the images, the ClusterVersion, the empty objects that it lacks and
// the observed feature gates.
func Payload(p *release.Profile, cluster mco.Objects) (mco.Objects, error) {
	version := newClusterVersion()
	if current := mco.Find[*configv1.ClusterVersion](cluster, mco.ClusterVersionName); current != nil {
		version = mco.Copy(current)
	}
	version.Status.Desired = desired(p.Payload)
	empty, err := emptyObjects(p, cluster)
	if err != nil {
		return nil, err
	}
	objects := append(mco.Objects{images(p.Payload), osImages(p.Payload), version}, empty...)

	gate := mco.Find[*configv1.FeatureGate](empty, mco.Singleton)
	if current := mco.Find[*configv1.FeatureGate](cluster, mco.Singleton); current != nil {
		gate = mco.Copy(current)
		objects = append(objects, gate)
	}
	if gate != nil {
		err = observeGates(p, gate)
	}
	return objects, err
}

// addPayload fills in what the payload's own renderers add on the bootstrap
// host: the release image, the partitioning configs and, where a release has them, the observed gates.
func addPayload(p *release.Profile, manifests []Manifest) ([]Manifest, error) {
	hasGate, partitioned := false, false
	for _, m := range manifests {
		switch object := m.Object.(type) {
		case *configv1.ClusterVersion:
			if object.Status.Desired.Image == "" {
				object.Status.Desired = desired(p.Payload)
			}
		case *configv1.Infrastructure:
			partitioned = partitioned || object.Status.CPUPartitioning == configv1.CPUPartitioningAllNodes
		case *configv1.FeatureGate:
			hasGate = hasGate || object.Name == mco.Singleton
			if err := observeGates(p, object); err != nil {
				return nil, fmt.Errorf("%s: %w", m.File, err)
			}
		}
	}
	if partitioned {
		configs, err := partitioningConfigs(p.Installer)
		if err != nil {
			return nil, err
		}
		present := func(config Manifest) bool { return slices.ContainsFunc(manifests, config.sameObject) }
		manifests = append(manifests, slices.DeleteFunc(configs, present)...)
	}
	if hasGate {
		return manifests, nil
	}
	gate := singleton(&configv1.FeatureGate{})
	if err := observeGates(p, gate); err != nil || len(gate.Status.FeatureGates) == 0 {
		return manifests, err
	}
	return append(manifests, Manifest{File: mco.FeatureGateFile, Object: gate}), nil
}

// observeGates gives gate a status for this payload, unless it has one.
func observeGates(p *release.Profile, gate *configv1.FeatureGate) (err error) {
	if !slices.ContainsFunc(gate.Status.FeatureGates, func(d configv1.FeatureGateDetails) bool { return d.Version == p.Payload.Version }) {
		gate.Status, err = render.ObservedGates(p, gate.Spec)
	}
	return exit.BadInput.Wrap(err)
}

func emptyObjects(p *release.Profile, cluster mco.Objects) (mco.Objects, error) {
	var missing mco.Objects
	for _, name := range p.Installer.EmptyObjects {
		ref, err := mco.ParseRef(name)
		if err != nil {
			return nil, fmt.Errorf("installer.emptyObjects: %w", err)
		}
		if cluster.Get(ref) == nil && missing.Get(ref) == nil {
			missing = append(missing, ref.New())
		}
	}
	return missing, nil
}

func newClusterVersion() *configv1.ClusterVersion {
	return named(mco.ClusterVersionName, &configv1.ClusterVersion{
		Spec: configv1.ClusterVersionSpec{ClusterID: "00000000-0000-4000-8000-000000000000"},
	})
}

func desired(payload release.Payload) configv1.Release {
	return configv1.Release{Version: payload.Version, Image: cmp.Or(payload.ReleaseImage, image(payload, "release"))}
}

// imageKeys has the keys of every release, since templates read only their own.
var imageKeys = map[string]string{
	"apiServerWatcherKey":      "machine-config-operator",
	"baremetalRuntimeCfgImage": "baremetal-runtimecfg",
	"corednsImage":             "coredns",
	"etcdKey":                  "etcd",
	"gcpRoutesControllerKey":   "machine-config-operator",
	"haproxyImage":             "haproxy-router",
	"infraImageKey":            "pod",
	"keepalivedImage":          "keepalived-ipfailover",
	"kubeClientAgentImageKey":  "kube-client-agent",
	"kubeRbacProxyImage":       "kube-rbac-proxy",
	"machineConfigOperator":    "machine-config-operator",
	"mdnsPublisherImage":       "mdns-publisher",
	"setupEtcdEnvKey":          "machine-config-operator",
}

// ImageNames returns the names of the payload's images, other than the release and the OS.
func ImageNames() []string { return slices.Compact(slices.Sorted(maps.Values(imageKeys))) }

func images(payload release.Payload) *corev1.ConfigMap {
	table := map[string]string{}
	for key, name := range imageKeys {
		table[key] = image(payload, name)
	}
	return mco.Images.With(table)
}

func osImages(payload release.Payload) *corev1.ConfigMap {
	os := cmp.Or(payload.OSImage, image(payload, "rhel-coreos"))
	return mco.OSImage.With(map[string]string{
		"releaseVersion":       payload.Version,
		mco.OSImageKey:         os,
		mco.BaseOSImageKey:     os,
		mco.ExtensionsImageKey: cmp.Or(payload.ExtensionsImage, image(payload, "rhel-coreos-extensions")),
	})
}

func image(payload release.Payload, name string) string {
	return cmp.Or(payload.Images[name], fmt.Sprintf("registry.example.com/ocp/%s@sha256:%x", name, sha256.Sum256([]byte(name+" "+payload.Version))))
}
