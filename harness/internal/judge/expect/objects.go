package expect

import (
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/mcosim/mcosim/harness/internal/record"
	"github.com/mcosim/mcosim/harness/internal/scenario"
	"github.com/mcosim/mcosim/internal/mask"
	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/internal/prose"
)

func (m *moment) refOf(check *scenario.ObjectCheck) (mco.Ref, error) {
	name, err := m.record.Expand(string(check.Name), m.State)
	if err != nil {
		return mco.Ref{}, err
	}
	return scenario.Reference(name).Parse()
}

func (m *moment) checkObject(check *scenario.ObjectCheck) verdict {
	ref, err := m.refOf(check)
	if err != nil {
		return moot("%v", err)
	}
	var matching, others []string
	for _, object := range m.Objects {
		if !ref.Selects(mco.RefOf(object)) || m.writtenSince != nil && check.Name.IsPattern() && !m.writtenSince[object] {
			continue
		}
		switch v := m.matchObject(object, check); {
		case v.moot:
			return v
		case v.holds:
			matching = append(matching, v.got)
		default:
			others = append(others, v.got)
		}
	}
	switch {
	case matching == nil && others == nil:
		return m.checkMissing(ref, check)
	case check.Count != nil && matching != nil:
		return holdsIf(len(matching) == *check.Count, "%d match: %s", len(matching), prose.Abridge(matching, shown))
	case check.Count != nil:
		return holdsIf(*check.Count == 0, "none matches: %s", prose.Abridge(others, shown))
	case matching != nil:
		return holdsIf(!check.Absent, "%s", prose.Abridge(matching, shown))
	}
	return holdsIf(false, "%s", prose.Abridge(others, shown))
}

func (m *moment) matchObject(object client.Object, check *scenario.ObjectCheck) verdict {
	ref := mco.RefOf(object)
	if check.Field == "" {
		return holdsIf(true, "%s exists", ref)
	}
	text, err := fieldText(object, check, true)
	if err != nil {
		return moot("%s: %v", ref, err)
	}
	holds := check.Matches.Match(text)
	if check.Equals != nil {
		want, err := m.record.Expand(*check.Equals, m.State)
		if err != nil {
			return moot("%v", err)
		}
		holds = holds && text == want
	}
	if !holds && m.onPath && check.Count == nil {
		return verdict{} // nobody sees this text, and masking is slow
	}
	// The field alone may not look like a secret; the whole object does.
	shownText, _ := fieldText(mask.Object(object, mask.Scenario()), check, true)
	return holdsIf(holds, "%s has %s = %q", ref, check.Field, shownText)
}

// checkMissing judges a check on an object that is not there. If it never was,
// its name may be misspelt, so only a check that allows for that can be made.
func (m *moment) checkMissing(ref mco.Ref, check *scenario.ObjectCheck) verdict {
	// Under once or never, absent would hold for any name, since every object is absent at first.
	wantedAbsent := check.Absent && !m.onPath
	// A custom producer may write any name, so a scenario may ask whether it ever wrote this one.
	asksOfProducer := !check.Absent && check.Field == "" && len(m.producers) > 0
	if !slices.ContainsFunc(slices.Collect(maps.Keys(m.existed)), ref.Selects) && !wantedAbsent && !asksOfProducer {
		return moot("there is no %s, and never was", ref)
	}
	return holdsIf(check.Absent || ptr.Deref(check.Count, 1) == 0, "there is no %s", ref)
}

// idleField is moot if a check's JSONPath may be misspelt in a way that the reader cannot see: a filter
// selects nothing in any state of the object, or a kind without a Go type never has the field.
// Otherwise it is the zero verdict.
func (m *moment) idleField(e scenario.Expectation) verdict {
	check := e.Innermost().Object
	if check == nil || check.Field == "" {
		return verdict{}
	}
	ref, err := m.refOf(check)
	if err != nil {
		return verdict{} // the check itself reports a bad name
	}
	ever := func(has func(client.Object) bool) bool {
		return slices.ContainsFunc(m.record.Timeline, func(entry record.Entry) bool {
			return entry.After != nil && ref.Selects(mco.RefOf(entry.After)) && has(entry.After)
		})
	}
	if end := strings.LastIndex(check.Field, ")]"); end >= 0 {
		filter := &scenario.ObjectCheck{Field: strings.TrimPrefix(check.Field[:end+len(")]")], "{")}
		if !ever(func(object client.Object) bool { text, _ := fieldText(object, filter, true); return text != "" }) {
			return moot("%s selects nothing in %s at any moment", filter.Field, ref)
		}
	}
	if ref.Kind.Foreign() && !ever(func(object client.Object) bool { _, err := fieldText(object, check, false); return err == nil }) {
		return moot("%s has %s at no moment", ref, check.Field)
	}
	return verdict{}
}

func fieldText(object runtime.Object, check *scenario.ObjectCheck, allowMissing bool) (string, error) {
	path, err := check.JSONPath()
	if err != nil {
		return "", err
	}
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(object)
	if err != nil {
		return "", err
	}
	var text strings.Builder
	err = path.AllowMissingKeys(allowMissing).Execute(&text, fields)
	return text.String(), err
}
