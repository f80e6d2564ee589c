// Package installer models openshift-install and the release payload: from an
// install-config and day-0 manifests it makes the files that the bootstrap host
// reads and the objects that the cluster starts with.
package installer

import (
	"fmt"
	"maps"
	"path"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/mcosim/mcosim/internal/manifest"
	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/internal/prose"
	"github.com/mcosim/mcosim/internal/release"
)

// Manifest is one object in an installer directory.
type Manifest struct {
	// File is a path such as "manifests/x.yaml" or "openshift/y.yaml". Several
	// manifests may share one, in order.
	File   string
	Object client.Object
	// Beside keeps the installer's object of the same kind and name, as dropping
	// a file into its folder does. Otherwise this one stands for an edit of it.
	Beside bool
	// Later says that a document which is not among the manifests comes before this one in its file.
	Later bool
}

// Assets is what each side starts from. The sides share no memory, and all that
// a side reads is among its objects.
type Assets struct {
	Bootstrap []Manifest
	Cluster   mco.Objects
	// Log has the installer's warnings.
	Log []string
}

// Generate runs the installer. A user's manifest replaces the generated one in
// the same file and, unless it is Beside, that of the same kind and name.
func Generate(p *release.Profile, c *Config, user []Manifest) (Assets, error) {
	if !slices.Contains(mco.Platforms(), c.PlatformName()) {
		return Assets{}, prose.Unknown("platform", c.PlatformName(), mco.Platforms())
	}
	var assets Assets
	for _, field := range slices.Concat(c.Unmodelled, c.IgnoredBy(p)) {
		assets.Log = append(assets.Log, fmt.Sprintf("Ignoring the install-config field %q", field))
	}
	generated, err := generate(p, c.asKnownTo(p.Installer))
	if err != nil {
		return Assets{}, err
	}
	if assets.Bootstrap, err = addPayload(p, overlay(generated, user)); err != nil {
		return Assets{}, err
	}
	assets.Cluster = create(assets.Bootstrap)
	empty, err := emptyObjects(p, assets.Cluster)
	if err != nil {
		return Assets{}, err
	}
	assets.Cluster = append(assets.Cluster, empty...)
	assets.addMissing(apiServerOperatorBundles(p)...)
	assets.Handover(p)
	return assets, nil
}

// Handover gives the cluster what the bootstrap host passes on to it. Generate
// has done so; call it again after changing the bootstrap side.
func (a *Assets) Handover(p *release.Profile) {
	if p.Inputs.KubeCA.Writer != release.KubeCAFromBootstrap {
		return
	}
	for _, m := range a.Bootstrap {
		if bundle, ok := m.Object.(*corev1.ConfigMap); ok && m.File == mco.KubeCAFile {
			handed := mco.BootstrapKubeCA.With(maps.Clone(bundle.Data))
			a.Cluster = slices.DeleteFunc(a.Cluster, func(o client.Object) bool { return mco.RefOf(o) == mco.RefOf(handed) })
			a.Cluster = append(a.Cluster, handed)
		}
	}
}

func (a *Assets) addMissing(objects ...client.Object) {
	for _, object := range objects {
		if a.Cluster.Get(mco.RefOf(object)) == nil {
			a.Cluster = append(a.Cluster, object)
		}
	}
}

// Files writes manifests out, each file with its objects in order.
func Files(manifests []Manifest) ([]manifest.File, error) {
	var files []manifest.File
	index := map[string]int{}
	for _, m := range manifests {
		data, err := manifest.Encode(m.Object)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", m.File, err)
		}
		if i, started := index[m.File]; started {
			files[i].Data = append(files[i].Data, data...)
			continue
		}
		index[m.File] = len(files)
		files = append(files, manifest.File{Name: m.File, Data: data})
	}
	return files, nil
}

// FixedFile returns the one file in which bootstrap looks for this object, or
// "" if any file will do.
func FixedFile(object client.Object) string {
	return map[string]string{
		"Infrastructure/" + mco.Singleton:                          mco.InfrastructureFile,
		"Network/" + mco.Singleton:                                 mco.NetworkFile,
		"DNS/" + mco.Singleton:                                     mco.DNSFile,
		"Proxy/" + mco.Singleton:                                   mco.ProxyFile,
		"ClusterVersion/" + mco.ClusterVersionName:                 mco.ClusterVersionFile,
		"Secret/" + mco.ConfigNamespace + "/" + mco.PullSecretName: mco.PullSecretFile,
		"ConfigMap/" + string(mco.TrustBundle):                     mco.TrustBundleFile,
		"ConfigMap/" + string(mco.CloudConfig):                     mco.CloudConfigFile,
		"ConfigMap/" + string(mco.RootCA):                          mco.RootCAFile,
		"ConfigMap/" + string(mco.InstallerKubeCA):                 mco.KubeCAFile,
		"ConfigMap/" + string(mco.Images):                          mco.ImagesFile,
		"ConfigMap/" + string(mco.OSImage):                         mco.OSImageFile,
	}[mco.RefOf(object).String()]
}

// overlay lays copies of the user's manifests over the generated ones.
func overlay(generated, user []Manifest) []Manifest {
	user = slices.Clone(user)
	usersFiles := map[string]bool{}
	for _, m := range user {
		usersFiles[m.File] = true
	}
	var all []Manifest
	for _, m := range generated {
		edit := slices.IndexFunc(user, func(own Manifest) bool { return !own.Beside && m.sameObject(own) })
		switch {
		case usersFiles[m.File]:
		case edit < 0:
			all = append(all, m)
		case m.File == FixedFile(m.Object) || m.File == mco.FeatureGateFile:
			// The edit takes its place, or bootstrap would find nothing there.
			user[edit].File, user[edit].Later = m.File, false
		}
	}
	for _, m := range user {
		m.Object = asWritten(m.Object)
		all = append(all, m)
	}
	present := map[string]bool{}
	for _, m := range all {
		present[m.File] = true
	}
	// The bootstrap host copies openshift/ over manifests/.
	all = slices.DeleteFunc(all, func(m Manifest) bool {
		return path.Dir(m.File) == "manifests" && present["openshift/"+path.Base(m.File)]
	})
	slices.SortStableFunc(all, func(a, b Manifest) int { return mco.CompareFiles(a.File, b.File) })
	return all
}

func (m Manifest) sameObject(other Manifest) bool {
	return mco.RefOf(m.Object) == mco.RefOf(other.Object)
}

// asWritten returns a copy that can be created, even of an object that was
// exported from another cluster.
func asWritten(original client.Object) client.Object {
	object := mco.Copy(original)
	object.SetResourceVersion("")
	if secret, ok := object.(*corev1.Secret); ok && len(secret.StringData) > 0 {
		if secret.Data == nil {
			secret.Data = map[string][]byte{}
		}
		for key, value := range secret.StringData {
			secret.Data[key] = []byte(value)
		}
		secret.StringData = nil
	}
	return object
}

// create models cluster-bootstrap. It reads only the first document of each file, and
// skips an object whose name it has already created. It never sees the kube CA's file.
func create(manifests []Manifest) mco.Objects {
	var objects mco.Objects
	created, opened := map[mco.Ref]bool{}, map[string]bool{mco.KubeCAFile: true}
	for _, m := range manifests {
		if ref := mco.RefOf(m.Object); !created[ref] && !opened[m.File] && !m.Later {
			created[ref] = true
			objects = append(objects, mco.Copy(m.Object))
		}
		opened[m.File] = true
	}
	return objects
}
