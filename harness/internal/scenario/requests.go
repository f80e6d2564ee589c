package scenario

import (
	"cmp"
	"regexp"
	"slices"

	"github.com/mcosim/mcosim/harness/internal/record"
	"github.com/mcosim/mcosim/internal/mco"
)

// Requests selects requests of real programs to the API server.
type Requests struct {
	// From is `operator`, `controller` or `server`, or a machine for its daemon. It may be a pattern.
	From string `json:"from" jsonschema:"required"`
	// Resource is written as in a role's rule, such as `nodes` or `machineconfigpools/status`.
	Resource string `json:"resource" jsonschema:"required"`
	// Name is the object's, or a pattern. The default is any.
	Name string `json:"name,omitempty"`
}

// Select reports whether a request is one of these.
func (r Requests) Select(request mco.Request) bool {
	return request.From != "" && Matches(r.From, request.From) && r.Resource == request.Resource && Matches(r.Name, request.Name)
}

// Refusal is a fault in the API server. It fails the case if no write comes to be refused.
type Refusal struct {
	Requests
	// Reason is the error that the program gets. The default is Conflict.
	Reason string `json:"reason,omitempty" jsonschema:"enum=Conflict,enum=Invalid,enum=InternalError,enum=ServiceUnavailable"`
	// Times is how many writes are refused. The default is 1; -1 is all.
	Times int `json:"times,omitempty"`
}

// RequestsCheck counts requests, whether or not they succeeded. Without a number it wants at least one.
type RequestsCheck struct {
	Requests
	// Verb counts only the requests with this verb.
	Verb string `json:"verb,omitempty" jsonschema:"enum=get,enum=list,enum=watch,enum=create,enum=update,enum=patch,enum=delete"`
	// Count wants exactly this many.
	Count *int `json:"count,omitempty"`
	// AtLeast wants this many or more.
	AtLeast *int `json:"atLeast,omitempty"`
	// AtMost wants this many or fewer.
	AtMost *int `json:"atMost,omitempty"`
}

var resourceName = regexp.MustCompile(`^[a-z0-9]+(/[a-z]+)?$`)

func (v *caseValidator) validateRequests(line int, r Requests) {
	v.validateNames(line, "program or machine", slices.Concat([]string{mco.Operator, record.ActorController, record.ActorServer}, v.machines), r.From)
	if r.Resource != "" && !resourceName.MatchString(r.Resource) {
		v.add(line, "write the resource %q as a role's rule does, such as nodes or machineconfigpools/status", r.Resource)
	}
	if v.Requires != RequiresMCO {
		v.add(line, "only the programs of a real build make requests of their own; add requires: mco")
	}
}

func (v *caseValidator) validateRequestsCheck(line int, check *RequestsCheck) {
	v.validateRequests(line, check.Requests)
	v.validateCounts(line, check.Count, check.AtMost)
	v.validateAtLeast(line, check.AtLeast, cmp.Or(check.Count, check.AtMost))
	if check.Count != nil && check.AtMost != nil {
		v.add(line, "give count or atMost, not both")
	}
}
