package diagnose

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/coreos/ignition/v2/config/v3_5/types"

	"github.com/mcosim/mcosim/harness/internal/result"
	"github.com/mcosim/mcosim/internal/ignition"
	"github.com/mcosim/mcosim/internal/mask"
)

// A difference is a cause before it is traced and masked.
type difference struct {
	delta
	path string
	// section is the list, the part of the Ignition config or the spec field
	// that it lies in, and key the entry of that list, if any.
	section, key string
}

type differences []difference

func (ds *differences) add(section string, d delta) {
	if d.differs() {
		*ds = append(*ds, difference{delta: d, path: section, section: section})
	}
}

// A comparer compares the real contents, and shows as much of them as their origin allows.
type comparer struct{ mask.Origins }

func (c comparer) compareSpecs(a, b *spec) differences {
	var found differences
	crossSpec := specMajor(a) != specMajor(b)
	found.addList(files, a, b, func(path string, x, y object) delta { return c.compareFiles(path, x, y, crossSpec) })
	found.addList(units, a, b, c.compareUnits)
	found.addList(users, a, b, func(_ string, x, y object) delta { return c.compareAttributes("users", x, y, "name") })
	found = append(found, c.compareOtherSections(a, b)...)
	if len(found) == 0 && len(a.redacted())+len(b.redacted()) == 0 {
		found.add("config", c.compareSpelling(a.config, b.config))
	}

	found.add("kernelArguments", compareArguments(a.KernelArguments, b.KernelArguments))
	found.add("extensions", compareArguments(a.Extensions, b.Extensions))
	found.add("osImageURL", compareValues(a.OSImageURL, b.OSImageURL))
	found.add("baseOSExtensionsContainerImage", compareValues(a.BaseOSExtensionsContainerImage, b.BaseOSExtensionsContainerImage))
	found.add("kernelType", compareValues(a.KernelType, b.KernelType))
	found.add("fips", compareValues(strconv.FormatBool(a.FIPS), strconv.FormatBool(b.FIPS)))
	return found
}

// specMajor returns the major version of the Ignition spec.
func specMajor(s *spec) string {
	version, _, _ := strings.Cut(lookupText(s.config, "ignition.version"), ".")
	return version
}

func (ds *differences) addList(section string, specA, specB *spec, compare func(key string, a, b object) delta) {
	a, b := specA.lists[section], specB.lists[section]
	if a.withheld || b.withheld {
		return
	}
	for _, key := range unitedKeys(a, b) {
		if reflect.DeepEqual(a.entries[key], b.entries[key]) {
			continue
		}
		d := compareEntries(key, a, b, compare)
		if !d.differs() {
			continue
		}
		path := key
		if section == users || key == "" {
			path = section + "[" + key + "]"
		}
		*ds = append(*ds, difference{delta: d, path: path, section: section, key: key})
	}
	ds.add(section, compareOrder(a, b))
}

func compareEntries(key string, a, b list, compare func(key string, a, b object) delta) delta {
	x, y := a.entries[key], b.entries[key]
	d := compare(key, a.last(key), b.last(key))
	switch {
	case len(x) == 0:
		d.change = result.Added
	case len(y) == 0:
		d.change = result.Removed
	case !d.differs() && !reflect.DeepEqual(x[:len(x)-1], y[:len(y)-1]):
		d.mark(result.Encoding)
		d.remark("listed %d and %d times; the last entries agree, but overridden ones count too", len(x), len(y))
	}
	if d.differs() && len(d.lines) == 0 {
		d.remark("it is empty")
	}
	return d
}

// compareOrder compares the order of the entries that both lists have.
func compareOrder(a, b list) delta { return compareLists("", sharedKeys(a, b), sharedKeys(b, a)) }

// sharedKeys returns l's keys in order, each as often as both lists have it.
func sharedKeys(l, other list) []string {
	seen := map[string]int{}
	return slices.DeleteFunc(slices.Clone(l.written), func(key string) bool {
		seen[key]++
		return seen[key] > len(other.entries[key])
	})
}

func (c comparer) compareFiles(path string, a, b object, crossSpec bool) delta {
	var d delta
	ignored := []string{"path", "mode", "contents"}
	if crossSpec || a == nil || b == nil {
		ignored = append(ignored, "filesystem", "overwrite")
	}
	textA, inlineA := fileContents(a)
	textB, inlineB := fileContents(b)
	withheld := a != nil && c.WithholdsFile(a) || b != nil && c.WithholdsFile(b)
	switch {
	case isRedacted(a) || isRedacted(b):
		d = compareRedacted(a, b)
	case inlineA && inlineB:
		d = compareContents(path, textA, textB, withheld)
		if !d.differs() && a != nil && b != nil {
			d = compareEncodings(a, b)
		}
	default:
		source := func(file object) object {
			return object{"path": path, "mode": file["mode"], "append": file["append"], "contents": file["contents"]}
		}
		d = c.compareAttributes("files", source(a), source(b), "mode", "append")
	}
	if modeA, modeB := describeMode(a), describeMode(b); a != nil && b != nil && modeA != modeB {
		d.add(delta{change: result.Mode, lines: []string{"-mode: " + modeA, "+mode: " + modeB}})
	}
	d.add(c.compareAttributes("files", a, b, ignored...))
	if withheld && d.masked != nil && !slices.Equal(d.masked, d.lines) && !slices.Contains(d.masked, Withheld) {
		d.masked = append(d.masked, Withheld)
	}
	return d
}

// fileContents decodes a file, unless it is fetched from elsewhere or corrupt.
func fileContents(entry object) (text string, inline bool) {
	var file types.File
	source, compression := lookupText(entry, "contents.source"), lookupText(entry, "contents.compression")
	if source == "" {
		return "", true
	}
	file.Contents.Source, file.Contents.Compression = &source, &compression
	data, err := ignition.Contents(file)
	return string(data), err == nil && strings.HasPrefix(source, "data:")
}

// compareEncodings compares two files that decode to the same bytes.
func compareEncodings(a, b object) delta {
	if reflect.DeepEqual(pruned(a["contents"]), pruned(b["contents"])) {
		return delta{}
	}
	d := delta{change: result.Encoding}
	if x, y := describeEncoding(a), describeEncoding(b); x != y {
		d.lines = []string{"-" + x, "+" + y}
	} else {
		d.remark("the same contents, escaped or compressed in another way")
	}
	return d
}

func describeEncoding(file object) string {
	header, _, found := strings.Cut(lookupText(file, "contents.source"), ",")
	description := "no source"
	switch {
	case strings.HasSuffix(header, ";base64"):
		description = "base64 in " + strings.TrimSuffix(header, ";base64")
	case found:
		description = "percent-encoding in " + header
	}
	if compression := lookupText(file, "contents.compression"); compression != "" {
		description += " with " + compression
	}
	if lookupText(file, "contents.verification.hash") != "" {
		description += " with a checksum"
	}
	return description
}

func describeMode(file object) string {
	mode, set := file["mode"].(float64)
	if !set {
		return "unset"
	}
	return fmt.Sprintf("%04o", int64(mode))
}

// compareRedacted compares what mco-sanitize leaves, which is the length.
func compareRedacted(a, b object) delta {
	lengthA, _ := redactedLength(a)
	lengthB, _ := redactedLength(b)
	switch {
	case a == nil || b == nil:
		return delta{change: result.Content, lines: []string{" the contents are redacted"}}
	case lengthA == "" || lengthB == "" || lengthA == lengthB:
		return delta{}
	}
	return delta{change: result.Content, lines: []string{"-redacted, length " + lengthA, "+redacted, length " + lengthB}}
}

func (c comparer) compareUnits(name string, a, b object) delta {
	d := compareUnitText(name, a, b, c.WithholdsUnit(name, ""))
	dropinsA, dropinsB := newList(a["dropins"], "name"), newList(b["dropins"], "name")
	for _, dropin := range unitedKeys(dropinsA, dropinsB) {
		part := compareEntries(dropin, dropinsA, dropinsB, func(_ string, x, y object) delta {
			return compareUnitText(dropin, x, y, c.WithholdsUnit(name, cmp.Or(dropin, "unnamed")))
		})
		if part.change == result.Added || part.change == result.Removed {
			part.change = result.Content
		}
		if part.differs() {
			part.keys = append(part.keys, dropin)
		}
		d.addUnder("drop-in "+dropin, part)
	}
	d.addUnder("drop-ins", compareOrder(dropinsA, dropinsB))
	d.add(c.compareAttributes("units", a, b, "name", "contents", "dropins"))
	return d
}

func compareUnitText(name string, a, b object, withheld bool) delta {
	if isRedacted(a) || isRedacted(b) {
		return compareRedacted(a, b)
	}
	return compareContents(name, lookupText(a, "contents"), lookupText(b, "contents"), withheld)
}

// compareAttributes compares the members of two objects that are set. Both lie under one key of Ignition's.
func (c comparer) compareAttributes(under string, a, b object, ignored ...string) delta {
	d := compareTrees("", pruned(without(a, ignored...)), pruned(without(b, ignored...)))
	if !d.differs() {
		return d
	}
	return d.shownAs(compareTrees("", pruned(without(c.masked(under, a), ignored...)), pruned(without(c.masked(under, b), ignored...))))
}

func (c comparer) masked(under string, o object) object {
	var copied object
	_ = decodeJSON(c.Ignition(under, []byte(encode(o))), &copied) // masking keeps JSON valid
	return copied
}

// compareOtherSections compares the rest of Ignition: storage.links, ignition.version and so on.
func (c comparer) compareOtherSections(specA, specB *spec) (found differences) {
	a, b := otherSections(specA), otherSections(specB)
	all := maps.Clone(a)
	maps.Copy(all, b)
	for _, section := range slices.Sorted(maps.Keys(all)) {
		under, key, nested := strings.Cut(section, ".")
		if !nested {
			under, key = "", section
		}
		found.add(section, c.compareAttributes(under, object{key: a[section]}, object{key: b[section]}))
	}
	return found
}

func otherSections(s *spec) object {
	sections := object{}
	for name, value := range without(s.config, files, units, users) {
		members, ok := value.(object)
		if !ok {
			sections[name] = value
		}
		for key, child := range members {
			sections[name+"."+key] = child
		}
	}
	return sections
}

// compareSpelling finds what is left when two configs mean the same: an empty
// member that one of them leaves out, say.
func (c comparer) compareSpelling(a, b object) delta {
	if len(a)+len(b) == 0 || reflect.DeepEqual(a, b) {
		return delta{}
	}
	d := delta{change: result.Encoding}
	d.remark("the same Ignition config, written in another way")
	d.lines = append(d.lines, compareTrees("", c.masked("", a), c.masked("", b)).lines...)
	return d
}

func compareArguments(a, b []string) delta {
	d := compareLists("", a, b)
	if d.change == result.Content && slices.Equal(strings.Fields(strings.Join(a, " ")), strings.Fields(strings.Join(b, " "))) {
		d.change = result.Whitespace
	}
	return d
}

func compareValues(a, b string) delta {
	var d delta
	if a != b {
		d.mark(result.Content)
		d.show("-", "", visible(a))
		d.show("+", "", visible(b))
	}
	return d
}
