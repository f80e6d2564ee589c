package mask

import (
	"bytes"
	"encoding/json"
	"io/fs"
	"regexp"
	"strings"
)

var secretPath = regexp.MustCompile(`(?i)(?:^|/)(?:kubelet/config\.json|\.docker/config\.json|auth\.json|\.dockerc\w+` +
	`|g?shadow-?|\.?htpasswd|\.netrc|\.pgpass|id_(?:rsa|dsa|ecdsa|ed25519)|ssh_host_\w+_key)$` +
	`|(?:^|[-_./])(?:secrets?|token|password|passphrase|credentials|creds|keyfile)(?:\.txt|\.json)?$` +
	`|\.(?:keys?|keytab|p12|pfx|jks)$|/(?:secrets|private|luks-keys)/`)

// operatorsOwn are files that the Machine Config Operator writes, in some releases with a strict or
// an unset mode. What is secret in them has a known shape or path.
var operatorsOwn = regexp.MustCompile(`^/(?:var/lib/kubelet/config\.json|etc/(?:kubernetes/kubelet\.conf|mco/proxy\.env` +
	`|kubernetes/[\w-]*ca\.crt|pki/ca-trust/source/anchors/openshift-config-user-ca-bundle\.crt` +
	`|containers/(?:registries\.conf|storage\.conf|policy\.json)|crio/crio\.conf(?:\.d/(?:00-default|01-ctrcfg-\w+))?))$`)

// Private reports whether a file is a user's own, and not for everyone on the machine to read.
// Secrets have too many shapes to list, so all of such a file is taken for one.
func Private(path string, mode fs.FileMode) bool {
	return mode&0o004 == 0 && mode&fs.ModeSymlink == 0 && !operatorsOwn.MatchString(path)
}

// FileWithMode is File for a file whose mode is known. A Private one is masked whole.
func FileWithMode(path string, mode fs.FileMode, contents string) string {
	if Private(path, mode) {
		return trimmedValue(contents)
	}
	return File(path, contents)
}

// File masks the contents of the file at path. A file whose place says that it
// is a secret is masked whole, and so is one that is not text.
func File(path, contents string) string {
	if secretPath.MatchString(path) || !isText([]byte(contents)) {
		return wholeSecret(contents)
	}
	return Text(contents)
}

// jsonString matches a string and, if it is a key, the colon after it.
var jsonString = regexp.MustCompile(`"(?:[^"\\]|\\.)*"(?:\s*:)?`)

// wholeSecret masks contents. A JSON object keeps its keys and layout, so that
// a pull secret stays one and shows which registry differs.
func wholeSecret(contents string) string {
	if !strings.HasPrefix(strings.TrimSpace(contents), "{") || !json.Valid([]byte(contents)) {
		return trimmedValue(contents)
	}
	return Text(jsonString.ReplaceAllStringFunc(contents, func(literal string) string {
		if strings.HasSuffix(literal, ":") {
			return literal
		}
		return `"` + value(literal[1:len(literal)-1]) + `"`
	}))
}

// JSON masks a JSON document, such as an Ignition config of any version, by
// shape and by place. One that holds no secret comes back unchanged.
func JSON(raw []byte) []byte {
	var tree any
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.UseNumber()
	if decoder.Decode(&tree) != nil {
		return []byte(Text(string(raw)))
	}
	var walker treeMasker
	tree = walker.mask(tree, "", place{mode: 0o644})
	if !walker.changed {
		return raw
	}
	masked, _ := json.Marshal(tree) // what was decoded encodes
	return masked
}

type treeMasker struct{ changed bool }

// A place is the file that an entry of an Ignition config describes.
type place struct {
	path string
	mode fs.FileMode
}

// mask masks node, which is the value of key inside the entry for a file.
func (m *treeMasker) mask(node any, key string, file place) any {
	switch node := node.(type) {
	case string:
		masked := leaf(node, key, file)
		m.changed = m.changed || masked != node
		return masked
	case []any:
		for i, item := range node {
			node[i] = m.mask(item, key, file)
		}
	case map[string]any:
		m.maskMembers(node, key, file)
	}
	return node
}

func (m *treeMasker) maskMembers(node map[string]any, key string, file place) {
	if path, ok := node["path"].(string); ok {
		file.path = path
	} else if key == "keyFile" {
		file.path = "keyfile"
	}
	if number, ok := node["mode"].(json.Number); ok {
		mode, _ := number.Int64() // one that cannot be read counts as 0
		file.mode = fs.FileMode(mode) & fs.ModePerm
	}
	source, _ := node["source"].(string)
	variable, _ := node["name"].(string)
	for member, child := range node {
		name := member
		if member == "value" && (key == "httpHeaders" || namesSecret(variable)) {
			name = "secret"
		}
		node[member] = m.mask(child, name, file)
	}
	// A full checksum would let a reader test guesses.
	if verification, ok := node["verification"].(map[string]any); ok && source != "" && node["source"] != source {
		delete(verification, "hash")
	}
}

func leaf(s, key string, file place) string {
	switch {
	case key == "source" && strings.HasPrefix(s, "data:") && strings.Contains(s, ","):
		return inDataURL(s, func(contents string) string { return FileWithMode(file.path, file.mode, contents) })
	case key == "inline":
		return FileWithMode(file.path, file.mode, s)
	}
	return named(key, s)
}

// named masks the value of a field or a variable.
func named(name, s string) string {
	if namesSecret(name) && !harmless(s) {
		return trimmedValue(s)
	}
	if strings.HasSuffix(strings.ToLower(name), "proxy") {
		return strings.TrimPrefix(Text("proxy="+s), "proxy=") // the URL may lack its scheme
	}
	return Text(s)
}
