package expect

import (
	"cmp"
	"reflect"
	"slices"
	"strings"
	"sync"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/mcosim/mcosim/harness/internal/record"
	"github.com/mcosim/mcosim/harness/internal/scenario"
	"github.com/mcosim/mcosim/internal/ignition"
	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/sim/render"
)

// In a template any name is allowed and an absent one is empty.
// So a name that nothing else in the scenario or the run knows is taken for misspelt.

// idleNames finds the names that templates ask for in vain, and the producers that never write.
func (u usage) idleNames() (idle []record.Idle) {
	if len(u.Extras.Templates)+len(u.Extras.Producers) == 0 {
		return nil
	}
	// Another variant may have what this one, as a control, goes without.
	written := scenario.WithoutPositions(u.Source)
	hasKey := func(text, key string) bool { return strings.Contains(text, `"`+key+`":`) }
	for _, field := range u.asked.Fields {
		inObject := func(object client.Object) bool { return hasKey(scenario.WithoutPositions(object), field) }
		if !declaredFields()[field] && !hasKey(written, field) && !slices.ContainsFunc(u.objects, inObject) {
			idle = append(idle, record.Idle{Where: u.Where(), Name: field, What: "the template field ." + field, Why: "nothing has a field of that name"})
		}
	}
	isControl := false
	for _, name := range u.asked.Objects {
		if ref, err := mco.ParseRef(name); err == nil && u.objects.Get(ref) == nil {
			if isControl = true; !strings.Contains(written, `"name":"`+ref.Name+`"`) {
				idle = append(idle, record.Idle{Where: u.Where(), Name: ref.Name, What: "the producer's get of " + name, Why: "there is no such object"})
			}
		}
	}
	for _, producer := range u.Extras.Producers {
		// Bootstrap's log does not say which producer it was.
		wrote := func(entry record.Entry) bool {
			return entry.Actor == producer.Name && entry.Type == record.Change ||
				entry.Actor == record.ActorBootstrap && strings.HasPrefix(entry.Message, "Applied ") && strings.Contains(entry.Message, "/")
		}
		// One that is failing has been reported as such, and a real controller may have taken its place.
		i := slices.IndexFunc(u.record.Final.Controllers, func(c record.Controller) bool { return c.Name == producer.Name })
		ran := i < 0 && !u.record.OnBuild || i >= 0 && u.record.Final.Controllers[i].Failure == ""
		if ran && !isControl && !slices.ContainsFunc(u.record.Timeline, wrote) {
			// It may write any MachineConfig, so a check on one may be about its silence.
			idle = append(idle, record.Idle{Where: u.Where(), Name: "MachineConfig", What: "the producer " + producer.Name, Why: "it wrote nothing"})
		}
	}
	return idle
}

// idleTemplates finds the templates that no config has. A control may go without one that the bug is about.
func (u usage) idleTemplates() (idle []record.Idle) {
	for _, template := range u.Extras.Templates {
		name := cmp.Or(template.Path, template.Unit)
		applies := len(template.Platforms) == 0 || slices.Contains(template.Platforms, u.Platform)
		isControl := !u.Role.ShowsBug() && strings.Contains(scenario.WithoutPositions(u.Signature), name)
		if applies && !u.record.OnBuild && !isControl && !u.someConfigHas(name) {
			idle = append(idle, record.Idle{Where: u.Where(), Name: name, What: "the template " + name, Why: "neither side rendered it"})
		}
	}
	return idle
}

// declaredFields has the JSON name of every field of every type that a template can see.
var declaredFields = sync.OnceValue(func() map[string]bool {
	names, seen := map[string]bool{}, map[reflect.Type]bool{}
	var add func(t reflect.Type)
	add = func(t reflect.Type) {
		switch kind := t.Kind(); {
		case seen[t]:
		case kind == reflect.Pointer || kind == reflect.Slice || kind == reflect.Map:
			add(t.Elem())
		case kind == reflect.Struct:
			seen[t] = true
			for field := range t.Fields() {
				name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
				names[name] = true
				add(field.Type)
			}
		}
	}
	for _, t := range append(render.DataTypes(), reflect.TypeFor[ignition.Config]()) {
		add(t)
	}
	for _, kind := range mco.Kinds() {
		add(reflect.TypeOf(kind.New()))
	}
	return names
})
