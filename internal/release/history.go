package release

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	jsonpatch "github.com/evanphx/json-patch/v5"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/apimachinery/pkg/util/version"
	"sigs.k8s.io/yaml"

	"github.com/mcosim/mcosim/internal/exit"
	"github.com/mcosim/mcosim/internal/prose"
)

// history is a folder of YAML files named by version, each a merge patch on the
// one before, resolved to whole JSON documents.
type history struct {
	what     string
	order    []string
	resolved map[string][]byte
}

// mustReadHistory panics on a broken file: the files are embedded, and tests read them all.
func mustReadHistory(files fs.FS, dir, what string) *history {
	entries, err := fs.ReadDir(files, dir)
	utilruntime.Must(err)
	deltas := map[string][]byte{}
	for _, entry := range entries {
		data, err := fs.ReadFile(files, path.Join(dir, entry.Name()))
		utilruntime.Must(err)
		deltas[strings.TrimSuffix(entry.Name(), ".yaml")] = data
	}
	h := &history{what: what, resolved: map[string][]byte{}}
	h.order = slices.SortedFunc(maps.Keys(deltas), func(a, b string) int {
		return slices.Compare(version.MustParseGeneric(a).Components(), version.MustParseGeneric(b).Components())
	})
	document := []byte("{}")
	for _, name := range h.order {
		delta, err := yaml.YAMLToJSONStrict(deltas[name])
		if err == nil && string(delta) != "null" {
			document, err = jsonpatch.MergePatch(document, delta)
		}
		if err != nil {
			panic(fmt.Errorf("%s %s: %w", what, name, err))
		}
		h.resolved[name] = document
	}
	return h
}

func (h *history) names() []string { return slices.Clone(h.order) }

func (h *history) decode(name string, overrides []json.RawMessage, into any) error {
	document, ok := h.resolved[name]
	if !ok {
		return prose.Unknown(h.what, name, h.order)
	}
	for _, override := range overrides {
		if len(override) == 0 {
			continue
		}
		var err error
		if document, err = jsonpatch.MergePatch(document, override); err != nil {
			return exit.BadInput.Errorf("values for %s %s: %w", h.what, name, err)
		}
	}
	decoder := json.NewDecoder(bytes.NewReader(document))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(into); err != nil {
		return exit.BadInput.Errorf("values for %s %s: %w", h.what, name, err)
	}
	return nil
}
