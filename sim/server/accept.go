package server

import (
	"fmt"
	"regexp"
	"slices"

	"k8s.io/apimachinery/pkg/util/version"

	"github.com/mcosim/mcosim/internal/ignition"
	"github.com/mcosim/mcosim/internal/release"
)

// Ignition does not quote the version, and the mime package is stricter than it is about the rest.
var acceptedVersion = regexp.MustCompile(`application/vnd\.coreos\.ignition\+json\s*;(?:[^,]*;)?\s*version="?(\d+\.\d+\.\d+)`)

// negotiate returns the newest of the offered specs that the client can read, or
// "" if the server offers no choice. A client that does not say gets the oldest.
func negotiate(rules release.Server, accept string) (string, error) {
	offered := rules.IgnitionVersions
	if len(offered) == 0 {
		return "", nil
	}
	match := acceptedVersion.FindStringSubmatch(accept)
	if match == nil {
		return offered[0], nil
	}
	known := slices.Contains(offered, match[1]) || ignition.IsSpec2(match[1])
	if newest, err := version.ParseSemantic(match[1]); err == nil && (known || !rules.RefusesNewerSpec) {
		for _, spec := range slices.Backward(offered) {
			if v, err := version.ParseSemantic(spec); err == nil && v.Major() == newest.Major() && newest.AtLeast(v) {
				return spec, nil
			}
		}
	}
	return "", fmt.Errorf("unsupported Ignition version in Accept header: %s", match[1])
}
