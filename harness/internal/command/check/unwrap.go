package check

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/mcosim/mcosim/internal/ignition"
	"github.com/mcosim/mcosim/internal/manifest"
	"github.com/mcosim/mcosim/sim/installer"
)

// hostDir is where bootstrap.ign puts the installer directory.
const hostDir = "/opt/openshift/"

// ignition reads the manifests out of the bootstrap host's Ignition config.
func (l *loader) ignition(source string, data []byte) error {
	config, err := ignition.Parse(data)
	if err != nil {
		return fmt.Errorf("%s: %w", source, err)
	}
	for _, file := range config.Storage.Files {
		name, inside := strings.CutPrefix(file.Path, hostDir)
		if !inside || !isInInstallersFolder(name) || !manifest.HasExtension(name) {
			continue
		}
		data, err := ignition.Contents(file)
		if err == nil {
			err = l.manifests(name, manifest.File{Name: name, Data: data})
		}
		if err != nil {
			return fmt.Errorf("%s: %w", source, err)
		}
	}
	if len(l.files) == 0 {
		return fmt.Errorf("%s: this Ignition config has no manifests under %s; only the installer's %s has them", source, hostDir, bootstrapIgnition)
	}
	return nil
}

// state reads the installer's record of the files that it has consumed.
func (l *loader) state(document manifest.Document) error {
	type stored struct {
		Filename string
		Data     []byte
	}
	var state struct {
		Bootstrap   struct{ Config *json.RawMessage } `json:"*bootstrap.Bootstrap"`
		SingleNode  struct{ Config *json.RawMessage } `json:"*bootstrap.SingleNodeBootstrapInPlace"`
		AgentConfig struct {
			File *stored `json:"file"`
		} `json:"*agent.OptionalInstallConfig"`
		AgentManifests struct{ FileList []stored } `json:"*manifests.ExtraManifests"`
	}
	if err := document.Decode(&state); err != nil {
		return err
	}
	if config := cmp.Or(state.Bootstrap.Config, state.SingleNode.Config); config != nil {
		return l.ignition(document.File, *config)
	}
	if state.AgentConfig.File == nil || exists(l.root, state.AgentConfig.File.Filename) {
		return nil
	}
	l.splitsFiles = true
	for _, file := range append(state.AgentManifests.FileList, *state.AgentConfig.File) {
		if err := l.manifests(file.Filename, manifest.File{Name: document.File + ": " + file.Filename, Data: file.Data}); err != nil {
			return err
		}
	}
	return nil
}

// wrappedIn returns the install-config or the manifests that a ConfigMap or Secret carries, as those of Hive and ZTP do.
func wrappedIn(d manifest.Document) []manifest.File {
	entries := map[string][]byte{}
	object, _ := d.Object() // classifying it gives the error
	switch carrier := object.(type) {
	case *corev1.ConfigMap:
		if _, stored := installer.StoredConfig(carrier); stored {
			return nil
		}
		maps.Copy(entries, carrier.BinaryData)
		addText(entries, carrier.Data)
	case *corev1.Secret:
		maps.Copy(entries, carrier.Data)
		addText(entries, carrier.StringData)
	}
	var files []manifest.File
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		files = append(files, manifest.File{Name: key, Data: entries[key]})
	}
	if !slices.ContainsFunc(files, isInstallInput) {
		return nil
	}
	return files
}

func addText(entries map[string][]byte, texts map[string]string) {
	for key, text := range texts {
		entries[key] = []byte(text)
	}
}

// isInstallInput goes by words, so that a file which does not parse is not passed over.
func isInstallInput(file manifest.File) bool {
	return mentions(file, "baseDomain", "platform") || mentions(file, "apiVersion", ".openshift.io/") ||
		hasExtension(file.Name, butaneExtensions) || isPatch(file.Name)
}

// isPatch reports whether the assisted service applies a file to one of the installer's manifests.
func isPatch(name string) bool {
	return strings.HasPrefix(path.Ext(name), ".patch") && manifest.HasExtension(withoutExtension(name))
}

// unwrap reads the entries of one ConfigMap or Secret as the files of a folder.
func (l *loader) unwrap(folder string, entries []manifest.File) error {
	for _, entry := range entries {
		entry.Name = path.Join(folder, entry.Name)
		documents, err := manifest.Parse(entry)
		switch {
		case isPatch(entry.Name):
			l.notModelled(entry.Name, "the assisted service applies this patch to a manifest, and mcosim does not")
			err = nil
		case len(documents) > 1 && !documents[0].Listed:
			l.notModelled(entry.Name, "of several documents, the assisted service creates all and the installer only the first; give each a key of its own")
			err = l.split(entry.Name, documents)
		case err == nil || isInstallInput(entry) || templated.Match(entry.Data):
			err = l.manifests(entry.Name, entry)
		default:
			l.ignore(entry.Name, "not a manifest")
			err = nil
		}
		if err != nil {
			return err
		}
	}
	return nil
}
