package mask

import (
	"encoding/json"
	"regexp"
	"strings"
)

var secretPath = regexp.MustCompile(`(?i)(?:^|/)(?:kubelet/config\.json|\.docker/config\.json|auth\.json|\.dockerc\w+` +
	`|g?shadow-?|\.?htpasswd|\.netrc|\.pgpass|id_(?:rsa|dsa|ecdsa|ed25519)|ssh_host_\w+_key)$` +
	`|(?:^|[-_./])(?:secrets?|token|password|passphrase|credentials|creds|keyfile)(?:\.txt|\.json)?$` +
	`|\.(?:keys?|keytab|p12|pfx|jks)$|/(?:secrets|private|luks-keys)/`)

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
	decoder := json.NewDecoder(strings.NewReader(string(raw)))
	decoder.UseNumber()
	if decoder.Decode(&tree) != nil {
		return []byte(Text(string(raw)))
	}
	var walker treeMasker
	tree = walker.mask(tree, "", "")
	if !walker.changed {
		return raw
	}
	masked, _ := json.Marshal(tree) // what was decoded encodes
	return masked
}

type treeMasker struct{ changed bool }

// mask masks node, which is the value of key inside the entry for the file at path.
func (m *treeMasker) mask(node any, key, path string) any {
	switch node := node.(type) {
	case string:
		masked := leaf(node, key, path)
		m.changed = m.changed || masked != node
		return masked
	case []any:
		for i, item := range node {
			node[i] = m.mask(item, key, path)
		}
	case map[string]any:
		m.maskMembers(node, key, path)
	}
	return node
}

func (m *treeMasker) maskMembers(node map[string]any, key, path string) {
	if own, ok := node["path"].(string); ok {
		path = own
	} else if key == "keyFile" {
		path = "keyfile"
	}
	source, _ := node["source"].(string)
	variable, _ := node["name"].(string)
	for member, child := range node {
		name := member
		if member == "value" && (key == "httpHeaders" || namesSecret(variable)) {
			name = "secret"
		}
		node[member] = m.mask(child, name, path)
	}
	// A full checksum would let a reader test guesses.
	if verification, ok := node["verification"].(map[string]any); ok && source != "" && node["source"] != source {
		delete(verification, "hash")
	}
}

func leaf(s, key, path string) string {
	switch {
	case key == "source" && strings.HasPrefix(s, "data:") && strings.Contains(s, ","):
		return inDataURL(s, func(contents string) string { return File(path, contents) })
	case key == "inline":
		return File(path, s)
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
