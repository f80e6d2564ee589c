package render

import (
	"bytes"
	"crypto/md5"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	"go.yaml.in/yaml/v2"

	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/internal/release"
)

// salt has started the operator's hash since before 4.1.
const salt = "\x10\x7c\xce\xe4\x8b\x38\xaf\xaf\x4f\xe5\x86\x76\x9d\x9a\xd3\x6e\x19\x5d\x2f\xfd" +
	"\xac\x6a\x25\x07\xae\x0d\xa0\xb9\x6e\x11\x57\x34\xdb\x83\x0c\xce\xda\x8d\x74\x87" +
	"\xbc\xb5\xc0\x97\xe9\x3e\x7e\xa5\x40\x53\xb3\x77\x0f\xa8\xd0\xc5\x92\x6b\x3a\xe3" +
	"\x85\xbc\xee\x1a\x21\x1a\xeb\xca\x20\xad\x1f\xea\x29\x90\x94\x4f\x06\xce\x17\x16"

func hashOf(rules *release.Merge, spec *mcfgv1.MachineConfigSpec) (string, error) {
	text, err := hashedYAML(rules, spec)
	if err != nil {
		return "", fmt.Errorf("cannot serialise the merged config: %w", err)
	}
	sum := md5.Sum(append([]byte(salt), text...))
	return hex.EncodeToString(sum[:]), nil
}

// hashedYAML takes the operator's route, JSON read as YAML and written again,
// so that it has the same quoting and the same quirks.
func hashedYAML(rules *release.Merge, spec *mcfgv1.MachineConfigSpec) ([]byte, error) {
	data, err := json.Marshal(mco.SpecIn(rules, spec))
	if err != nil {
		return nil, err
	}
	var tree any
	if err := yaml.Unmarshal(data, &tree); err != nil {
		return nil, err
	}
	if rules.FoldsLongLines {
		return yaml.Marshal(tree)
	}
	return marshalUnfolded(tree, fmt.Sprintf("x%x", md5.Sum(data)))
}

// marshalUnfolded writes YAML with no line folding, which the library offers only
// as a process-wide switch. Strings that could fold are written on their own and
// stand in the document as marker, which must not occur in it.
func marshalUnfolded(tree any, marker string) ([]byte, error) {
	var swaps []string
	var failed error
	tree = mapStrings(tree, func(text string) string {
		if !strings.Contains(text, " ") {
			return text
		}
		scalar, err := yaml.Marshal(text)
		if err != nil {
			failed = err
		}
		if bytes.HasPrefix(scalar, []byte("|")) {
			return text
		}
		standIn := fmt.Sprintf("%s-%d-", marker, len(swaps))
		swaps = append(swaps, standIn, unfold(strings.TrimSuffix(string(scalar), "\n")))
		return standIn
	})
	if failed != nil {
		return nil, failed
	}
	document, err := yaml.Marshal(tree)
	return []byte(strings.NewReplacer(swaps...).Replace(string(document))), err
}

// A fold replaces one space. Between double quotes, a space after it is escaped.
var quotedFold = regexp.MustCompile(`\n  (?:\\( ))?`)

func unfold(scalar string) string {
	if strings.HasPrefix(scalar, `"`) {
		return quotedFold.ReplaceAllString(scalar, " $1")
	}
	return strings.ReplaceAll(scalar, "\n  ", " ")
}

func mapStrings(node any, change func(string) string) any {
	switch node := node.(type) {
	case string:
		return change(node)
	case []any:
		for i, item := range node {
			node[i] = mapStrings(item, change)
		}
	case map[any]any:
		for key, value := range node {
			node[key] = mapStrings(value, change)
		}
	}
	return node
}
