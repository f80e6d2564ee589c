package check

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcosim/mcosim/internal/manifest"
)

// storedConfigFile is in every directory for which the installer has written its manifests.
const storedConfigFile = "manifests/cluster-config.yaml"

func manifestDirs() []string { return []string{"manifests", "openshift"} }

func isInInstallersFolder(file string) bool { return slices.Contains(manifestDirs(), path.Dir(file)) }

func isConfigName(name string) bool {
	return manifest.HasExtension(name) && strings.EqualFold(withoutExtension(name), "install-config")
}

func withoutExtension(name string) string { return strings.TrimSuffix(name, path.Ext(name)) }

func hasExtension(name string, extensions []string) bool {
	return slices.Contains(extensions, strings.ToLower(path.Ext(name)))
}

func isHidden(name string) bool { return strings.HasPrefix(filepath.Base(name), ".") }

// exists reports whether a folder has any of the names.
func exists(dir string, names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		_, err := os.Stat(filepath.Join(dir, name))
		return err == nil
	})
}

func isFolder(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.IsDir()
}

// isRegular keeps out pipes and devices, which could block for ever. A file
// that cannot be examined counts, so that reading it gives the error.
func isRegular(name string) bool {
	info, err := os.Stat(name)
	return err != nil || info.Mode().IsRegular()
}

// entriesIn returns the paths of what is in a folder.
func entriesIn(dir string) (names []string, _ error) {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		names = append(names, filepath.Join(dir, entry.Name()))
	}
	return names, err
}
