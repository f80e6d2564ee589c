// Package ignition reads and writes Ignition configs of every spec version that
// OpenShift has used, through one set of types.
package ignition

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	ignerrors "github.com/coreos/ignition/v2/config/shared/errors"
	v30 "github.com/coreos/ignition/v2/config/v3_0/types"
	to31 "github.com/coreos/ignition/v2/config/v3_1/translate"
	v31 "github.com/coreos/ignition/v2/config/v3_1/types"
	to32 "github.com/coreos/ignition/v2/config/v3_2/translate"
	v32 "github.com/coreos/ignition/v2/config/v3_2/types"
	to33 "github.com/coreos/ignition/v2/config/v3_3/translate"
	v33 "github.com/coreos/ignition/v2/config/v3_3/types"
	to34 "github.com/coreos/ignition/v2/config/v3_4/translate"
	v34 "github.com/coreos/ignition/v2/config/v3_4/types"
	to35 "github.com/coreos/ignition/v2/config/v3_5/translate"
	"github.com/coreos/ignition/v2/config/v3_5/types"
	"github.com/coreos/ignition/v2/config/validate"

	"github.com/mcosim/mcosim/internal/memo"
)

// Config is a config of the newest stable spec.
type Config = types.Config

// Spec versions that callers need by name.
const (
	Spec2  = "2.2.0"
	Newest = "3.5.0"
)

// Versions returns the spec versions that this package reads and writes, oldest first.
func Versions() []string {
	return []string{Spec2, "3.0.0", "3.1.0", "3.2.0", "3.3.0", "3.4.0", Newest}
}

var parsed = memo.New[Config](512)

// Parse reads a config of any supported version as a daemon sees it. Of spec 2
// duplicates the last wins, and an unset mode stays unset. No bytes give an
// empty config. The result is shared: callers must not change it.
func Parse(raw []byte) (Config, error) {
	if len(raw) == 0 {
		return Config{Ignition: types.Ignition{Version: Newest}}, nil
	}
	return parsed.Get(memo.KeyOf(raw), func() (Config, error) {
		version, err := Version(raw)
		if err != nil {
			return Config{}, err
		}
		if !IsSpec2(version) {
			return parseSpec3(raw, version)
		}
		old, err := ParseSpec2(raw)
		if err != nil {
			return Config{}, err
		}
		return FromSpec2(translatable(old))
	})
}

var versions = memo.New[string](512)

// Version returns the spec version that a config declares.
func Version(raw []byte) (string, error) {
	return versions.Get(memo.KeyOf(raw), func() (string, error) {
		var header struct{ Ignition struct{ Version string } }
		if err := json.Unmarshal(raw, &header); err != nil {
			return "", fmt.Errorf("config is not valid: %w", err)
		}
		if header.Ignition.Version == "" {
			return "", errors.New("invalid config version: ignition.version is not set")
		}
		return header.Ignition.Version, nil
	})
}

// IsSpec2 reports whether version is 2.2 or one that its parser also takes.
func IsSpec2(version string) bool {
	return version == Spec2 || version == "2.1.0" || version == "2.0.0"
}

// CheckVersion refuses a version that a program does not know, given the newest that it does.
func CheckVersion(version, newest string) error {
	known := Versions()
	known = known[:slices.Index(known, newest)+1]
	if IsSpec2(version) || slices.Contains(known, version) {
		return nil
	}
	for i, name := range known {
		known[i] = strings.TrimSuffix(name, ".0")
	}
	return fmt.Errorf("parsing Ignition config failed: unknown version. Supported spec versions: %s", strings.Join(known, ", "))
}

func parseSpec3(raw []byte, version string) (Config, error) {
	switch version {
	case "3.0.0":
		return decode(raw, from30)
	case "3.1.0":
		return decode(raw, from31)
	case "3.2.0":
		return decode(raw, from32)
	case "3.3.0":
		return decode(raw, from33)
	case "3.4.0":
		return decode(raw, from34)
	case Newest:
		return decode(raw, func(c Config) Config { return c })
	}
	return Config{}, CheckVersion(version, Newest)
}

func from30(c v30.Config) Config { return from31(to31.Translate(c)) }
func from31(c v31.Config) Config { return from32(to32.Translate(c)) }
func from32(c v32.Config) Config { return from33(to33.Translate(c)) }
func from33(c v33.Config) Config { return from34(to34.Translate(c)) }
func from34(c v34.Config) Config { return to35.Translate(c) }

// decode stands in for the library's Parse, which would refuse what older
// versions of the library let through. Validate applies those later rules.
func decode[T any](raw []byte, upgrade func(T) Config) (Config, error) {
	var config T
	if err := json.Unmarshal(raw, &config); err != nil {
		return Config{}, fmt.Errorf("config is not valid: %w", err)
	}
	if err := problems(config, ignerrors.ErrPathConflictsSystemd, ignerrors.ErrRaidDevicesRequired); err != nil {
		return Config{}, err
	}
	return upgrade(config), nil
}

// Validate applies every rule of the newest spec except the tolerated ones.
func Validate(c Config, tolerated ...error) error { return problems(c, tolerated...) }

func problems[T any](config T, tolerated ...error) error {
	var found []string
	for _, entry := range validate.ValidateWithContext(config, nil).Entries {
		if entry.Kind.IsFatal() && !slices.ContainsFunc(tolerated, func(err error) bool { return err.Error() == entry.Message }) {
			found = append(found, fmt.Sprintf("%s: %s", entry.Context, WithoutContents(entry.Message)))
		}
	}
	if len(found) > 0 {
		return fmt.Errorf("config is not valid: %s", strings.Join(found, "; "))
	}
	return nil
}

// WithoutContents cuts a message off where Ignition's parser starts to quote a unit, which it does in no other message.
func WithoutContents(message string) string {
	if before, quoted, found := strings.Cut(message, "found garbage after section name"); found {
		lineEnd := quoted[len(strings.TrimRight(quoted, "\n")):]
		return before + "found text after the name of a section" + lineEnd
	}
	return message
}
