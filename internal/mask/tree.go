package mask

import (
	"bytes"
	"encoding/json"
	"maps"
	"net/url"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/vincent-petithory/dataurl"

	"github.com/mcosim/mcosim/internal/ignition"
)

// JSON masks a JSON document and any Ignition config in it. One that holds no secret comes back unchanged.
func (o Origins) JSON(raw []byte) []byte { return o.document(raw, place{}) }

// Ignition masks an Ignition config of any version or, if under is a key such as "files", what the config has under that key.
func (o Origins) Ignition(under string, raw []byte) []byte {
	return o.document(raw, o.inIgnition(under))
}

func (o Origins) document(raw []byte, at place) []byte {
	var tree any
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.UseNumber()
	if decoder.Decode(&tree) != nil {
		return []byte(quote(o.withhold(string(raw))))
	}
	if masked := o.tree(tree, at); !reflect.DeepEqual(masked, tree) {
		return []byte(jsonText(masked))
	}
	return raw
}

// A place is where a value lies in a document.
type place struct {
	// key is that of the value, or of the list around it, in lower case.
	key string
	// path and unit name the file or the unit that the value belongs to.
	path, unit string
	// ignition says that the place is in an Ignition config, and takesText that Ignition expects text there.
	ignition, takesText bool
	withheld            bool
}

func (o Origins) inIgnition(key string) place {
	return place{key: strings.ToLower(key), ignition: true, withheld: !o.scenario}
}

// withholdsUnparsed reports whether whatever Ignition would not understand at a place is withheld.
func (o Origins) withholdsUnparsed(at place) bool { return at.withheld || at.ignition && !o.scenario }

// tree returns a masked copy of a decoded value.
func (o Origins) tree(node any, at place) any {
	switch node := node.(type) {
	case string:
		return o.leaf(node, at)
	case json.Number:
		if at.withheld && (at.key == "contents" || at.key == "source") {
			return o.withhold(node.String())
		}
	case []any:
		items := make([]any, len(node))
		for i, item := range node {
			items[i] = o.tree(item, at)
		}
		return items
	case map[string]any:
		return o.members(node, o.enter(node, at))
	}
	return node
}

// enter notes the config, file, unit or drop-in that an object describes.
func (o Origins) enter(node map[string]any, at place) place {
	name, _ := member(node, "name").(string)
	switch {
	case !at.ignition && (member(node, "ignition") != nil || lists(node, "storage", "files", "luks") || lists(node, "systemd", "units")):
		return o.inIgnition("")
	case !at.ignition:
	case at.key == "files":
		at.path, _ = member(node, "path").(string)
		at.withheld = o.WithholdsFile(node)
	case at.key == "units":
		at.unit, at.withheld = name, o.WithholdsUnit(name, "")
	case at.key == "dropins":
		at.withheld = o.WithholdsUnit(at.unit, name) || name == "" && !o.scenario
	case at.key == "keyfile":
		at.withheld = true
	}
	return at
}

func lists(node map[string]any, section string, keys ...string) bool {
	members, _ := member(node, section).(map[string]any)
	return slices.ContainsFunc(keys, func(key string) bool { return member(members, key) != nil })
}

func (o Origins) members(node map[string]any, at place) map[string]any {
	masked := map[string]any{}
	variable, _ := node["name"].(string)
	for _, key := range slices.Sorted(maps.Keys(node)) {
		inner, known := at, false
		inner.key = strings.ToLower(key)
		inner.takesText, known = ignitionFields()[at.key+"."+inner.key]
		if inner.key == "value" && (at.key == "httpheaders" || namesSecret(variable)) {
			inner.key = "secret"
		}
		if known || !o.withholdsUnparsed(at) {
			masked[key] = o.tree(node[key], inner)
		} else {
			// Even the key may be contents: in {source: data:,text}, YAML ends the source at the comma.
			masked[o.withhold(key)] = o.withhold(jsonText(node[key]))
		}
	}
	// A full checksum would let a reader test guesses.
	if verification, ok := member(masked, "verification").(map[string]any); ok && !reflect.DeepEqual(member(masked, "source"), member(node, "source")) {
		maps.DeleteFunc(verification, func(key string, _ any) bool { return strings.EqualFold(key, "hash") })
	}
	return masked
}

func (o Origins) leaf(s string, at place) string {
	switch {
	case at.ignition && at.key == "source":
		return o.source(s, at)
	case at.withheld && at.key == "contents":
		return o.withholdUnit(s)
	case !at.takesText && o.withholdsUnparsed(at):
		return o.withhold(s)
	case at.ignition && at.key == "inline":
		return o.file(at.path, s)
	}
	return o.named(at.key, s)
}

// source masks the URL of a file. A URL that Ignition would refuse stays one.
func (o Origins) source(s string, at place) string {
	if !strings.HasPrefix(s, "data:") {
		switch remote, err := url.Parse(s); {
		case err != nil || remote.Scheme == "" || remote.Host == "":
			return o.withhold(s)
		case at.withheld:
			return remote.Scheme + "://" + remote.Hostname() + "/" + o.withhold(s)
		}
		return Text(s)
	}
	if _, err := dataurl.DecodeString(s); err != nil {
		return "data:" + o.withhold(s)
	}
	return inDataURL(s, func(contents string) string {
		if at.withheld {
			return o.withholdLines(contents, "")
		}
		return o.file(at.path, contents)
	})
}

// ignitionFields has each "parent.key" of Ignition's specs in lower case, and is true for those that take text.
var ignitionFields = sync.OnceValue(func() map[string]bool {
	fields := map[string]bool{}
	var add func(parent string, t reflect.Type)
	add = func(parent string, t reflect.Type) {
		for _, field := range reflect.VisibleFields(t) {
			key, _, _ := strings.Cut(strings.ToLower(field.Tag.Get("json")), ",")
			inner := field.Type
			for inner.Kind() == reflect.Pointer || inner.Kind() == reflect.Slice {
				inner = inner.Elem()
			}
			if key == "" {
				continue
			}
			fields[parent+"."+key] = inner.Kind() == reflect.String
			if inner.Kind() == reflect.Struct {
				add(key, inner)
			}
		}
	}
	add("", reflect.TypeFor[ignition.Spec2Config]())
	add("", reflect.TypeFor[ignition.Config]())
	return fields
})

// member looks a key up in any case, as Ignition does.
func member(node map[string]any, key string) any {
	if value, found := node[key]; found {
		return value
	}
	for written, value := range node {
		if strings.EqualFold(written, key) {
			return value
		}
	}
	return nil
}

func jsonText(decoded any) string {
	text, _ := json.Marshal(decoded) // what was decoded encodes
	return string(text)
}
