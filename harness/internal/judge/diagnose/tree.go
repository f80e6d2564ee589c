package diagnose

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	"sigs.k8s.io/yaml"

	"github.com/mcosim/mcosim/harness/internal/result"
)

// An object is a JSON object of which no schema is known.
type object = map[string]any

func decodeJSON(data []byte, into any) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	return decoder.Decode(into)
}

// parseDocument reads a file that is one JSON or YAML mapping. The format is
// empty for any other file.
func parseDocument(text string) (tree object, format string) {
	data, format := []byte(text), "JSON"
	if !json.Valid(data) {
		if !strings.Contains(text, ": ") || strings.Contains(text, "\n---") {
			return nil, ""
		}
		var err error
		if data, err = yaml.YAMLToJSONStrict(data); err != nil {
			return nil, ""
		}
		format = "YAML"
	}
	if decodeJSON(data, &tree) != nil || tree == nil {
		return nil, ""
	}
	for key := range tree {
		if format == "YAML" && strings.ContainsAny(key, " =") {
			return nil, "" // prose or a script that happens to have a colon
		}
	}
	return tree, format
}

// compareDocuments compares two JSON or YAML files by structure. It finds no
// difference if their lines tell more, as for a changed comment.
func compareDocuments(a, b string) delta {
	treeA, formatA := parseDocument(a)
	if formatA == "" {
		return delta{}
	}
	treeB, formatB := parseDocument(b)
	if formatB == "" {
		return delta{}
	}
	walk := treeWalk{ignoreZeros: formatA != formatB}
	walk.compare("", treeA, treeB)
	d := walk.delta
	switch {
	case formatA != formatB:
		if !d.differs() {
			d.mark(result.Encoding)
		}
		d.remark("%s on one side, %s on the other%s", formatA, formatB, walk.zerosRemark())
	case d.differs() || formatA == "YAML":
	case withoutSpace(a) == withoutSpace(b):
		d = delta{change: result.Whitespace, lines: []string{" equal as JSON, laid out in another way"}}
	case countBytes(withoutSpace(a)) == countBytes(withoutSpace(b)):
		d = delta{change: result.Order, lines: []string{" equal as JSON, with the keys in another order"}}
	default:
		d = delta{change: result.Encoding, lines: []string{" equal as JSON, spelled in another way"}}
	}
	return d
}

func countBytes(s string) (counts [256]int) {
	for _, b := range []byte(s) {
		counts[b]++
	}
	return counts
}

// absent stands for a member that an object lacks, which is not the same as null.
type absent struct{}

func member(o object, key string) any {
	if value, ok := o[key]; ok {
		return value
	}
	return absent{}
}

// A treeWalk compares two decoded JSON values, leaf by leaf.
type treeWalk struct {
	delta
	// ignoreZeros sets aside what re-encoding through a Go struct adds or respells.
	ignoreZeros bool
	zeros       int
}

func compareTrees(path string, a, b any) delta {
	var walk treeWalk
	walk.compare(path, a, b)
	return walk.delta
}

func (w *treeWalk) compare(path string, a, b any) {
	objectA, isObjectA := a.(object)
	objectB, isObjectB := b.(object)
	listA, isListA := a.([]any)
	listB, isListB := b.([]any)
	_, noA := a.(absent)
	_, noB := b.(absent)
	switch {
	case (isObjectA || noA) && (isObjectB || noB) && len(objectA)+len(objectB) > 0:
		keys := slices.Concat(slices.Collect(maps.Keys(objectA)), slices.Collect(maps.Keys(objectB)))
		slices.Sort(keys)
		for _, key := range slices.Compact(keys) {
			w.compare(strings.TrimPrefix(path+"."+key, "."), member(objectA, key), member(objectB, key))
		}
	case (isListA || noA) && (isListB || noB) && len(listA)+len(listB) > 0:
		w.compareLists(path, listA, listB)
	case reflect.DeepEqual(a, b):
	case w.ignoreZeros && (isZero(a) && isZero(b) || sameDuration(a, b)):
		w.zeros++
	default:
		w.compareLeaves(path, a, b)
	}
}

func (w *treeWalk) compareLists(path string, a, b []any) {
	byEntry := compareLists(path, spellEach(a), spellEach(b))
	isObject := func(item any) bool { _, ok := item.(object); return ok }
	if len(a) != len(b) || byEntry.change != result.Content || !slices.ContainsFunc(a, isObject) {
		w.add(byEntry)
		return
	}
	for i := range a {
		w.compare(fmt.Sprintf("%s[%d]", path, i), a[i], b[i])
	}
}

func (w *treeWalk) compareLeaves(path string, a, b any) {
	textA, isTextA := a.(string)
	textB, isTextB := b.(string)
	if both := textA + textB; isTextA && isTextB {
		if strings.Contains(both, "\n") {
			w.addUnder(path, compareText(textA, textB))
			w.keys = append(w.keys, path)
			return
		}
		if strings.Contains(both, ",") && !strings.ContainsAny(both, " @=") {
			w.add(compareCommaLists(path, textA, textB))
			return
		}
	}
	w.mark(result.Content)
	spelledA, spelledB := spell(a), spell(b)
	if spelledA == spelledB { // a number and a string, say
		spelledA, spelledB = encode(a), encode(b)
	}
	if a != (absent{}) {
		w.show("-", path, spelledA)
	}
	if b != (absent{}) {
		w.show("+", path, spelledB)
	}
}

func (w *treeWalk) zerosRemark() string {
	if w.zeros == 0 {
		return ""
	}
	return fmt.Sprintf("; %d zero or respelled values not shown", w.zeros)
}

// isZero leaves out false, since a gate that is off is not a gate that is unset.
func isZero(value any) bool {
	return value == (absent{}) || slices.Contains([]string{"null", `""`, "0", `"0"`, `"0s"`, "{}", "[]"}, encode(value))
}

func sameDuration(a, b any) bool {
	durationA, errA := time.ParseDuration(spell(a))
	durationB, errB := time.ParseDuration(spell(b))
	return errA == nil && errB == nil && durationA == durationB
}

func spell(value any) string {
	if text, ok := value.(string); ok {
		return visible(text)
	}
	if value == (absent{}) {
		return ""
	}
	return encode(value)
}

func spellEach(values []any) []string {
	spelled := make([]string, len(values))
	for i, value := range values {
		spelled[i] = spell(value)
	}
	return spelled
}

func encode(value any) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // what was decoded encodes
	return strings.TrimSuffix(out.String(), "\n")
}

// pruned returns a copy of value without nulls and empty strings, lists and
// objects, or absent if nothing else is in it.
func pruned(value any) any {
	switch value := value.(type) {
	case object:
		kept := object{}
		for key, child := range value {
			if child = pruned(child); child != (absent{}) {
				kept[key] = child
			}
		}
		if len(kept) > 0 {
			return kept
		}
	case []any:
		kept := make([]any, len(value))
		for i, item := range value {
			if kept[i] = pruned(item); kept[i] == (absent{}) {
				kept[i] = item
			}
		}
		if len(kept) > 0 {
			return kept
		}
	default:
		if value != nil && value != "" {
			return value
		}
	}
	return absent{}
}
