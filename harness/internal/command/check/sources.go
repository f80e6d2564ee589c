package check

import (
	"bytes"
	"path"
	"regexp"
	"slices"

	"github.com/mcosim/mcosim/internal/manifest"
)

// What to do about each format from which manifests are made.
const (
	encryptedAdvice = "the file is encrypted; decrypt it and check again"
	templateAdvice  = "a template is not expanded; check the file that it gives"
)

var (
	// encrypted matches the start of a file from Ansible Vault, git-crypt, age or PGP.
	encrypted = regexp.MustCompile(`^(?:\$ANSIBLE_VAULT;|\x00GITCRYPT|age-encryption\.org/|-----BEGIN (?:AGE ENCRYPTED FILE|PGP MESSAGE))`)
	// templated matches an action of a Go or Jinja template.
	templated     = regexp.MustCompile(`\{\{.*\}\}|\{%`)
	butaneVariant = regexp.MustCompile(`(?m)(?:^|[{,])\s*"?variant"?\s*:\s*["']?(\w+)`)

	butaneExtensions    = []string{".bu", ".butane", ".fcc", ".rcc"}
	encryptedExtensions = []string{".age", ".asc", ".enc", ".gpg", ".sops", ".vault"}
	templateExtensions  = []string{".gotmpl", ".j2", ".jinja", ".jinja2", ".jsonnet", ".template", ".tftpl", ".tmpl", ".tpl"}
)

func isSourceName(name string) bool {
	return hasExtension(name, slices.Concat(butaneExtensions, encryptedExtensions, templateExtensions))
}

// noteUnread is noteSource for a file that is about to be parsed. It lets through a Butane
// file in the installer's folders, because the installer loads that and the install stops on it.
func (l *loader) noteUnread(name string, file manifest.File) bool {
	if _, isButane := butaneOutput(file); isButane && isInInstallersFolder(name) {
		return false
	}
	return l.noteSource(name, file)
}

// noteSource reports whether a file is a source: a Butane file, a template or an encrypted file,
// which has yet to be made into something else. If that may be a manifest, it notes what to do about it.
func (l *loader) noteSource(name string, file manifest.File) bool {
	output, isButane := butaneOutput(file)
	isButane = isButane || hasExtension(name, butaneExtensions)
	gives := withoutExtension(name)
	switch {
	case isButane && isForAHost(file):
		l.ignore(name, "this variant of Butane gives a host's Ignition config, not a MachineConfig")
	case isButane:
		if l.butane == nil {
			l.butane = map[string]string{}
		}
		l.butane[name] = output
	case isSourceName(name) && exists(l.root, gives):
		l.ignore(name, "the file that it gives is beside it")
	case isSourceName(name) && isOfAnotherFormat(gives):
		l.ignore(name, givesNoInput)
	case hasExtension(name, encryptedExtensions), encrypted.Match(file.Data), bytes.Contains(file.Data, []byte("ENC[AES256_GCM,")):
		l.notModelled(name, encryptedAdvice)
	case hasExtension(name, templateExtensions):
		l.noteTemplate(name, file)
	default:
		return false
	}
	return true
}

const givesNoInput = "what it gives is no input of the install"

// fileType matches an extension, as opposed to the end of a version or a host name.
var fileType = regexp.MustCompile(`^\.[a-z]+$`)

func isOfAnotherFormat(name string) bool {
	return fileType.MatchString(path.Ext(name)) && !manifest.HasExtension(name) && !isSourceName(name)
}

// noteTemplate goes by a template's words, unless it lies among the installer's manifests.
func (l *loader) noteTemplate(name string, file manifest.File) {
	givesInput := mentions(file, "apiVersion", "openshift") || mentions(file, "variant", "openshift") && !isForAHost(file)
	if mentions(file, "baseDomain", "platform") {
		givesInput = !l.hasOwnConfig
	}
	if givesInput || isInInstallersFolder(name) {
		l.notModelled(name, templateAdvice)
	} else {
		l.ignore(name, givesNoInput)
	}
}

// mentions reports whether a file has all of the words.
func mentions(file manifest.File, words ...string) bool {
	text := textOf(file)
	return !slices.ContainsFunc(words, func(word string) bool { return !bytes.Contains(text, []byte(word)) })
}

func textOf(file manifest.File) []byte {
	if text, err := manifest.Text(file.Data); err == nil {
		return text
	}
	return file.Data
}

// isForAHost reports whether a Butane file is of any variant but the one that gives a MachineConfig.
func isForAHost(file manifest.File) bool {
	variant := butaneVariant.FindSubmatch(textOf(file))
	return variant != nil && string(variant[1]) != "openshift"
}

// butaneOutput returns the name of the MachineConfig that a Butane file makes, if it is one.
func butaneOutput(file manifest.File) (name string, isButane bool) {
	if !mentions(file, "variant") {
		return "", false
	}
	documents, err := manifest.Parse(file)
	if err != nil || len(documents) == 0 {
		return "", false
	}
	d := documents[0]
	return d.Name, d.GVK.Kind == "" && hasField(d, "variant") && hasField(d, "version")
}
