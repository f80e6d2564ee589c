// Package corpus is about the shipped scenarios as a whole. It stores what real builds
// did with them, so that the model can be held to that where there is no build. Its
// tests show that the backends agree and that runs repeat, and it has the benchmarks.
package corpus

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/mcosim/mcosim/harness/internal/judge/expect"
	"github.com/mcosim/mcosim/harness/internal/scenario"
	"github.com/mcosim/mcosim/harness/internal/suite"
	"github.com/mcosim/mcosim/internal/release"
)

// RecordingsFolder holds one file for each release. It is relative to the repository's root.
const RecordingsFolder = "harness/internal/dev/corpus/testdata/recordings"

// Recordings are those of one release, by scenario/variant.
type Recordings map[string]Recording

// Recording is one variant as a real build played it.
type Recording struct {
	// Build says which programs were real, and of which commit.
	Build string `json:"build"`
	// Inputs is a digest of the variant's. When they change, the recording no longer counts.
	Inputs string `json:"inputs"`
	// Confirms says that the variant is a bug's, that its expectations held, and that the programs at fault were real.
	Confirms bool `json:"confirms,omitempty"`
	expect.Observation
}

// Shipped returns variants of the scenarios in a folder, each on its own platform.
// A name is SCENARIO or SCENARIO/VARIANT, and no names stand for all.
func Shipped(folder fs.FS, names ...string) (cases []scenario.Case, err error) {
	catalog := suite.Catalog{FS: folder}
	if len(names) == 0 {
		names = catalog.Names()
	}
	for _, name := range names {
		name, variant, _ := strings.Cut(name, "/")
		scenarios, err := catalog.Load(name)
		if err != nil {
			return nil, err
		}
		named, err := suite.Selection{Variant: variant}.Cases(scenarios)
		if err != nil {
			return nil, err
		}
		cases = append(cases, named...)
	}
	return cases, nil
}

// Name is the key of a case in Recordings.
func Name(c scenario.Case) string { return c.Scenario + "/" + c.Variant }

// Of returns the recording of a case, unless there is none or its inputs have changed since.
func (r Recordings) Of(c scenario.Case) (Recording, bool) {
	recording, ok := r[Name(c)]
	return recording, ok && recording.Inputs == digest(c)
}

func digest(c scenario.Case) string {
	steps := slices.DeleteFunc(slices.Clone(c.Steps), func(step scenario.Step) bool { return step.Expect != nil })
	inputs := scenario.Setup{Platform: c.Platform, BootImage: &c.BootImage, Producers: c.Extras.Producers, Install: c.Install, Steps: steps}
	return fmt.Sprintf("%.4x", sha256.Sum256(fmt.Appendf(nil, "%s%s%s", scenario.WithoutPositions(inputs), c.Config, c.Values)))
}

// ReadRecordings returns the recordings in a folder, by release.
func ReadRecordings(folder string) (map[string]Recordings, error) {
	all := map[string]Recordings{}
	for _, name := range release.Names() {
		file := filepath.Join(folder, name+".yaml")
		data, err := os.ReadFile(file)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		recorded := Recordings{}
		if err := errors.Join(err, yaml.UnmarshalStrict(data, &recorded)); err != nil {
			return nil, fmt.Errorf("%s: %w", file, err)
		}
		all[name] = recorded
	}
	return all, nil
}

func (r Recordings) write(folder, name string) error {
	data, err := yaml.Marshal(r)
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(folder, name+".yaml"), append([]byte("# Written by `make record`. Do not edit.\n"), data...), 0o644)
}
