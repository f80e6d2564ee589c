package release

// Gates is a release's feature sets, and how they reach the kubelet.
type Gates struct {
	// Default says which gates the default set turns on and off.
	Default map[string]bool `json:"default"`
	// Sets gives, for each other named set, what it changes in the default.
	Sets map[string]map[string]bool `json:"sets"`
	// Retired lists sets that no longer exist but may still be named. With
	// fromStatus, they get the default gates.
	Retired []string `json:"retired"`
	// Custom says that the set CustomNoUpgrade exists.
	Custom bool `json:"custom"`
	// FromStatus takes the gates from the FeatureGate's status for the release
	// version, which must exist, instead of from its spec.
	FromStatus bool `json:"fromStatus"`
	// LeftOutOfSets lists gates that reach the kubelet only through CustomNoUpgrade.
	LeftOutOfSets []string `json:"leftOutOfSets"`
	// Withheld lists gates that never reach the kubelet.
	Withheld []string `json:"withheld"`
	// Skip says when the 98 kubelet config is not written: if the set's gates are
	// exactly the template's (equalsTemplate), if laid over the template's they
	// give the default set (equalsDefault), or never.
	Skip GateSkip `json:"skip" jsonschema:"enum=equalsTemplate,enum=equalsDefault,enum=never"`
}

// GateSkip is a choice for Gates.Skip.
type GateSkip string

// The choices are described at the field.
const (
	SkipIfEqualsTemplate GateSkip = "equalsTemplate"
	SkipIfEqualsDefault  GateSkip = "equalsDefault"
	SkipNever            GateSkip = "never"
)
