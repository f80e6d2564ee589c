package mco

import "regexp"

var fullVersion = regexp.MustCompile(`^v?([45]\.\d+)(?:\.\d+(?:[-+].+)?)?$`)

// MinorRelease returns the minor release of a version such as 4.18.12, 4.19.0-rc.1
// or that of a nightly, and "" for anything that is no version of OpenShift.
func MinorRelease(version string) string {
	if match := fullVersion.FindStringSubmatch(version); match != nil {
		return match[1]
	}
	return ""
}
