package docgen

import (
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/mcosim/mcosim/harness/internal/scenario"
)

const noMechanism = "Other scenarios"

func bugsPage(scenarios []*scenario.Scenario, judge trustJudge) []byte {
	groups := map[string][]*scenario.Scenario{}
	for _, s := range scenarios {
		groups[s.Mechanism] = append(groups[s.Mechanism], s)
	}
	mechanisms := slices.Sorted(maps.Keys(groups))
	if groups[""] != nil {
		mechanisms = append(mechanisms[1:], "")
	}

	p := newPage("The bugs", "scenarios/*.yaml")
	p.paragraph("mcosim ships %d scenarios. In each bug, the `bug` variant shows the failure, and `fixed` the fix or the\n"+
		"documented recovery. A scenario for a recent fix has only `fixed`, which a real build plays.\n"+
		"[Writing scenarios](scenarios.md#start-from-evidence) says how to add one.", len(scenarios))
	p.table("Mechanism", "Scenarios")
	for _, mechanism := range mechanisms {
		p.row(prose(cmp.Or(mechanism, noMechanism)), links(groups[mechanism]))
	}
	p.paragraph("## How far each can be trusted")
	p.paragraph("A bug's level follows from its file, the release profiles and the [recordings of real builds](limits.md#recordings-of-real-builds).")
	p.table("Level", "Means", "Bugs")
	for _, level := range trustLevels {
		others := func(s *scenario.Scenario) bool { return judge.of(s).trustLevel != level }
		p.row(level.name, level.meaning, links(slices.DeleteFunc(slices.Clone(scenarios), others)))
	}
	for _, mechanism := range mechanisms {
		p.paragraph("## %s", prose(cmp.Or(mechanism, noMechanism)))
		for _, s := range groups[mechanism] {
			p.bug(s, judge.of(s))
		}
	}
	return p.bytes()
}

func links(scenarios []*scenario.Scenario) string {
	var all []string
	for _, s := range scenarios {
		all = append(all, fmt.Sprintf("[%s](#%s)", s.Name, s.Name))
	}
	return strings.Join(all, ", ")
}

func (p *page) bug(s *scenario.Scenario, trusted trust) {
	p.paragraph("### %s", s.Name)
	p.paragraph("%s\n", prose(s.Summary))
	var sources, variants []string
	for _, source := range s.Sources {
		sources = append(sources, link(source))
	}
	for _, name := range s.VariantNames() {
		variants = append(variants, fmt.Sprintf("%s (%s)", code(name), s.Case(name, "").Release))
	}
	command := "mcosim run " + s.Name
	command += map[string]string{scenario.RequiresKind: " --backend kind", scenario.RequiresMCO: " --mco FOLDER"}[s.Requires]
	level := trusted.name
	if len(trusted.grounds) > 0 {
		level += " (" + code(trusted.grounds...) + ")"
	}
	fix := s.Fix
	if s.Open {
		fix = "None yet. " + fix
	}
	for _, item := range [][2]string{
		{"Source", strings.Join(sources, ", ")},
		{"Cause", prose(s.Cause)},
		{"Fault in", strings.Join(s.Components, ", ")},
		{"Fix", prose(fix)},
		{"Trust", level},
		{"Variants", strings.Join(variants, ", ")},
		{"Run", fmt.Sprintf("%s ([file](../%s))", code(command), s.File)},
	} {
		if item[1] != "" {
			fmt.Fprintf(p, "- **%s:** %s\n", item[0], item[1])
		}
	}
}

var gitHubItem = regexp.MustCompile(`^/[^/]+/([^/]+)/(?:(?:pull|issues)/(\d+)|commit/(\w{7}))`)

// link names a source as its tracker does.
func link(source string) string {
	address, err := url.Parse(source)
	if err != nil || address.Host == "" {
		return prose(source)
	}
	name := path.Base(address.Path)
	switch item := gitHubItem.FindStringSubmatch(address.Path); {
	case address.Query().Has("id"):
		name = "BZ " + address.Query().Get("id")
	case item != nil && item[2] != "":
		name = item[1] + "#" + item[2]
	case item != nil:
		name = item[1] + "@" + item[3]
	}
	return fmt.Sprintf("[%s](%s)", name, source)
}
