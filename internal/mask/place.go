package mask

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"io/fs"
	"regexp"
	"strings"

	"github.com/mcosim/mcosim/internal/manifest"
)

var secretPath = regexp.MustCompile(`(?i)(?:^|/)(?:kubelet/config\.json|\.docker/config\.json|auth\.json|\.dockerc\w+` +
	`|g?shadow-?|\.?htpasswd|\.netrc|\.pgpass|id_(?:rsa|dsa|ecdsa|ed25519)|ssh_host_\w+_key)$` +
	`|(?:^|[-_./])(?:secrets?|token|password|passphrase|credentials|creds|keyfile)(?:\.txt|\.json)?$` +
	`|\.(?:keys?|keytab|p12|pfx|jks)$|/(?:secrets|private|luks-keys)/`)

// FileWithMode is File for a file on a scenario's machine. One that is not world-readable is masked whole.
func FileWithMode(path string, mode fs.FileMode, contents string) string {
	if private(path, mode) {
		return trimmedValue(contents)
	}
	return File(path, contents)
}

// File masks the contents of a file that is not withheld. A file whose place
// says that it is a secret is masked whole, and so is one that is not text.
func File(path, contents string) string { return Scenario().file(path, contents) }

func (o Origins) file(path, contents string) string {
	if secretPath.MatchString(path) || !isText([]byte(contents)) {
		return wholeSecret(contents)
	}
	return Text(o.wrapped(contents))
}

// jsonString matches a string and, if it is a key, the colon after it.
var jsonString = regexp.MustCompile(`"(?:[^"\\]|\\.)*"(?:\s*:)?`)

// wholeSecret masks contents. A JSON object keeps its keys and layout, so that
// a pull secret stays one and shows which registry differs.
func wholeSecret(contents string) string {
	if !isJSONObject(contents) {
		return trimmedValue(contents)
	}
	return Text(jsonString.ReplaceAllStringFunc(contents, func(literal string) string {
		if strings.HasSuffix(literal, ":") {
			return literal
		}
		return `"` + value(literal[1:len(literal)-1]) + `"`
	}))
}

func isJSONObject(s string) bool {
	return strings.HasPrefix(strings.TrimSpace(s), "{") && json.Valid([]byte(s))
}

// listsFiles matches a MachineConfig, an Ignition config or a Butane file that has files or units, even a broken one.
var listsFiles = regexp.MustCompile(`(?s)s(?:torage|ystemd)\W*:.*(?:files|units|luks)\W*:`)

// wrapped masks the configs that a text carries, as the ConfigMaps of ZTP and Hive do.
func (o Origins) wrapped(s string) string {
	if o.depth++; o.depth > maxDepth {
		return value(s)
	}
	if data, ok := decodeBase64(s); ok && len(data) > 0 && (isGzip(data) || isText(data)) {
		if masked := inGzip(data, o.wrapped); !bytes.Equal(masked, data) {
			return base64.StdEncoding.EncodeToString(masked)
		}
	}
	if !listsFiles.MatchString(s) {
		return s
	}
	documents, err := manifest.Parse(manifest.File{Data: []byte(s)})
	if err != nil || len(documents) == 0 {
		return o.withhold(s)
	}
	var texts []string
	changed := false
	for _, document := range documents {
		masked := o.JSON(document.JSON)
		changed = changed || !bytes.Equal(masked, document.JSON)
		if !isJSONObject(s) {
			masked, _ = manifest.YAML(json.RawMessage(masked)) // masking keeps JSON valid
		}
		texts = append(texts, string(masked))
	}
	if !changed {
		return s
	}
	return strings.Join(texts, "---\n")
}

// named masks the value of a field or a variable.
func (o Origins) named(name, s string) string {
	if namesSecret(name) && !harmless(s) {
		return trimmedValue(s)
	}
	if strings.HasSuffix(strings.ToLower(name), "proxy") {
		return strings.TrimPrefix(Text("proxy="+s), "proxy=") // the URL may lack its scheme
	}
	return Text(o.wrapped(s))
}
