package render

import (
	"strings"

	configv1 "github.com/openshift/api/config/v1"
)

// tlsSettings returns a profile as the kubelet spells it. No profile means Intermediate.
func tlsSettings(profile *configv1.TLSSecurityProfile) (minVersion string, ciphers []string) {
	spec := configv1.TLSProfiles[configv1.TLSProfileIntermediateType]
	switch {
	case profile == nil:
	case profile.Type == configv1.TLSProfileCustomType && profile.Custom != nil:
		spec = &profile.Custom.TLSProfileSpec
	case configv1.TLSProfiles[profile.Type] != nil:
		spec = configv1.TLSProfiles[profile.Type]
	}
	for _, cipher := range spec.Ciphers {
		if name := ianaCipher(cipher); name != "" {
			ciphers = append(ciphers, name)
		}
	}
	return string(spec.MinTLSVersion), ciphers
}

// ianaCipher translates an OpenSSL name. It is empty for a suite that Go does not let a server choose.
func ianaCipher(name string) string {
	exchange := "RSA"
	for _, prefix := range []string{"ECDHE-ECDSA", "ECDHE-RSA"} {
		if rest, found := strings.CutPrefix(name, prefix+"-"); found {
			exchange, name = strings.ReplaceAll(prefix, "-", "_"), rest
		}
	}
	bulk, known := map[string]string{
		"AES128-GCM-SHA256": "AES_128_GCM_SHA256",
		"AES256-GCM-SHA384": "AES_256_GCM_SHA384",
		"CHACHA20-POLY1305": "CHACHA20_POLY1305_SHA256",
		"AES128-SHA256":     "AES_128_CBC_SHA256",
		"AES128-SHA":        "AES_128_CBC_SHA",
		"AES256-SHA":        "AES_256_CBC_SHA",
		"DES-CBC3-SHA":      "3DES_EDE_CBC_SHA",
	}[name]
	if !known {
		return ""
	}
	return "TLS_" + exchange + "_WITH_" + bulk
}
