package expect

import (
	"cmp"
	"math"
	"path"
	"slices"

	"k8s.io/utils/ptr"

	"github.com/mcosim/mcosim/harness/internal/record"
	"github.com/mcosim/mcosim/harness/internal/scenario"
	"github.com/mcosim/mcosim/internal/prose"
)

func (m *moment) checkRequests(check *scenario.RequestsCheck) verdict {
	// A count of 0 would hold for any misspelt name.
	if !slices.ContainsFunc(m.record.Requests, func(request record.Request) bool { return check.Select(request.Request) }) {
		return moot("%s made no request for %s in the whole run", check.From, path.Join(check.Resource, check.Name))
	}
	count := 0
	for _, request := range m.record.Requests[:m.Requests] {
		if request.Entries >= m.from && check.Select(request.Request) && cmp.Or(check.Verb, request.Verb) == request.Verb {
			count++
		}
	}
	least, most := ptr.Deref(cmp.Or(check.Count, check.AtLeast), 0), ptr.Deref(cmp.Or(check.Count, check.AtMost), math.MaxInt)
	if cmp.Or(check.Count, check.AtLeast, check.AtMost) == nil {
		least = 1
	}
	return holdsIf(least <= count && count <= most, "%s", prose.Count(count, "such request"))
}
