package server

import (
	"fmt"
	"regexp"
	"slices"

	"k8s.io/apimachinery/pkg/util/version"
)

// Ignition does not quote the version, and the mime package is stricter than it is about the rest.
var acceptedVersion = regexp.MustCompile(`application/vnd\.coreos\.ignition\+json\s*;(?:[^,]*;)?\s*version="?(\d+\.\d+\.\d+)`)

// negotiate returns the newest of the offered specs that the client can read, or
// "" if the server offers no choice. A client that does not say gets the oldest.
func negotiate(offered []string, accept string) (string, error) {
	if len(offered) == 0 {
		return "", nil
	}
	match := acceptedVersion.FindStringSubmatch(accept)
	if match == nil {
		return offered[0], nil
	}
	if newest, err := version.ParseSemantic(match[1]); err == nil {
		for _, spec := range slices.Backward(offered) {
			if v, err := version.ParseSemantic(spec); err == nil && v.Major() == newest.Major() && newest.AtLeast(v) {
				return spec, nil
			}
		}
	}
	return "", fmt.Errorf("unsupported Ignition version in Accept header: %s", match[1])
}
