package check

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcosim/mcosim/internal/manifest"
)

// What the installer leaves once it has consumed its folders.
const (
	bootstrapIgnition  = "bootstrap.ign"
	singleNodeIgnition = "bootstrap-in-place-for-live-iso.ign"
	stateFile          = ".openshift_install_state.json"
)

func (l *loader) folder(dir string) error {
	// The installer reads both of its folders, so one of them stands for their parent.
	if absolute, err := filepath.Abs(dir); err == nil && slices.Contains(manifestDirs(), filepath.Base(absolute)) && !isStaged(dir) {
		dir = filepath.Join(dir, "..")
	}
	l.root, l.agentBased = dir, exists(dir, "agent-config.yaml")
	if isStaged(dir) {
		return l.installerFolder(dir)
	}
	for _, ignition := range []string{bootstrapIgnition, singleNodeIgnition} {
		if exists(dir, ignition) {
			return l.namedFile(filepath.Join(dir, ignition))
		}
	}
	if exists(dir, stateFile) {
		if err := l.namedFile(filepath.Join(dir, stateFile)); err != nil || len(l.files) > 0 {
			return err
		}
	}
	return l.looseFolder(dir)
}

func exists(dir, name string) bool {
	_, err := os.Stat(filepath.Join(dir, name))
	return err == nil
}

func isFolder(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.IsDir()
}

// isStaged reports whether a folder has manifests/ or openshift/.
func isStaged(dir string) bool {
	return slices.ContainsFunc(manifestDirs(), func(name string) bool { return isFolder(filepath.Join(dir, name)) })
}

func isConfigName(name string) bool {
	return manifest.HasExtension(name) && strings.EqualFold(strings.TrimSuffix(name, filepath.Ext(name)), "install-config")
}

// eachEntry visits what is in a folder, by its path.
func eachEntry(dir string, visit func(name string, entry os.DirEntry) error) error {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		if err == nil {
			err = visit(filepath.Join(dir, entry.Name()), entry)
		}
	}
	return err
}

// installerFolder reads a folder that has manifests/ or openshift/.
func (l *loader) installerFolder(dir string) error {
	return eachEntry(dir, func(name string, entry os.DirEntry) error {
		switch base := entry.Name(); {
		case strings.HasPrefix(base, "."):
		case isConfigName(base):
			return l.configFile(name)
		case slices.Contains(manifestDirs(), base) && isFolder(name):
			return l.manifestFolder(name)
		case base == "cluster-manifests":
			l.notModelled(base+"/", "the agent-based installer's own objects are not read; check the install-config that they stand for")
		case isKustomization(base):
			l.notModelled(base, kustomizeAdvice)
		default:
			l.skip(name, "the installer reads only manifests/ and openshift/")
		}
		return nil
	})
}

// manifestFolder reads manifests/ or openshift/ as the installer does.
func (l *loader) manifestFolder(dir string) error {
	if l.noteKustomization(dir) {
		return nil
	}
	return eachEntry(dir, func(name string, entry os.DirEntry) error {
		switch loaded := slices.Contains([]string{".yaml", ".yml", ".json"}, filepath.Ext(name)); {
		case isFolder(name):
			l.leaveOut(l.relative(name)+"/", "the installer does not read subfolders")
		case loaded && strings.HasPrefix(entry.Name(), "."):
			l.notModelled(l.relative(name), "the installer loads a hidden file, and only some programs then read it; remove or rename it")
		case loaded:
			return l.manifestFile(name)
		case manifest.HasExtension(name):
			l.leaveOut(l.relative(name), "the installer skips a file whose extension is not in lower case")
		case !strings.HasPrefix(entry.Name(), "."):
			l.skip(name, "the installer reads only .yaml, .yml and .json")
		}
		return nil
	})
}

// looseFolder reads a folder of no layout, with its subfolders.
func (l *loader) looseFolder(dir string) error {
	kustomized := l.noteKustomization(dir)
	return eachEntry(dir, func(name string, entry os.DirEntry) error {
		switch {
		case strings.HasPrefix(entry.Name(), "."):
		case isConfigName(entry.Name()) && dir == l.root:
			return l.configFile(name)
		case kustomized:
			// Its files may be patches, which are no objects of their own.
		case entry.IsDir():
			return l.looseFolder(name)
		case isFolder(name):
			l.notModelled(l.relative(name)+"/", "a link to a folder is not followed; copy its files here, or check that folder")
		case manifest.HasExtension(name):
			return l.manifestFile(name)
		default:
			l.skip(name, "not a manifest")
		}
		return nil
	})
}

// isRegular keeps out pipes and devices, which could block for ever. A file
// that cannot be examined counts, so that reading it gives the error.
func isRegular(name string) bool {
	info, err := os.Stat(name)
	return err != nil || info.Mode().IsRegular()
}

// manifestFile reads a file that has the name of a manifest.
func (l *loader) manifestFile(name string) error {
	if !isRegular(name) {
		l.ignore(l.relative(name), "not a manifest")
		return nil
	}
	file, err := manifest.ReadFile(name)
	if err != nil {
		return err
	}
	return l.manifests(l.relative(name), file)
}

// skip accounts for a file that the installer does not load, and that may still have been meant to count.
func (l *loader) skip(name, why string) {
	if !isRegular(name) {
		return
	}
	if manifest.HasExtension(name) || isSourceName(name) {
		if file, err := manifest.ReadFile(name); err == nil && l.noteSource(l.relative(name), file) {
			return
		}
	}
	l.ignore(l.relative(name), why)
}

func (l *loader) configFile(name string) error {
	file, err := manifest.ReadFile(name)
	if err != nil || l.noteUnread(l.relative(name), file) {
		return err
	}
	documents, err := manifest.Parse(file)
	switch {
	case err != nil:
		return err
	case len(documents) == 1 && documents[0].GVK.Kind == "":
		return l.config(l.relative(name), documents[0])
	case len(documents) == 0:
		return l.config(l.relative(name), manifest.Document{File: name, Line: 1, JSON: []byte("{}")})
	}
	return l.loose(l.relative(name), file, documents)
}

// noteNeighbours finds the manifests beside an install-config that was named alone.
func (l *loader) noteNeighbours(config string) {
	const why = "it lies beside the install-config and was not read; name the folder to check them together"
	// A folder that cannot be listed has no neighbours to tell of.
	_ = eachEntry(filepath.Dir(config), func(name string, entry os.DirEntry) error {
		switch {
		case slices.Contains(manifestDirs(), entry.Name()):
			if entries, _ := os.ReadDir(name); len(entries) > 0 {
				l.notModelled(entry.Name()+"/", why)
			}
		case isConfigName(filepath.Base(config)) && !isConfigName(entry.Name()) && !entry.IsDir():
			neighbour := &loader{root: l.root}
			if manifest.HasExtension(name) {
				_ = neighbour.manifestFile(name) // a stray file need not parse
			} else {
				neighbour.skip(name, "")
			}
			if len(neighbour.Manifests)+len(neighbour.NotModelled)+len(neighbour.butane) > 0 {
				l.notModelled(entry.Name(), why)
			}
		}
		return nil
	})
}
