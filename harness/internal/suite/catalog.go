package suite

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/mcosim/mcosim/harness/internal/scenario"
	"github.com/mcosim/mcosim/internal/exit"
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

// Load reads scenarios, each by its name in the catalog or else by the path of its file.
func (c Catalog) Load(namesOrFiles ...string) ([]*scenario.Scenario, error) {
	var loaded []*scenario.Scenario
	var errs []error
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
	names := c.Names()
	if slices.Contains(names, name) {
		data, err := fs.ReadFile(c, name+".yaml")
		if err != nil {
			return nil, err
		}
		return scenario.Parse("scenarios/"+name+".yaml", data)
	}
	if _, err := os.Stat(name); err != nil && path.Ext(name) == "" && !strings.Contains(name, "/") {
		return nil, prose.Unknown("scenario", name, names)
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
