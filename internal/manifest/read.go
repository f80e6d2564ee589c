package manifest

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcosim/mcosim/internal/exit"
)

// Read parses files and folders, the latter in name order and with their
// subfolders. A file that is named must parse. What is found in a folder and is
// no manifest, by its name or for want of any object in it, is listed in skipped.
func Read(paths ...string) (docs []Document, skipped []string, err error) {
	var r reader
	for _, path := range paths {
		if info, statErr := os.Stat(path); statErr == nil && info.IsDir() {
			err = r.folder(path)
		} else {
			var found []Document
			found, err = parseFile(path)
			r.documents = append(r.documents, found...)
		}
		if err != nil {
			return nil, nil, err
		}
	}
	return r.documents, r.skipped, nil
}

// ReadFile reads a file or a pipe, and refuses one larger than MaxSize.
func ReadFile(path string) (File, error) {
	file, err := os.Open(path)
	if err != nil {
		return File{}, exit.BadInput.Wrap(err)
	}
	defer file.Close()
	if info, err := file.Stat(); err != nil || info.Size() <= MaxSize {
		data, err := io.ReadAll(io.LimitReader(file, MaxSize+1))
		if len(data) <= MaxSize {
			return File{Name: path, Data: data}, exit.BadInput.Wrap(err)
		}
	}
	return File{}, exit.BadInput.Errorf("%s: the file is larger than the limit of %d MiB", path, MaxSize>>20)
}

// HasExtension reports whether name is that of a YAML or JSON file that is not hidden.
func HasExtension(name string) bool {
	return !hidden(name) && slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(name)))
}

func hidden(name string) bool { return strings.HasPrefix(filepath.Base(name), ".") }

type reader struct {
	documents []Document
	skipped   []string
}

func (r *reader) folder(dir string) error {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return exit.BadInput.Wrap(err)
	}
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		if entry.IsDir() && !hidden(path) {
			err = r.folder(path)
		} else {
			err = r.entry(path)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *reader) entry(path string) error {
	// Opening a pipe or a device could block for ever.
	if info, err := os.Stat(path); !HasExtension(path) || err == nil && !info.Mode().IsRegular() {
		r.skipped = append(r.skipped, path)
		return nil
	}
	found, err := parseFile(path)
	if err != nil && !errors.Is(err, ErrNotManifest) {
		return err
	}
	if !slices.ContainsFunc(found, func(d Document) bool { return d.GVK.Kind != "" || d.Name != "" }) {
		r.skipped = append(r.skipped, path)
		return nil
	}
	r.documents = append(r.documents, found...)
	return nil
}

func parseFile(path string) ([]Document, error) {
	file, err := ReadFile(path)
	if err != nil {
		return nil, err
	}
	return Parse(file)
}
