package check

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcosim/mcosim/internal/exit"
	"github.com/mcosim/mcosim/internal/ignition"
	"github.com/mcosim/mcosim/internal/manifest"
	"github.com/mcosim/mcosim/sim/installer"
)

const (
	// hostDir is where bootstrap.ign puts the installer directory.
	hostDir = "/opt/openshift/"

	bootstrapIgnition = "bootstrap.ign"
)

func manifestDirs() []string { return []string{"manifests", "openshift"} }

// Install is a user's install as the model takes it. It holds secrets.
type Install struct {
	Config *installer.Config
	// ConfigFile is where Config was found, or "" if it is the sample.
	ConfigFile string
	// Manifests are those that bear on MachineConfigs, whether the user or the
	// installer wrote them. Their files are relative to what was loaded.
	Manifests []installer.Manifest

	// NotModelled may bear on MachineConfigs but was left out, Ignored has no
	// bearing, and Assumed stands in for what was missing. Each entry is one line.
	NotModelled, Ignored, Assumed []string
}

// Load reads an install-config, an installer directory at any stage, a folder
// of manifests, a single manifest or a bootstrap.ign.
func Load(path string) (*Install, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, exit.BadInput.Wrap(err)
	}
	l := &loader{root: filepath.Dir(path)}
	if info.IsDir() {
		err = l.folder(path)
	} else {
		err = l.file(path)
	}
	if err != nil {
		return nil, exit.BadInput.Wrap(err)
	}
	if l.documents == 0 {
		return nil, exit.BadInput.Errorf("%s: found no install-config, manifest or %s", path, bootstrapIgnition)
	}
	return &l.Install, l.complete()
}

// LoadFiles is Load for the files of an installer directory that are already in memory.
func LoadFiles(files []manifest.File) (*Install, error) {
	l := &loader{}
	for _, file := range files {
		if err := l.manifests(file.Name, file); err != nil {
			return nil, exit.BadInput.Wrap(err)
		}
	}
	return &l.Install, l.complete()
}

type loader struct {
	Install
	// root is what file names are relative to.
	root      string
	documents int
}

func (l *loader) folder(dir string) error {
	// The installer reads both of its folders, so one of them stands for their parent.
	if absolute, err := filepath.Abs(dir); err == nil && slices.Contains(manifestDirs(), filepath.Base(absolute)) && !isStaged(dir) {
		dir = filepath.Join(dir, "..")
	}
	l.root = dir
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	staged := isStaged(dir)
	if _, err := os.Stat(filepath.Join(dir, bootstrapIgnition)); err == nil && !staged {
		return l.file(filepath.Join(dir, bootstrapIgnition))
	}
	for _, entry := range entries {
		name := filepath.Join(dir, entry.Name())
		switch {
		case strings.HasPrefix(entry.Name(), "."):
		case isConfigName(entry.Name()):
			err = l.config(name)
		case !staged:
			err = l.walk(name, true)
		case slices.Contains(manifestDirs(), entry.Name()):
			err = l.walk(name, false)
		case manifest.HasExtension(name):
			l.ignore(entry.Name(), "the installer reads only manifests/ and openshift/")
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func isStaged(dir string) bool {
	return slices.ContainsFunc(manifestDirs(), func(name string) bool {
		info, err := os.Stat(filepath.Join(dir, name))
		return err == nil && info.IsDir()
	})
}

func isConfigName(name string) bool {
	return manifest.HasExtension(name) && strings.EqualFold(strings.TrimSuffix(name, filepath.Ext(name)), "install-config")
}

// walk reads the manifests at top, and those in its subfolders if deep.
func (l *loader) walk(top string, deep bool) error {
	info, err := os.Stat(top)
	if err != nil || !info.IsDir() {
		return l.candidate(top)
	}
	return fs.WalkDir(os.DirFS(top), ".", func(name string, entry fs.DirEntry, err error) error {
		full := filepath.Join(top, name)
		switch {
		case err != nil:
			return fmt.Errorf("%s: %w", top, err)
		case !entry.IsDir():
			return l.candidate(full)
		case name != "." && (!deep || strings.HasPrefix(entry.Name(), ".")):
			l.ignore(l.relative(full)+"/", "the installer does not read this folder")
			return fs.SkipDir
		}
		return nil
	})
}

// candidate reads a file that was found in a folder, and so may be a stray.
func (l *loader) candidate(name string) error {
	if info, err := os.Stat(name); !manifest.HasExtension(name) || err == nil && !info.Mode().IsRegular() {
		l.ignore(l.relative(name), "not a manifest")
		return nil
	}
	file, err := manifest.ReadFile(name)
	if err != nil {
		return err
	}
	return l.manifests(l.relative(name), file)
}

func (l *loader) manifests(name string, file manifest.File) error {
	documents, err := manifest.Parse(file)
	if err != nil && !errors.Is(err, manifest.ErrNotManifest) {
		return err
	}
	if !slices.ContainsFunc(documents, func(d manifest.Document) bool { return d.GVK.Kind != "" || d.Name != "" }) {
		l.ignore(name, "not a manifest")
		return nil
	}
	return l.addAll(name, documents)
}

func (l *loader) config(name string) error {
	file, err := manifest.ReadFile(name)
	if err != nil {
		return err
	}
	config, err := installer.ParseConfig(file)
	if err != nil {
		return err
	}
	return l.setConfig(l.relative(name), config)
}

func (l *loader) setConfig(name string, config *installer.Config) error {
	if l.Config != nil {
		return fmt.Errorf("%s and %s are both install-configs; name the one to check", l.ConfigFile, name)
	}
	l.documents++
	l.Config, l.ConfigFile = config, name
	return nil
}

// file reads a file that the user named, going by what is in it.
func (l *loader) file(name string) error {
	file, err := manifest.ReadFile(name)
	if err != nil {
		return err
	}
	documents, err := manifest.Parse(file)
	if err != nil {
		return err
	}
	if len(documents) == 1 && hasField(documents[0], "ignition") {
		return l.ignition(documents[0])
	}
	return l.addAll(l.relative(name), documents)
}

func (l *loader) ignition(document manifest.Document) error {
	config, err := ignition.Parse(document.JSON)
	if err != nil {
		return fmt.Errorf("%s: %w", document.File, err)
	}
	for _, file := range config.Storage.Files {
		name, inside := strings.CutPrefix(file.Path, hostDir)
		if !inside || !slices.Contains(manifestDirs(), path.Dir(name)) || !manifest.HasExtension(name) {
			continue
		}
		data, err := ignition.Contents(file)
		if err == nil {
			err = l.manifests(name, manifest.File{Name: name, Data: data})
		}
		if err != nil {
			return fmt.Errorf("%s: %w", document.File, err)
		}
	}
	if l.documents == 0 {
		return fmt.Errorf("%s: this Ignition config has no manifests under %s; only the installer's %s has them", document.File, hostDir, bootstrapIgnition)
	}
	return nil
}

func (l *loader) addAll(name string, documents []manifest.Document) error {
	for _, document := range documents {
		var err error
		if isConfig(document) {
			var config *installer.Config
			if config, err = installer.DecodeConfig(document); err == nil {
				err = l.setConfig(name, config)
			}
		} else {
			l.documents++
			err = l.classify(name, document)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func isConfig(d manifest.Document) bool {
	return (d.GVK.Kind == "" || d.GVK.Kind == "InstallConfig") && (hasField(d, "baseDomain") || hasField(d, "platform"))
}

func hasField(document manifest.Document, name string) bool {
	var fields map[string]json.RawMessage
	return document.Decode(&fields) == nil && fields[name] != nil
}

func (l *loader) relative(name string) string {
	if relative, err := filepath.Rel(l.root, name); err == nil {
		name = relative
	}
	return filepath.ToSlash(name)
}

func (l *loader) ignore(what, why string) { l.Ignored = append(l.Ignored, what+": "+why) }

func (l *loader) notModelled(what, why string) {
	l.NotModelled = append(l.NotModelled, what+": "+why)
}
