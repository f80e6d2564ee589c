package check

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcosim/mcosim/internal/manifest"
	"github.com/mcosim/mcosim/internal/prose"
)

const (
	agentConfig = "agent-config.yaml"
	// What the installer leaves once it has consumed its folders.
	bootstrapIgnition  = "bootstrap.ign"
	singleNodeIgnition = "bootstrap-in-place-for-live-iso.ign"
	stateFile          = ".openshift_install_state.json"
)

// A consumer is a program that takes manifests from an installer directory.
type consumer struct {
	name                string
	folders, extensions []string
	// splits says that it gives each document a file of its own, under a new name.
	splits bool
}

var (
	plainInstaller = consumer{name: "the installer", folders: manifestDirs(), extensions: []string{".yaml", ".yml", ".json"}}
	agentInstaller = consumer{name: "the agent-based installer", folders: []string{"openshift"}, extensions: []string{".yaml", ".yml"}, splits: true}
)

func consumerOf(dir string) consumer {
	if exists(dir, agentConfig, "cluster-manifests", "rendezvousIP") && !exists(dir, storedConfigFile) {
		return agentInstaller
	}
	return plainInstaller
}

// isStaged reports whether a folder has a subfolder from which its consumer takes manifests.
func isStaged(dir string) bool {
	return slices.ContainsFunc(consumerOf(dir).folders, func(name string) bool { return isFolder(filepath.Join(dir, name)) })
}

// isInstallDir tells an installer directory from a project that merely has a folder named manifests.
func isInstallDir(dir string) bool {
	return isStaged(dir) && exists(dir, "install-config.yaml", agentConfig, storedConfigFile)
}

// standsAlone reports whether a folder named manifests or openshift is a project of its own, and not one of the installer's.
func standsAlone(dir string) bool {
	return (kustomizationIn(dir) != "" || isStaged(dir) || exists(dir, "install-config.yaml")) && !isInstallDir(filepath.Join(dir, ".."))
}

// rootFolder reads the folder that the user named.
func (l *loader) rootFolder(dir string) error {
	// The installer reads both of its folders, so one of them stands for their parent.
	if absolute, err := filepath.Abs(dir); err == nil && slices.Contains(manifestDirs(), filepath.Base(absolute)) && !standsAlone(dir) {
		dir = filepath.Join(dir, "..")
	}
	l.root = dir
	for _, name := range []string{bootstrapIgnition, singleNodeIgnition, stateFile} {
		if !isStaged(dir) && exists(dir, name) {
			if err := l.namedFile(filepath.Join(dir, name)); err != nil || len(l.files) > 0 {
				return err
			}
		}
	}
	if err := l.folder(dir, 0); err != nil {
		return err
	}
	return l.addKustomized()
}

// folder reads an installer directory, a kustomization or loose manifests. before is l.inputs() on entry.
func (l *loader) folder(dir string, before int) error {
	reader := consumerOf(dir)
	l.splitsFiles = l.splitsFiles || reader.splits
	kustomized := kustomizationIn(dir) != "" && !isInstallDir(dir)
	if kustomized {
		l.kustomized = append(l.kustomized, dir)
	}
	names, err := entriesIn(dir)
	for _, name := range names {
		if err == nil && isConfigName(filepath.Base(name)) {
			err = l.configFile(name)
		}
	}
	var subfolders []string
	for _, name := range names {
		switch base := filepath.Base(name); {
		case err != nil, isHidden(name), isConfigName(base):
		case base == "cluster-manifests":
			l.notModelled(l.relative(name)+"/", standsForConfig)
		case kustomized:
			// Its files may be patches, which are no objects of their own.
		case isFolder(name) && slices.Contains(reader.folders, base):
			err = l.manifestFolder(name, reader)
		case isFolder(name):
			subfolders = append(subfolders, name)
		case base == agentConfig:
			l.ignore(l.relative(name), noBearing)
		case isStaged(dir):
			l.skip(name, reader.takesManifests())
		case manifest.HasExtension(name):
			err = l.manifestFile(name)
		default:
			l.skip(name, "not a manifest")
		}
	}
	if err != nil {
		return err
	}
	why := "neither the installer nor ZTP reads subfolders"
	if reader.splits || isStaged(dir) {
		why = reader.takesManifests()
	}
	return l.subfolders(subfolders, l.inputs() > before, why)
}

func (c consumer) takesManifests() string {
	return c.name + " takes manifests only from " + strings.Join(c.folders, "/ and ") + "/"
}

// manifestFolder reads manifests/ or openshift/ as its consumer does.
func (l *loader) manifestFolder(dir string, reader consumer) error {
	before := l.inputs()
	if standsAlone(dir) {
		return l.folder(dir, before)
	}
	var subfolders []string
	names, err := entriesIn(dir)
	for _, name := range names {
		switch loaded := slices.Contains(reader.extensions, filepath.Ext(name)); {
		case err != nil, isHidden(name) && !loaded:
		case isFolder(name):
			subfolders = append(subfolders, name)
		case isHidden(name):
			l.notModelled(l.relative(name), "the installer loads a hidden file, and only some programs then read it; remove or rename it")
		case loaded:
			err = l.manifestFile(name)
		case manifest.HasExtension(name):
			l.leaveOut(l.relative(name), reader.name+" skips a file that does not end in one of "+strings.Join(reader.extensions, " "))
		default:
			l.skip(name, "not a manifest")
		}
	}
	if err != nil {
		return err
	}
	return l.subfolders(subfolders, isInstallDir(filepath.Dir(dir)) || l.inputs() > before, reader.name+" does not read subfolders")
}

// inputs counts what has been found that bears on MachineConfigs.
func (l *loader) inputs() int {
	count := len(l.Manifests) + len(l.NotModelled) + len(l.butane) + len(l.kustomized)
	if l.Config != nil {
		count++
	}
	return count
}

// subfolders leaves out those of a folder that has inputs of its own, as every consumer does.
// Any other folder only holds its subfolders together, so they are read.
func (l *loader) subfolders(dirs []string, parentHasInputs bool, why string) error {
	for _, dir := range dirs {
		if parentHasInputs {
			if inside := manifestsUnder(dir); len(inside) > 0 {
				l.leaveOut(l.relative(dir)+"/ ("+prose.Abridge(inside, shownIgnored)+")", why)
			}
		} else if _, err := os.Readlink(dir); err == nil {
			l.notModelled(l.relative(dir)+"/", "a link to a folder is not followed; copy its files here, or check that folder")
		} else if err := l.folder(dir, l.inputs()); err != nil {
			return err
		}
	}
	return nil
}

// manifestsUnder lists the files in a tree that are named like a manifest or a Butane file.
func manifestsUnder(dir string) (names []string) {
	// What cannot be listed is not read either.
	_ = fs.WalkDir(os.DirFS(dir), ".", func(name string, _ fs.DirEntry, _ error) error {
		if manifest.HasExtension(name) || hasExtension(name, butaneExtensions) {
			names = append(names, name)
		}
		return nil
	})
	return names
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

// configFile reads a file that has the install-config's name.
func (l *loader) configFile(name string) error {
	l.hasOwnConfig = false
	defer func() { l.hasOwnConfig = l.Config != nil && filepath.Dir(name) == filepath.Clean(l.root) }()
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
	names, _ := entriesIn(l.root) // a folder that cannot be listed has no neighbours to tell of
	for _, name := range names {
		switch base := filepath.Base(name); {
		case slices.Contains(consumerOf(l.root).folders, base):
			if inside, _ := entriesIn(name); len(inside) > 0 {
				l.notModelled(base+"/", why)
			}
		case isConfigName(filepath.Base(config)) && !isConfigName(base) && !isFolder(name):
			neighbour := &loader{root: l.root, hasOwnConfig: true}
			if manifest.HasExtension(name) {
				_ = neighbour.manifestFile(name) // a stray file need not parse
			} else {
				neighbour.skip(name, "")
			}
			if neighbour.inputs() > 0 {
				l.notModelled(base, why)
			}
		}
	}
}
