package mco

import (
	"cmp"
	"strings"

	configv1 "github.com/openshift/api/config/v1"
)

// PlatformType returns the platform that an Infrastructure states in either of
// its two fields, or None.
func PlatformType(infra *configv1.Infrastructure) configv1.PlatformType {
	var stated configv1.PlatformType
	if status := infra.Status.PlatformStatus; status != nil {
		stated = status.Type
	}
	return cmp.Or(stated, infra.Status.Platform, configv1.NonePlatformType) //nolint:staticcheck // 4.1 has only this field
}

// PlatformName is PlatformType as an install-config spells it.
func PlatformName(infra *configv1.Infrastructure) string {
	return strings.ToLower(string(PlatformType(infra)))
}
