package suite

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcosim/mcosim/harness/internal/scenario"
	"github.com/mcosim/mcosim/internal/exit"
	"github.com/mcosim/mcosim/internal/manifest"
	"github.com/mcosim/mcosim/internal/prose"
)

// Catalog is a folder of scenarios, each in a file NAME.yaml.
type Catalog struct{ fs.FS }

// Names returns the names of the catalog's scenarios, sorted.
func (c Catalog) Names() []string {
	if c.FS == nil {
		return nil
	}
	names, _ := fs.Glob(c, "*.yaml") // only a bad pattern fails
	for i, file := range names {
		names[i] = strings.TrimSuffix(file, ".yaml")
	}
	slices.Sort(names)
	return names
}

// All reads every scenario of the catalog.
func (c Catalog) All() ([]*scenario.Scenario, error) { return c.Load(c.Names()...) }

// Text returns the file of one of the catalog's scenarios.
func (c Catalog) Text(name string) ([]byte, error) {
	if names := c.Names(); !slices.Contains(names, name) {
		return nil, prose.Unknown("scenario", name, names)
	}
	return fs.ReadFile(c, name+".yaml")
}

// FilesAt returns the YAML and JSON files of a folder. Any other path stands for itself.
func FilesAt(path string) (files []string, err error) {
	entries, err := os.ReadDir(path)
	if err != nil {
		return []string{path}, nil //nolint:nilerr // reading the path as a file says what is wrong
	}
	for _, entry := range entries {
		if !entry.IsDir() && manifest.HasExtension(entry.Name()) {
			files = append(files, filepath.Join(path, entry.Name()))
		}
	}
	if files == nil {
		return nil, errors.New("the folder has no YAML or JSON file")
	}
	return files, nil
}

// Load reads scenarios, each by its name in the catalog or else by the path of its file or folder.
func (c Catalog) Load(namesOrPaths ...string) ([]*scenario.Scenario, error) {
	var loaded []*scenario.Scenario
	var errs []error
	var namesOrFiles []string
	shipped := c.Names()
	for _, name := range namesOrPaths {
		if slices.Contains(shipped, name) {
			namesOrFiles = append(namesOrFiles, name)
		} else if files, err := FilesAt(name); err != nil {
			errs = append(errs, exit.BadInput.Errorf("%s: %w", name, err))
		} else {
			namesOrFiles = append(namesOrFiles, files...)
		}
	}
	for i, name := range namesOrFiles {
		if slices.Contains(namesOrFiles[:i], name) {
			continue
		}
		s, err := c.load(name)
		if err != nil {
			errs = append(errs, err)
			continue
		}
		if twin := slices.IndexFunc(loaded, func(other *scenario.Scenario) bool { return other.Name == s.Name }); twin >= 0 {
			errs = append(errs, exit.BadInput.Errorf("%s and %s are both named %s", loaded[twin].File, s.File, s.Name))
		}
		loaded = append(loaded, s)
	}
	return loaded, errors.Join(errs...)
}

func (c Catalog) load(name string) (*scenario.Scenario, error) {
	data, err := c.Text(name)
	if err == nil {
		return scenario.Parse("scenarios/"+name+".yaml", data)
	}
	if _, absent := os.Stat(name); absent != nil && filepath.Ext(name) == "" && !strings.Contains(name, "/") {
		return nil, err
	}
	return ReadFile(name)
}

// ReadFile reads a scenario file.
func ReadFile(name string) (*scenario.Scenario, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, exit.BadInput.Wrap(err)
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, scenario.MaxFileSize+1))
	if err != nil {
		return nil, exit.BadInput.Wrap(err)
	}
	return scenario.Parse(name, data)
}
