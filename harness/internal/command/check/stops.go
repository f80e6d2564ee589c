package check

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/mcosim/mcosim/harness/internal/run/api"
	"github.com/mcosim/mcosim/internal/manifest"
	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/internal/release"
	"github.com/mcosim/mcosim/sim/bootstrap"
	"github.com/mcosim/mcosim/sim/installer"
)

// Stops returns the files on which the bootstrap host gives up before anything is rendered.
func (install *Install) Stops(p *release.Profile) ([]bootstrap.Stop, error) {
	assets, err := installer.Generate(p, install.Config, install.Placed())
	if err != nil {
		return nil, err
	}
	return install.stops(p, assets)
}

// stops applies the bootstrap host's rules to the user's files as they were written, and to the installer's that remain.
func (install *Install) stops(p *release.Profile, assets installer.Assets) ([]bootstrap.Stop, error) {
	places := map[string]bool{}
	for _, file := range install.files {
		places[install.places[file.Name]] = true
	}
	edited := map[mco.Ref]bool{}
	for _, m := range install.Manifests {
		edited[mco.RefOf(m.Object)] = edited[mco.RefOf(m.Object)] || !m.Beside
	}
	files, err := installer.Files(slices.DeleteFunc(slices.Clone(assets.Bootstrap), func(m installer.Manifest) bool {
		return places[m.File] || edited[mco.RefOf(m.Object)]
	}))
	for _, file := range install.files {
		if !install.isShadowed(file.Name, assets) {
			files = append(files, file)
		}
	}
	stops := bootstrap.Admit(p, files)
	for i, stop := range stops {
		file := files[slices.IndexFunc(files, func(f manifest.File) bool { return f.Name == stop.File })]
		if _, isButane := butaneOutput(file); isButane && !isForAHost(file) {
			stops[i].Cure = "It is a Butane file: put the output of `butane` in its place."
		}
	}
	if len(stops) == 0 {
		stops = slices.Clone(install.refused)
	}
	return stops, err
}

// noteRefusal finds what the API server refuses in an object of any kind. cluster-bootstrap retries such an object for ever.
func (l *loader) noteRefusal(file string, d manifest.Document) {
	validName := validation.NameIsDNSSubdomain
	if d.GVK.Group == rbacv1.GroupName {
		validName = func(string, bool) []string { return nil }
	}
	var object metav1.PartialObjectMetadata
	err := d.Decode(&object)
	object.Name = cmp.Or(object.Name, strings.TrimRight(object.GenerateName, "-"))
	own := metav1.ObjectMeta{Name: object.Name, Namespace: object.Namespace, Labels: object.Labels, Annotations: object.Annotations}
	stop := bootstrap.Stop{File: file, Program: bootstrap.ClusterBootstrap, Cure: "Correct the file, or move it out of the installer's folders."}
	switch invalid := validation.ValidateObjectMeta(&own, own.Namespace != "", validName, field.NewPath("metadata")); {
	case d.GVK.Group == kustomizeGroup:
		stop.Reason = "the installer takes a kustomization for a manifest, and no cluster serves that kind"
	case err != nil:
		stop.Reason = "the API server cannot decode it: " + err.Error()
	case len(invalid) > 0:
		stop.Reason = fmt.Sprintf("the API server refuses its %s: %s", invalid[0].Field, cmp.Or(invalid[0].Detail, invalid[0].Type.String()))
	case len(d.JSON) > api.MaxObjectSize:
		stop.Reason = "the object is too large for etcd"
	default:
		return
	}
	l.refused = append(l.refused, stop)
}

// isShadowed reports whether the bootstrap host copies a file of openshift/ over this one.
func (install *Install) isShadowed(file string, assets installer.Assets) bool {
	over := "openshift/" + path.Base(file)
	return path.Dir(file) == "manifests" && (slices.ContainsFunc(install.files, func(f manifest.File) bool { return f.Name == over }) ||
		slices.ContainsFunc(assets.Bootstrap, func(m installer.Manifest) bool { return m.File == over }))
}

// overridden lists the user's files and objects that another takes the place of.
func (install *Install) overridden(assets installer.Assets, cluster mco.Objects) []string {
	var lines []string
	for _, file := range install.files {
		if install.isShadowed(file.Name, assets) {
			lines = append(lines, fmt.Sprintf("%s: the bootstrap host copies openshift/%s over it", file.Name, path.Base(file.Name)))
		}
	}
	for _, m := range install.Manifests {
		if isOverwritten(m, cluster) {
			lines = append(lines, describeManifest(m)+": the controller generates a config of that name, and overwrites this one in the cluster")
		}
	}
	created := map[mco.Ref]string{}
	for _, m := range assets.Bootstrap {
		ref := mco.RefOf(m.Object)
		if first, taken := created[ref]; taken && !m.Later {
			lines = append(lines, fmt.Sprintf("%s: the cluster gets the object of that name in %s", describeManifest(m), first))
		} else if !m.Later {
			created[ref] = m.File
		}
	}
	return lines
}

// isOverwritten reports whether a manifest is a MachineConfig with the name of one that the controller has generated.
func isOverwritten(m installer.Manifest, cluster mco.Objects) bool {
	stored, ok := cluster.Get(mco.RefOf(m.Object)).(*mcfgv1.MachineConfig)
	return ok && stored.Annotations[mco.GeneratedByControllerVersion] != m.Object.GetAnnotations()[mco.GeneratedByControllerVersion]
}
