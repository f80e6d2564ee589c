package check

import (
	"bytes"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/mcosim/mcosim/internal/manifest"
)

// What to do about each format from which manifests are made.
const (
	kustomizeAdvice = "a kustomization is not built; run `kustomize build -o DIR` and check DIR"
	encryptedAdvice = "the file is encrypted; decrypt it and check again"
	templateAdvice  = "a template is not expanded; check the file that it gives"
)

var (
	// encrypted matches the start of a file from Ansible Vault, git-crypt, age or PGP.
	encrypted = regexp.MustCompile(`^(?:\$ANSIBLE_VAULT;|\x00GITCRYPT|age-encryption\.org/|-----BEGIN (?:AGE ENCRYPTED FILE|PGP MESSAGE))`)

	butaneExtensions    = []string{".bu", ".butane", ".fcc", ".rcc"}
	encryptedExtensions = []string{".age", ".asc", ".enc", ".gpg", ".sops", ".vault"}
	templateExtensions  = []string{".gotmpl", ".j2", ".jinja", ".jinja2", ".jsonnet", ".template", ".tftpl", ".tmpl", ".tpl"}
)

func hasExtension(name string, extensions []string) bool {
	return slices.Contains(extensions, strings.ToLower(path.Ext(name)))
}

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
// which has yet to be made into a manifest. If so, it notes what to do about it.
func (l *loader) noteSource(name string, file manifest.File) bool {
	output, isButane := butaneOutput(file)
	// What a template or an encrypted file gives may lie beside it.
	made := isSourceName(name) && exists(l.root, strings.TrimSuffix(name, path.Ext(name)))
	switch {
	case isButane || hasExtension(name, butaneExtensions):
		if l.butane == nil {
			l.butane = map[string]string{}
		}
		l.butane[name] = output
	case made:
		l.ignore(name, "the file that it gives is beside it")
	case hasExtension(name, encryptedExtensions), encrypted.Match(file.Data), bytes.Contains(file.Data, []byte("ENC[AES256_GCM,")):
		l.notModelled(name, encryptedAdvice)
	case hasExtension(name, templateExtensions):
		l.notModelled(name, templateAdvice)
	default:
		return false
	}
	return true
}

// butaneOutput returns the name of the MachineConfig that a Butane file makes, if it is one.
func butaneOutput(file manifest.File) (name string, isButane bool) {
	if text, err := manifest.Text(file.Data); err != nil || !bytes.Contains(text, []byte("variant")) {
		return "", false
	}
	documents, err := manifest.Parse(file)
	if err != nil || len(documents) == 0 {
		return "", false
	}
	d := documents[0]
	return d.Name, d.GVK.Kind == "" && hasField(d, "variant") && hasField(d, "version")
}

func isKustomization(base string) bool {
	return slices.Contains([]string{"kustomization.yaml", "kustomization.yml", "Kustomization"}, base)
}

// noteKustomization reports whether a folder is one that kustomize builds.
func (l *loader) noteKustomization(dir string) bool {
	entries, _ := os.ReadDir(dir) // reading the folder gives the error
	i := slices.IndexFunc(entries, func(entry os.DirEntry) bool { return isKustomization(entry.Name()) })
	if i >= 0 {
		l.notModelled(path.Join(l.relative(dir), entries[i].Name()), kustomizeAdvice)
	}
	return i >= 0
}
