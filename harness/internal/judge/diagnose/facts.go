package diagnose

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	configv1 "github.com/openshift/api/config/v1"
	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/mcosim/mcosim/harness/internal/result"
	"github.com/mcosim/mcosim/internal/mco"
)

// A fact is one field of one input, with the words of its value on each side.
type fact struct {
	result.Input
	words [2]map[string]bool
	// shared says that both sides have the object.
	shared bool
}

// differs reports whether both sides have the object and disagree on the field.
func (f *fact) differs() bool { return f.shared && !maps.Equal(f.words[0], f.words[1]) }

// isZeroDuration reports whether the field is "0s", which is how a duration that nobody set is encoded.
func (f *fact) isZeroDuration() bool {
	return len(f.words[0]) <= 1 && len(f.words[1]) <= 1 && (f.words[0]["0s"] || f.words[1]["0s"])
}

// facts is what the inputs of both sides say.
type facts struct {
	// byWord has, for each word, the facts that hold it on some side.
	byWord map[string][]*fact
	// byKind has each object's kind, name and file, by kind.
	byKind map[string][]result.Input
	// byObject has each object's facts, by kind and name.
	byObject map[result.Input][]*fact
}

func gatherFacts(sides [2]Side) *facts {
	f := &facts{byWord: map[string][]*fact{}, byKind: map[string][]result.Input{}, byObject: map[result.Input][]*fact{}}
	var refs []mco.Ref
	versions := map[mco.Ref][2]client.Object{}
	for _, i := range []int{1, 0} {
		for _, input := range sides[i].Inputs {
			if !isInput(input) {
				continue
			}
			ref := mco.RefOf(input)
			pair, seen := versions[ref]
			if !seen {
				refs = append(refs, ref)
			}
			pair[i] = input
			versions[ref] = pair
		}
	}
	slices.SortFunc(refs, func(a, b mco.Ref) int { return strings.Compare(a.String(), b.String()) })
	for _, ref := range refs {
		f.add(result.Input{Kind: ref.Kind.GVK.Kind, Name: ref.Name, File: fileOf(sides, ref)}, versions[ref])
	}
	return f
}

func fileOf(sides [2]Side, ref mco.Ref) string {
	return cmp.Or(sides[0].Files[ref], sides[1].Files[ref])
}

// isInput leaves out what the operator makes, and what has no bearing on it.
func isInput(object client.Object) bool {
	switch object.(type) {
	case *mcfgv1.MachineConfig, *mcfgv1.MachineConfigPool, *configv1.ClusterOperator,
		*corev1.Node, *corev1.Pod, *policyv1.PodDisruptionBudget, *appsv1.DaemonSet:
		return false
	}
	// This ConfigMap repeats what other objects say.
	return mco.KindOf(object) != nil && object.GetName() != "cluster-config-v1"
}

func (f *facts) add(input result.Input, versions [2]client.Object) {
	f.byKind[input.Kind] = append(f.byKind[input.Kind], input)
	fields := map[string]*fact{}
	for side, version := range versions {
		eachLeaf("", treeOf(version), func(field, value string) {
			if fields[field] == nil {
				input.Field = field
				fields[field] = &fact{Input: input, words: [2]map[string]bool{{}, {}}, shared: versions[0] != nil && versions[1] != nil}
			}
			for _, word := range words(decoded(value)) {
				fields[field].words[side][word] = true
			}
		})
	}
	id := result.Input{Kind: input.Kind, Name: input.Name}
	for _, field := range slices.Sorted(maps.Keys(fields)) {
		one := fields[field]
		f.byObject[id] = append(f.byObject[id], one)
		either := maps.Clone(one.words[0])
		maps.Copy(either, one.words[1])
		for word := range either {
			f.byWord[word] = append(f.byWord[word], one)
		}
	}
}

func treeOf(input client.Object) object {
	var tree object
	if data, err := json.Marshal(input); err != nil || decodeJSON(data, &tree) != nil {
		return nil
	}
	return without(tree, "apiVersion", "kind", "metadata", "status.conditions", "status.controllerCertificates",
		"status.observedGeneration", "spec.infra.metadata", "spec.dns.metadata")
}

// eachLeaf visits the scalars under value. The items of a list share its path.
func eachLeaf(path string, value any, visit func(path, value string)) {
	switch value := value.(type) {
	case nil:
	case object:
		for key, child := range value {
			eachLeaf(strings.TrimPrefix(path+"."+key, "."), child, visit)
		}
	case []any:
		for _, item := range value {
			eachLeaf(path, item, visit)
		}
	case string:
		visit(path, value)
	default:
		visit(path, encode(value))
	}
}

// decoded undoes the base64 in which JSON carries bytes.
func decoded(value string) string {
	if data, err := base64.StdEncoding.DecodeString(value); err == nil && len(data) > 8 && !isBinary(string(data)) {
		return string(data)
	}
	return value
}

// words splits a value into the parts that survive being copied into a file.
func words(value string) []string {
	return strings.FieldsFunc(foldCertificates(value), func(r rune) bool { return strings.ContainsRune(" \t\r\n,=\"'[]{}", r) })
}

// telling returns the words of values that are unlikely to match by chance.
func telling(values []string) []string {
	var found []string
	for _, value := range values {
		if id := firstCertificate.FindString(value); id != "" {
			value = strings.TrimPrefix(id, "certificate ")
		}
		for _, word := range words(value) {
			if len(word) >= 4 && !slices.Contains([]string{"true", "false", "null"}, word) {
				found = append(found, word)
			}
		}
	}
	return found
}

// holders counts, for each fact, how many of the words it holds on one side
// alone (changed) and on any side (held).
func (f *facts) holders(words []string) (changed, held map[*fact]int) {
	changed, held = map[*fact]int{}, map[*fact]int{}
	slices.Sort(words)
	for _, word := range slices.Compact(words) {
		for _, one := range f.byWord[word] {
			held[one]++
			if one.shared && one.words[0][word] != one.words[1][word] {
				changed[one]++
			}
		}
	}
	return changed, held
}

// best returns the accepted fact with the highest count, or nil.
func best(counts map[*fact]int, accept func(*fact) bool) *fact {
	var winner *fact
	for one, count := range counts {
		if !accept(one) {
			continue
		}
		if winner == nil || count > counts[winner] || count == counts[winner] && one.before(winner) {
			winner = one
		}
	}
	return winner
}

// before breaks ties: what the cluster has comes first, then by name.
func (f *fact) before(other *fact) bool {
	if mine, theirs := len(f.words[1]) > 0, len(other.words[1]) > 0; mine != theirs {
		return mine
	}
	return f.Kind+"/"+f.Name+"/"+f.Field+"/"+f.File < other.Kind+"/"+other.Name+"/"+other.Field+"/"+other.File
}

// under reports whether the fact is input's field, or lies below it.
func (f *fact) under(input result.Input) bool {
	return f.Kind == input.Kind && (input.Name == "" || f.Name == input.Name) && within(f.Field, input.Field)
}

func within(field, parent string) bool {
	return parent == "" || field == parent || strings.HasPrefix(field, parent+".")
}

// complete adds the file to input, and the name if just one object can be meant.
func (f *facts) complete(input result.Input) (completed result.Input, exists bool) {
	known := f.byKind[input.Kind]
	if input.Name == "" && len(known) == 1 {
		input.Name = known[0].Name
	}
	for _, object := range known {
		if object.Name == input.Name {
			input.File = object.File
			return input, true
		}
	}
	return input, false
}

func (f *facts) exists(input result.Input) bool {
	_, exists := f.complete(input)
	return exists
}

// sets reports whether some side has input's field, or anything below it.
func (f *facts) sets(input result.Input) bool {
	for _, object := range f.byKind[input.Kind] {
		for _, one := range f.byObject[result.Input{Kind: object.Kind, Name: object.Name}] {
			if one.under(input) && len(one.words[0])+len(one.words[1]) > 0 {
				return true
			}
		}
	}
	return false
}
