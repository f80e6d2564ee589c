package render

import (
	"slices"

	"github.com/coreos/ignition/v2/config/v3_5/types"

	"github.com/mcosim/mcosim/internal/ignition"
	"github.com/mcosim/mcosim/internal/release"
)

// accumulator merges configs one after another. Ignition's merge walks the whole
// parent each time, which is quadratic over many configs, so files and units
// wait on shelves, and each merge sees only those that its child names.
type accumulator struct {
	config ignition.Config
	files  shelf[types.File]
	units  shelf[types.Unit]
}

func newAccumulator() *accumulator {
	return &accumulator{files: shelf[types.File]{slots: map[string]int{}}, units: shelf[types.Unit]{slots: map[string]int{}}}
}

func (a *accumulator) add(rules *release.Merge, child ignition.Config) {
	storage := child.Storage
	// A link or a directory replaces a file of its path.
	files := a.files.take(slices.Concat(keysOf(storage.Files), keysOf(storage.Links), keysOf(storage.Directories)))
	units := a.units.take(keysOf(child.Systemd.Units))
	a.config.Storage.Files = slices.Concat(a.config.Storage.Files, files)
	a.config.Systemd.Units = slices.Concat(a.config.Systemd.Units, units)

	a.config = mergeSpec3(rules, a.config, child)

	a.files.putBack(files, a.config.Storage.Files)
	a.units.putBack(units, a.config.Systemd.Units)
	a.config.Storage.Files, a.config.Systemd.Units = nil, nil
}

func (a *accumulator) result() ignition.Config {
	result := a.config
	result.Storage.Files = slices.Concat(result.Storage.Files, a.files.all())
	result.Systemd.Units = slices.Concat(result.Systemd.Units, a.units.all())
	return result
}

type keyed interface{ Key() string }

func keysOf[T keyed](entries []T) []string {
	keys := make([]string, len(entries))
	for i, entry := range entries {
		keys[i] = entry.Key()
	}
	return keys
}

// shelf is a list whose entries keep their places while they are taken out.
type shelf[T keyed] struct {
	entries []*T
	slots   map[string]int
}

func (s *shelf[T]) take(keys []string) (taken []T) {
	for _, key := range keys {
		if slot, ok := s.slots[key]; ok && s.entries[slot] != nil {
			taken = append(taken, *s.entries[slot])
			s.entries[slot] = nil
		}
	}
	return taken
}

// putBack shelves what a merge made of the taken entries. New ones go last, and
// one that the merge dropped loses its place.
func (s *shelf[T]) putBack(taken, merged []T) {
	for _, entry := range merged {
		if slot, ok := s.slots[entry.Key()]; ok {
			s.entries[slot] = &entry
			continue
		}
		s.slots[entry.Key()] = len(s.entries)
		s.entries = append(s.entries, &entry)
	}
	for _, key := range keysOf(taken) {
		if s.entries[s.slots[key]] == nil {
			delete(s.slots, key)
		}
	}
}

func (s *shelf[T]) all() (entries []T) {
	for _, entry := range s.entries {
		if entry != nil {
			entries = append(entries, *entry)
		}
	}
	return entries
}
