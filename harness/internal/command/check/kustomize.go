package check

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/resmap"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/mcosim/mcosim/internal/manifest"
)

const kustomizeAdvice = "run `kustomize build -o DIR` and check DIR"

// remote matches every reference that kustomize would download or clone.
var remote = regexp.MustCompile(`(?i)^(?:git::|https?:|\w+://|[\w-]+@|github\.com[/:])`)

func isKustomization(name string) bool {
	return slices.Contains(konfig.RecognizedKustomizationFileNames(), filepath.Base(name))
}

// kustomizationIn returns the path of a folder's kustomization, or "".
func kustomizationIn(dir string) string {
	for _, name := range konfig.RecognizedKustomizationFileNames() {
		if exists(dir, name) {
			return filepath.Join(dir, name)
		}
	}
	return ""
}

// addKustomized builds the kustomizations that were found, and adds the objects of those that are no base of another.
func (l *loader) addKustomized() error {
	var builds []*build
	for _, dir := range l.kustomized {
		builds = append(builds, kustomize(dir))
	}
	overlays := slices.DeleteFunc(slices.Clone(builds), func(base *build) bool {
		return slices.ContainsFunc(builds, func(b *build) bool { return b.uses(base) && !base.uses(b) })
	})
	for _, b := range overlays {
		name := l.relative(kustomizationIn(b.dir))
		rival := slices.IndexFunc(overlays, func(other *build) bool { return other != b && slices.ContainsFunc(other.read, b.hasRead) })
		switch {
		case rival >= 0:
			l.notModelled(name, "it shares a base with "+l.relative(overlays[rival].dir)+"/, so they are two installs; check one of the folders")
		case b.unbuildable != "":
			l.notModelled(name, b.unbuildable+"; "+kustomizeAdvice)
		case b.err != nil:
			return fmt.Errorf("%s: %w", kustomizationIn(b.dir), b.err)
		default:
			if err := l.addBuilt(name, b); err != nil {
				return err
			}
		}
	}
	return nil
}

// addBuilt gives each object a file of its own, named after the file that it came from.
func (l *loader) addBuilt(kustomization string, b *build) error {
	taken := map[string]int{}
	for _, object := range b.objects.Resources() {
		name := kustomization
		if origin, _ := object.GetOrigin(); origin != nil && origin.Path != "" {
			name = path.Join(path.Dir(kustomization), filepath.ToSlash(origin.Path))
		}
		if taken[name]++; taken[name] > 1 {
			name = fmt.Sprintf("%s#%d", name, taken[name])
		}
		err := object.SetOrigin(nil)
		data, encodeErr := object.MarshalJSON()
		if cmp.Or(err, encodeErr) != nil {
			return fmt.Errorf("%s: %s gives an object that cannot be written as JSON", name, kustomization)
		}
		if err := l.manifests(name, manifest.File{Name: name + " (as kustomize builds it)", Data: data}); err != nil {
			return err
		}
	}
	names, err := entriesIn(b.dir)
	for _, name := range names {
		target, _ := filepath.EvalSymlinks(filepath.Join(b.root, filepath.Base(name))) // kustomize has not read a broken link
		if manifest.HasExtension(name) && !isKustomization(name) && !isConfigName(filepath.Base(name)) && !b.hasRead(target) {
			l.leaveOut(l.relative(name), kustomization+" does not list it")
		}
	}
	return err
}

// A build is one run of kustomize, and the file system that it sees. Kustomize has no
// offline mode, so each kustomization is vetted as it is read, before anything can be fetched.
type build struct {
	filesys.FileSystem
	// root is dir as an absolute path with no links.
	dir, root string
	read      []string
	objects   resmap.ResMap
	// unbuildable says why the build needs more than local files.
	unbuildable string
	err         error
}

func kustomize(dir string) (b *build) {
	b = &build{FileSystem: filesys.MakeFsOnDisk(), dir: dir}
	// Kustomize panics on some inputs, and its errors quote files, which hold secrets.
	defer func() {
		if recover() != nil || b.objects == nil {
			b.err = cmp.Or(b.err, errors.New("kustomize cannot build it; `kustomize build` says why"))
		} else {
			b.err = nil
		}
	}()
	root, _, err := b.CleanedAbs(dir)
	if b.root = root.String(); err == nil {
		b.objects, _ = krusty.MakeKustomizer(krusty.MakeDefaultOptions()).Run(b, b.root)
	}
	return b
}

func (b *build) hasRead(name string) bool { return slices.Contains(b.read, name) }

func (b *build) uses(other *build) bool { return b.hasRead(kustomizationIn(other.root)) }

// CleanedAbs leaves a kustomization its name even if it is a link, so that ReadFile vets it.
func (b *build) CleanedAbs(name string) (filesys.ConfirmedDir, string, error) {
	if isKustomization(name) && !isFolder(name) {
		dir, _, err := b.FileSystem.CleanedAbs(filepath.Dir(name))
		return dir, filepath.Base(name), err
	}
	dir, file, err := b.FileSystem.CleanedAbs(name)
	if err != nil {
		b.err = fmt.Errorf("%s: %w", b.relative(name), fs.ErrNotExist)
	}
	return dir, file, err
}

// ReadFile keeps the cause of a failure, which kustomize may drop.
func (b *build) ReadFile(name string) ([]byte, error) {
	if !exists(name, ".") || !isRegular(name) {
		return nil, fs.ErrNotExist
	}
	b.read = append(b.read, name)
	file, err := manifest.ReadFile(name)
	file.Name = b.relative(name)
	if err == nil && (manifest.HasExtension(name) || isKustomization(name)) {
		if _, err = manifest.Parse(file); err == nil || errors.Is(err, manifest.ErrNotManifest) {
			file.Data, err = manifest.Text(file.Data)
		}
	}
	if err == nil && isKustomization(name) {
		file.Data, err = b.vet(file)
	}
	b.err = cmp.Or(b.err, err)
	return file.Data, err
}

func (b *build) relative(name string) string {
	relative, _ := filepath.Rel(b.root, name) // both are absolute
	return filepath.ToSlash(relative)
}

// vet refuses a kustomization that needs the network or another program. To any other it adds the origin of each object.
func (b *build) vet(file manifest.File) ([]byte, error) {
	var k types.Kustomization
	if k.Unmarshal(file.Data) != nil {
		return nil, fmt.Errorf("%s has a field that kustomize does not take; `kustomize build` says which", file.Name)
	}
	k.FixKustomization()
	switch {
	case len(k.Generators)+len(k.Transformers)+len(k.Validators)+len(k.HelmCharts) > 0:
		b.unbuildable = file.Name + " needs a plugin or Helm, which mcosim does not run"
	case slices.ContainsFunc(references(&k), remote.MatchString):
		b.unbuildable = file.Name + " names a remote file or base, which mcosim does not fetch"
	default:
		k.BuildMetadata = []string{types.OriginAnnotations}
		return json.Marshal(k)
	}
	return nil, errors.New(b.unbuildable)
}

// references returns all that a kustomization with no plugins has kustomize load.
func references(k *types.Kustomization) []string {
	all := slices.Concat(k.Resources, k.Components, k.Crds, k.Configurations, []string{k.OpenAPI["path"]})
	for _, patch := range slices.Concat(k.Patches, k.PatchesJson6902) { //nolint:staticcheck // kustomize still loads these
		all = append(all, patch.Path)
	}
	for _, patch := range k.PatchesStrategicMerge { //nolint:staticcheck // kustomize still loads these
		all = append(all, string(patch))
	}
	for _, replacement := range k.Replacements {
		all = append(all, replacement.Path)
	}
	var sources []string
	for _, generator := range k.ConfigMapGenerator {
		all, sources = append(all, generator.EnvSources...), append(sources, generator.FileSources...)
	}
	for _, generator := range k.SecretGenerator {
		all, sources = append(all, generator.EnvSources...), append(sources, generator.FileSources...)
	}
	for _, source := range sources {
		all = append(all, strings.Split(source, "=")...)
	}
	return all
}
