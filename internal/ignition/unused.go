package ignition

import (
	"bytes"
	"encoding/json"
	"strings"

	v30 "github.com/coreos/ignition/v2/config/v3_0/types"
	v31 "github.com/coreos/ignition/v2/config/v3_1/types"
	v32 "github.com/coreos/ignition/v2/config/v3_2/types"
	v33 "github.com/coreos/ignition/v2/config/v3_3/types"
	v34 "github.com/coreos/ignition/v2/config/v3_4/types"
)

// UnusedKey returns a key that the config's own spec version lacks, or "". Every real parser ignores such a key.
func UnusedKey(raw []byte) string {
	version, _ := Version(raw)
	config := map[string]any{
		"3.0.0": &v30.Config{}, "3.1.0": &v31.Config{}, "3.2.0": &v32.Config{}, "3.3.0": &v33.Config{}, "3.4.0": &v34.Config{}, Newest: &Config{},
	}[version]
	if IsSpec2(version) {
		config = &Spec2Config{}
	}
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&config); err != nil {
		_, key, _ := strings.Cut(err.Error(), "unknown field ")
		return key
	}
	return ""
}
