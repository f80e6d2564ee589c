package machine

import (
	"bytes"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/coreos/ignition/v2/config/v3_5/types"
	"k8s.io/utils/ptr"

	"github.com/mcosim/mcosim/internal/ignition"
	"github.com/mcosim/mcosim/internal/memo"
)

const (
	// UnitDir holds a machine's units.
	UnitDir                 = "/etc/systemd/system"
	defaultMode fs.FileMode = 0o644
	// maxSize bounds what all the files of a config unpack to.
	maxSize = 128 << 20
)

// LayoutEntry is a file, a unit, a drop-in or a link, whose contents are its target.
type LayoutEntry struct {
	Path     string
	Contents []byte
	// Stored is the contents before they are decompressed.
	Stored []byte
	// Mode is 0644 if ModeUnset.
	Mode      fs.FileMode
	ModeUnset bool
	Overwrite *bool
	Appends   bool
	Unit      bool
}

// Layout is all that one config puts on a disk. It is shared, and must not be changed.
type Layout struct {
	// Version is the spec version that the config declares.
	Version string
	// Entries are the files and then the units, which both Ignition and the daemon write.
	Entries []LayoutEntry
	// Links are written by Ignition alone.
	Links []LayoutEntry
	// Enabled names the units that the config enables.
	Enabled []string
	// SSHKeys is the core user's authorized keys file.
	SSHKeys []byte

	byPath map[string]int
}

var layouts = memo.New[*Layout](128)

// LayoutOf returns the layout of an Ignition config of any supported version.
func LayoutOf(raw []byte) (*Layout, error) {
	return layouts.Get(memo.KeyOf(raw), func() (*Layout, error) {
		config, err := ignition.Parse(raw)
		if err != nil {
			return nil, err
		}
		l := &Layout{byPath: map[string]int{}}
		if len(raw) > 0 {
			if l.Version, err = ignition.Version(raw); err != nil {
				return nil, err
			}
		}
		if err := l.addFiles(config); err != nil {
			return nil, err
		}
		l.addUnits(config)
		l.addLinksAndKeys(config)
		return l, nil
	})
}

// At returns the last entry that is written to a path.
func (l *Layout) At(name string) (LayoutEntry, bool) {
	i, ok := l.byPath[name]
	if !ok {
		return LayoutEntry{}, false
	}
	return l.Entries[i], true
}

// InOSImage reports whether a clean path is in the OS image, which is mounted read-only. /usr/local is a link into /var.
func InOSImage(name string) bool {
	under := func(dir string) bool { return strings.HasPrefix(name, dir+"/") }
	return slices.ContainsFunc([]string{"/usr", "/bin", "/sbin", "/lib", "/lib64"}, under) && !under("/usr/local")
}

// ChangedFiles returns the paths of the files, not units, that differ between two layouts.
func ChangedFiles(from, to *Layout) []string {
	var paths []string
	for _, entry := range to.Entries {
		old, ok := from.At(entry.Path)
		if !entry.Unit && (!ok || old.Mode != entry.Mode || !bytes.Equal(old.Contents, entry.Contents)) {
			paths = append(paths, entry.Path)
		}
	}
	for _, entry := range from.Entries {
		if _, ok := to.At(entry.Path); !entry.Unit && !ok {
			paths = append(paths, entry.Path)
		}
	}
	return paths
}

func (l *Layout) add(entry LayoutEntry) {
	entry.Path = path.Join("/", entry.Path)
	l.byPath[entry.Path] = len(l.Entries)
	l.Entries = append(l.Entries, entry)
}

func (l *Layout) addFiles(config ignition.Config) error {
	size := 0
	unpack := func(file types.File) ([]byte, error) {
		contents, err := ignition.Contents(file)
		if size += len(contents); size > maxSize {
			return nil, fmt.Errorf("with %q, the files together are %w of %d MiB", file.Path, ignition.ErrTooLarge, maxSize>>20)
		}
		return contents, err
	}
	for _, file := range config.Storage.Files {
		contents, err := unpack(file)
		if err != nil {
			return err
		}
		entry := LayoutEntry{
			Path: file.Path, Contents: contents, Stored: contents,
			Mode: fs.FileMode(ptr.Deref(file.Mode, int(defaultMode)) & 0o7777), ModeUnset: file.Mode == nil,
			Overwrite: file.Overwrite, Appends: len(file.Append) > 0,
		}
		if ptr.Deref(file.Contents.Compression, "") != "" {
			file.Contents.Compression = nil
			if entry.Stored, err = ignition.Contents(file); err != nil {
				return err
			}
		}
		for _, appended := range file.Append {
			file.Contents = appended
			more, err := unpack(file)
			if err != nil {
				return err
			}
			entry.Contents = slices.Concat(entry.Contents, more)
		}
		l.add(entry)
	}
	return nil
}

func (l *Layout) addUnits(config ignition.Config) {
	add := func(name, contents string, mode fs.FileMode) {
		if data := []byte(contents); len(data) > 0 {
			l.add(LayoutEntry{Path: path.Join(UnitDir, name), Contents: data, Stored: data, Mode: mode, Overwrite: new(true), Unit: true})
		}
	}
	for _, unit := range config.Systemd.Units {
		if ptr.Deref(unit.Enabled, false) {
			l.Enabled = append(l.Enabled, unit.Name)
		}
		for _, dropin := range unit.Dropins {
			add(path.Join(unit.Name+".d", dropin.Name), ptr.Deref(dropin.Contents, ""), defaultMode)
		}
		if ptr.Deref(unit.Mask, false) {
			add(unit.Name, "/dev/null", fs.ModeSymlink)
		} else {
			add(unit.Name, ptr.Deref(unit.Contents, ""), defaultMode)
		}
	}
}

func (l *Layout) addLinksAndKeys(config ignition.Config) {
	for _, link := range config.Storage.Links {
		l.Links = append(l.Links, LayoutEntry{
			Path: link.Path, Contents: []byte(ptr.Deref(link.Target, "")), Mode: fs.ModeSymlink, Overwrite: link.Overwrite,
		})
	}
	for _, user := range config.Passwd.Users {
		for _, key := range user.SSHAuthorizedKeys {
			if user.Name == "core" {
				l.SSHKeys = append(l.SSHKeys, key+"\n"...)
			}
		}
	}
}
