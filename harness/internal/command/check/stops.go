package check

import (
	"fmt"
	"path"
	"slices"
	"strings"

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
	for _, place := range install.places() {
		places[place] = true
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
		if _, isButane := butaneOutput(file); isButane {
			stops[i].Cure = "It is a Butane file: put the output of `butane` in its place."
		}
	}
	return stops, err
}

// isShadowed reports whether the bootstrap host copies a file of openshift/ over this one.
func (install *Install) isShadowed(file string, assets installer.Assets) bool {
	over := "openshift/" + path.Base(file)
	return path.Dir(file) == "manifests" && (slices.ContainsFunc(install.files, func(f manifest.File) bool { return f.Name == over }) ||
		slices.ContainsFunc(assets.Bootstrap, func(m installer.Manifest) bool { return m.File == over }))
}

// overridden lists the user's files and objects that another takes the place of.
func (install *Install) overridden(assets installer.Assets) []string {
	var lines []string
	for _, file := range install.files {
		if install.isShadowed(file.Name, assets) {
			lines = append(lines, fmt.Sprintf("%s: the bootstrap host copies openshift/%s over it", file.Name, path.Base(file.Name)))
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

// refusedBy returns the manifest that one of the model's producers names in a refusal.
func (install *Install) refusedBy(refusal string) (installer.Manifest, bool) {
	for _, m := range install.Manifests {
		if ref := mco.RefOf(m.Object); strings.Contains(refusal, " "+ref.String()+": ") {
			return m, true
		}
	}
	return installer.Manifest{}, false
}
