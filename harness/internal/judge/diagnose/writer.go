package diagnose

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"

	"github.com/mcosim/mcosim/harness/internal/result"
)

// A source is one MachineConfig of a merge.
type source struct {
	*mcfgv1.MachineConfig
	spec *spec
}

// writers finds the source that put something into one side's rendered config.
type writers struct {
	// byPlace has the sources that set each entry, section or spec value, in merge order.
	byPlace map[place][]source
	names   map[string]bool
}

type place struct{ section, key string }

func indexWriters(configs []*mcfgv1.MachineConfig) writers {
	w := writers{byPlace: map[place][]source{}, names: map[string]bool{}}
	for _, config := range configs {
		s, err := parseSpec(config)
		if err != nil {
			continue // it cannot have been merged
		}
		w.names[config.Name] = true
		for _, p := range s.places() {
			w.byPlace[p] = append(w.byPlace[p], source{config, s})
		}
	}
	return w
}

func (s *spec) places() []place {
	var places []place
	for section, l := range s.lists {
		for _, key := range l.keys {
			places = append(places, place{section, key})
		}
	}
	for section, value := range otherSections(s) {
		if pruned(value) != (absent{}) && section != "ignition.version" {
			places = append(places, place{section: section})
		}
	}
	for section, values := range map[string][]string{
		"kernelArguments": s.KernelArguments, "extensions": s.Extensions, "osImageURL": {s.OSImageURL},
		"baseOSExtensionsContainerImage": {s.BaseOSExtensionsContainerImage}, "kernelType": {s.KernelType},
		"fips": {strconv.FormatBool(s.FIPS)},
	} {
		for _, value := range values {
			if value != "" && value != "false" {
				places = append(places, place{section, visible(value)})
			}
		}
	}
	return places
}

// of returns the last source that wrote what differs, or nil.
func (w writers) of(d difference) *source {
	candidates := w.byPlace[place{d.section, d.key}]
	for _, value := range d.values {
		if len(candidates) == 0 && d.key == "" {
			candidates = w.byPlace[place{d.section, value}]
		}
	}
	if len(candidates) == 0 {
		return nil
	}
	// Several sources can each add a part to one unit or user.
	if d.section == units || d.section == users {
		for _, candidate := range slices.Backward(candidates) {
			if mentions(candidate.spec.lists[d.section].last(d.key), d) {
				return &candidate
			}
		}
	}
	return &candidates[len(candidates)-1]
}

func mentions(entry object, d difference) bool {
	var text strings.Builder
	eachLeaf("", entry, func(_, value string) { text.WriteString(value + "\n") })
	clues := slices.Concat(d.values[:min(len(d.values), maxDiffLines)], d.keys[:min(len(d.keys), maxDiffLines)])
	return slices.ContainsFunc(clues, func(clue string) bool { return len(clue) >= 4 && strings.Contains(text.String(), clue) })
}

// writerOf picks between the two sides' writers: the one that the other side
// lacks altogether, and otherwise the second.
func writerOf(sides [2]writers, d difference) *source {
	first, second := sides[0].of(d), sides[1].of(d)
	switch {
	case first == nil:
		return second
	case second == nil || d.change == result.Removed:
		return first
	case sides[0].names[second.Name] && !sides[1].names[first.Name] && len(sides[1].names) > 0:
		return first
	}
	return second
}

// Writer names the last of the sources that sets the file, unit or spec values
// of a cause that was found elsewhere, or is empty.
func Writer(sources []*mcfgv1.MachineConfig, cause result.Cause) string {
	path := cause.Path
	d := difference{section: path}
	for line := range strings.Lines(cmp.Or(cause.Unmasked, cause.Diff)) {
		d.values = append(d.values, strings.TrimSpace(strings.TrimPrefix(line, "-")))
	}
	w := indexWriters(sources)
	for _, d := range []difference{{section: files, key: path}, {section: units, key: strings.TrimPrefix(path, "/etc/systemd/system/")}, d} {
		if writer := w.of(d); writer != nil {
			return writer.Name
		}
	}
	return ""
}
