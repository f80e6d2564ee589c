package release

// Reconcilable is which changes of config a running node accepts. Changes to
// groups, disks, filesystems, RAID, directories and links are always refused.
type Reconcilable struct {
	// NewestIgnition is the newest Ignition spec that the daemon can read.
	NewestIgnition string `json:"newestIgnition" jsonschema:"enum=2.2.0,enum=3.0.0,enum=3.1.0,enum=3.2.0,enum=3.3.0,enum=3.4.0,enum=3.5.0"`
	// SameIgnitionVersion refuses a change of Ignition spec version.
	SameIgnitionVersion bool `json:"sameIgnitionVersion"`
	// KeepsRepeatedUsers translates spec 2 to spec 3, which forbids them, without first making one user of those that share a name.
	KeepsRepeatedUsers bool `json:"keepsRepeatedUsers"`
	// ChecksFirstUser checks the new users even if the old config had none.
	ChecksFirstUser bool `json:"checksFirstUser"`
	// KeepsCoreUser refuses to remove the last user.
	KeepsCoreUser bool `json:"keepsCoreUser"`
	// AllowsPassword lets core's password hash change, as well as its SSH keys.
	AllowsPassword bool `json:"allowsPassword"`
	// RefusesForceFile refuses a config that writes the daemon's force file.
	RefusesForceFile bool `json:"refusesForceFile"`
	// FIPS is what the new config's flag must equal: nothing (mayChange), the
	// running system (matchesHost), or the old config too (matchesHostAndConfig).
	FIPS FIPSRule `json:"fips" jsonschema:"enum=mayChange,enum=matchesHost,enum=matchesHostAndConfig"`
	// FIPSMessage is the refusal of a FIPS change.
	FIPSMessage string `json:"fipsMessage"`
	// NamesConfigs starts a refusal with the names of both configs.
	NamesConfigs bool `json:"namesConfigs"`
}

// FIPSRule is a choice for Reconcilable.FIPS.
type FIPSRule string

// The choices are described at the field.
const (
	FIPSMayChange            FIPSRule = "mayChange"
	FIPSMatchesHost          FIPSRule = "matchesHost"
	FIPSMatchesHostAndConfig FIPSRule = "matchesHostAndConfig"
)
