package scenario

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/mcosim/mcosim/internal/mco"
)

// Reference names an object: `Kind/name`, or `Kind/namespace/name`. OpenShift's
// Node config is `Node.config/cluster`.
type Reference string

var kindName = regexp.MustCompile(`^[A-Z][A-Za-z0-9]*(\.[a-z]+)?$`)

// Parse resolves the reference. A kind that the model lacks is known only by its name,
// until an API server says more.
func (r Reference) Parse() (mco.Ref, error) {
	parts := strings.Split(string(r), "/")
	isSlip := func(known *mco.Kind) bool {
		return levenshtein.ComputeDistance(strings.ToLower(parts[0]), strings.ToLower(known.Name())) <= min(2, len(known.Name())/4)
	}
	if !kindName.MatchString(parts[0]) || slices.ContainsFunc(mco.Kinds(), isSlip) {
		return mco.ParseRef(string(r))
	}
	return mco.ForeignKind(schema.GroupVersionKind{Kind: parts[0]}, len(parts) > 2).ParseRef(string(r))
}

// IsPattern reports whether the reference may select several objects.
func (r Reference) IsPattern() bool { return strings.ContainsAny(string(r), "*?[") }

// ForeignRef is a place at which a case names an object of a kind that the model lacks.
type ForeignRef struct {
	Position
	mco.Ref
}

// ForeignRefs returns those in the case's steps and checks.
func (c Case) ForeignRefs() (found []ForeignRef) {
	note := func(at Position, name Reference) {
		if ref, err := name.Parse(); err == nil && ref.Kind.Foreign() {
			found = append(found, ForeignRef{at, ref})
		}
	}
	for _, step := range c.AllSteps() {
		note(step.Position, cmp.Or(step.Patch, &Patch{Object: step.Delete}).Object)
		for _, file := range cmp.Or(step.Edit, &Edit{}).Write {
			note(step.Position, file.Object)
		}
	}
	checks := c.Checks()
	if c.Variant != BugVariant {
		checks = append(checks, c.Signature...)
	}
	for _, e := range checks {
		if check := e.Innermost().Object; check != nil {
			note(e.Position, check.Name)
		}
	}
	return found
}
