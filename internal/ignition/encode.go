package ignition

import (
	"fmt"
	"slices"

	"github.com/clarketm/json"
	"github.com/coreos/ign-converter/translate/v32tov22"
	"github.com/coreos/ign-converter/translate/v32tov31"
	"github.com/coreos/ign-converter/translate/v33tov32"
	"github.com/coreos/ign-converter/translate/v34tov33"
	"github.com/coreos/ign-converter/translate/v35tov34"
)

// Empty returns a config of this version with nothing in it.
func Empty(version string) []byte {
	return fmt.Appendf(nil, `{"ignition":{"version":%q}}`, version)
}

// Encode writes c in one of the Versions. It fails if c is invalid or needs a newer spec.
func Encode(c Config, version string) ([]byte, error) {
	if !slices.Contains(Versions(), version) {
		return nil, fmt.Errorf("cannot write Ignition spec %q", version)
	}
	older, err := downgrade(c, version)
	if err != nil {
		return nil, fmt.Errorf("unable to convert Ignition config to spec %s: %w", version, err)
	}
	return json.Marshal(older)
}

// Marshal writes c under a spec 3 version without checking it. Like the
// operator's encoder, and unlike Go's, it leaves out empty sections.
func Marshal(c Config, version string) ([]byte, error) {
	c.Ignition.Version = version
	return json.Marshal(c)
}

// downgrade returns the Config type of the version's own package.
func downgrade(c Config, version string) (any, error) {
	c.Ignition.Version = Newest
	if version == Newest {
		return c, Validate(c)
	}
	c34, err := v35tov34.Translate(c)
	if err != nil || version == "3.4.0" {
		return c34, err
	}
	c33, err := v34tov33.Translate(c34)
	if err != nil || version == "3.3.0" {
		return c33, err
	}
	c32, err := v33tov32.Translate(c33)
	if err != nil || version == "3.2.0" {
		return c32, err
	}
	if version == Spec2 {
		return v32tov22.Translate(c32)
	}
	// There is no converter to 3.0, whose readers skip the few keys that 3.1 added.
	c31, err := v32tov31.Translate(c32)
	c31.Ignition.Version = version
	return c31, err
}
