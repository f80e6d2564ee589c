package scenario

// The names of the variants that have a role.
const (
	BugVariant   = "bug"
	FixedVariant = "fixed"
	GateVariant  = "gate"
)

// Role is what a variant says about its scenario's bug.
type Role int

// The roles.
const (
	// NoRole is a control, a repair or a story.
	NoRole Role = iota
	// PastBug shows a bug as a build from before the fix showed it.
	PastBug
	// OpenBug shows a bug that has no fix.
	OpenBug
	// Fix gives the bug's inputs to a build that has the fix.
	Fix
	// GateFix is a Fix for today's builds. It may replace inputs that they no longer take.
	GateFix
)

// ShowsBug reports whether the variant passes only where the bug shows.
func (r Role) ShowsBug() bool { return r == PastBug || r == OpenBug }

// ShowsFix reports whether the variant passes only where the bug is gone.
func (r Role) ShowsFix() bool { return r == Fix || r == GateFix }

func (s *Scenario) roleOf(variant string) Role {
	role := map[string]Role{BugVariant: PastBug, FixedVariant: Fix, GateVariant: GateFix}[variant]
	if role == PastBug && s.firstOf(GateVariant, FixedVariant) == "" {
		return OpenBug
	}
	return role
}

func (s *Scenario) firstOf(variants ...string) string {
	for _, name := range variants {
		if _, ok := s.Variants[name]; ok {
			return name
		}
	}
	return ""
}

// Bug returns the variant that shows the bug, if the scenario has one.
func (s *Scenario) Bug() (Case, bool) { return s.Case(BugVariant, ""), s.firstOf(BugVariant) != "" }

// Guard returns the variant that best shows a build to be free of the bug, if there is one.
func (s *Scenario) Guard() (Case, bool) {
	name := s.firstOf(GateVariant, FixedVariant)
	return s.Case(name, ""), name != ""
}

// FixedIn returns the release of the fixed variant, or "" if there is none.
func (s *Scenario) FixedIn() string {
	if s.firstOf(FixedVariant) == "" {
		return ""
	}
	return s.Case(FixedVariant, "").Release
}
