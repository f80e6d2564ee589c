package check

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/mcosim/mcosim/internal/exit"
	"github.com/mcosim/mcosim/internal/manifest"
	"github.com/mcosim/mcosim/sim/installer"
)

// Load reads an install-config, an installer directory at any stage, a folder
// of manifests, a single manifest or a bootstrap.ign.
func Load(path string) (*Install, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, exit.BadInput.Wrap(err)
	}
	l := &loader{root: filepath.Dir(path)}
	if info.IsDir() {
		err = l.rootFolder(path)
	} else if isKustomization(path) {
		err = l.rootFolder(l.root)
	} else if err = l.namedFile(path); err == nil && l.configDocument != nil {
		l.noteNeighbours(path)
	}
	if err != nil {
		return nil, exit.BadInput.Wrap(err)
	}
	if l.Config == nil && len(l.files)+len(l.NotModelled)+len(l.butane) == 0 {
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
	root string
	// splitsFiles says that the consumer gives each document a file of its own.
	splitsFiles bool
	// hasOwnConfig says that root has an install-config.yaml, so that any other install-config is a copy.
	hasOwnConfig bool
	// kustomized are the folders that have a kustomization.
	kustomized []string
	// butane has the unconverted files, by name, with the MachineConfig that each makes.
	butane map[string]string
}

// namedFile reads a file that the user named, going by what is in it.
func (l *loader) namedFile(name string) error {
	file, err := manifest.ReadFile(name)
	if err != nil {
		return err
	}
	if l.noteUnread(l.relative(name), file) {
		return nil
	}
	documents, err := manifest.Parse(file)
	switch {
	case err != nil:
		return err
	case len(documents) == 1 && hasField(documents[0], "ignition"):
		return l.ignition(documents[0].File, documents[0].JSON)
	case len(documents) == 1 && filepath.Base(name) == stateFile:
		return l.state(documents[0])
	case len(documents) == 0:
		return nil
	}
	return l.loose(l.relative(name), file, documents)
}

// manifests reads a file that was found in a folder or inside another, and so may be a stray.
func (l *loader) manifests(name string, file manifest.File) error {
	if l.noteUnread(name, file) {
		return nil
	}
	documents, err := manifest.Parse(file)
	switch {
	case isInInstallersFolder(name) && (err == nil || errors.Is(err, manifest.ErrNotManifest)):
		return l.copy(name, file, documents)
	case isInInstallersFolder(name):
		return err
	case err != nil && templated.Match(textOf(file)):
		l.noteTemplate(name, file)
		return nil
	case err != nil && !errors.Is(err, manifest.ErrNotManifest) && (!l.hasOwnConfig || mentions(file, "kind")):
		return err
	case !slices.ContainsFunc(documents, func(d manifest.Document) bool { return d.GVK.Kind != "" || d.Name != "" }):
		l.ignore(name, "not a manifest")
		return nil
	}
	return l.loose(name, file, documents)
}

// loose reads a file from outside the installer's folders. It is taken as one that will be
// copied there, unless it carries an install-config or other files, and so cannot be.
func (l *loader) loose(name string, file manifest.File, documents []manifest.Document) error {
	if i := slices.IndexFunc(documents, func(d manifest.Document) bool { return d.GVK.Kind == "" && !isConfig(d) }); i >= 0 {
		return documents[i].Errorf("kind", "a manifest needs one, and an install-config needs a baseDomain and a platform")
	}
	if !slices.ContainsFunc(documents, func(d manifest.Document) bool { return isConfig(d) || len(wrappedIn(d)) > 0 }) {
		return l.copy(name, file, documents)
	}
	var rest []manifest.Document
	for _, document := range documents {
		var err error
		if wrapped := wrappedIn(document); len(wrapped) > 0 {
			err = l.unwrap(path.Join(name, document.Name), wrapped)
		} else if isConfig(document) {
			err = l.config(name, document)
		} else {
			rest = append(rest, document)
		}
		if err != nil {
			return err
		}
	}
	return l.split(name, rest)
}

// copy hands a file to the bootstrap host, as its consumer does.
func (l *loader) copy(name string, file manifest.File, documents []manifest.Document) error {
	if l.splitsFiles && !slices.ContainsFunc(documents, func(d manifest.Document) bool { return d.Listed }) {
		if _, err := manifest.Parse(file); err == nil {
			return l.split(name, documents)
		}
	}
	return l.add(name, file.Data, documents)
}

// split adds each document as a file of its own.
func (l *loader) split(name string, documents []manifest.Document) error {
	for _, document := range documents {
		own := name
		if len(documents) > 1 {
			own = fmt.Sprintf("%s#%d", name, document.Index+1)
		}
		if err := l.add(own, document.JSON, []manifest.Document{document}); err != nil {
			return err
		}
	}
	return nil
}

// add takes in one file of the bootstrap host's folder.
func (l *loader) add(name string, data []byte, documents []manifest.Document) error {
	l.files = append(l.files, manifest.File{Name: name, Data: data})
	for i, document := range documents {
		if document.GVK.Kind == "" {
			continue // bootstrap.Admit reports it
		}
		if i > 0 && !document.Listed {
			l.leaveOut(describe(document.GVK.Kind, document.Name, name), "cluster-bootstrap creates only the first document of a file")
		}
		if err := l.classify(name, document, i > 0); err != nil {
			return err
		}
	}
	return nil
}

func (l *loader) config(name string, document manifest.Document) error {
	if l.hasOwnConfig {
		l.ignore(name, "the installer reads only install-config.yaml")
		return nil
	}
	if l.Config != nil {
		return fmt.Errorf("%s and %s are both install-configs; name the one to check", l.ConfigFile, name)
	}
	config, err := installer.DecodeConfig(document)
	l.Config, l.ConfigFile, l.configDocument = config, name, &document
	return err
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

func (l *loader) ignore(what, why string)   { l.Ignored = append(l.Ignored, what+": "+why) }
func (l *loader) leaveOut(what, why string) { l.LeftOut = append(l.LeftOut, what+": "+why) }

func (l *loader) notModelled(what, why string) {
	l.NotModelled = append(l.NotModelled, what+": "+why)
}
