package machine

import (
	"bytes"
	"cmp"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/coreos/ignition/v2/config/v3_5/types"
	"k8s.io/utils/ptr"

	"github.com/mcosim/mcosim/internal/ignition"
	"github.com/mcosim/mcosim/internal/memo"
	"github.com/mcosim/mcosim/internal/ostree"
)

const (
	defaultMode fs.FileMode = 0o644
	// maxSize bounds what all the files of a config unpack to.
	maxSize = 128 << 20
)

// LayoutEntry is a file, a unit, a drop-in, a folder or a link, whose contents are its target.
type LayoutEntry struct {
	Path     string
	Contents []byte
	// Stored is the contents before they are decompressed.
	Stored []byte
	// Mode is 0644 if ModeUnset.
	Mode             fs.FileMode
	ModeUnset        bool
	Overwrite        *bool
	Appends          bool
	Unit             bool
	Folder, HardLink bool
	User             types.NodeUser
	Group            types.NodeGroup
	// BadHash is how the contents fail their verification, which only Ignition makes.
	BadHash error
}

// Layout is all that one config puts on a disk. It is shared, and must not be changed.
type Layout struct {
	// Version is the spec version that the config declares.
	Version string
	// Entries are the files and then the units, which both Ignition and the daemon write.
	Entries []LayoutEntry
	// Folders come before the entries, and Extras after: links and empty drop-ins. Only Ignition writes either.
	Folders, Extras []LayoutEntry
	Units           []types.Unit
	// SSHKeys is the core user's authorized keys file, and PasswordHash is "" if that user has no password.
	SSHKeys      []byte
	PasswordHash string
	// Passwd and KernelArguments are for Ignition.
	Passwd          types.Passwd
	KernelArguments types.KernelArguments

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
		l := &Layout{Units: config.Systemd.Units, Passwd: config.Passwd, KernelArguments: config.KernelArguments, byPath: map[string]int{}}
		if len(raw) > 0 {
			if l.Version, err = ignition.Version(raw); err != nil {
				return nil, err
			}
		}
		if err := l.addFiles(config); err != nil {
			return nil, err
		}
		l.addUnits(config)
		l.addFoldersAndLinks(config)
		l.addCoreUser(config)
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
			User: file.User, Group: file.Group, BadHash: ignition.Verify(file.Contents, contents),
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
			entry.Contents, entry.BadHash = slices.Concat(entry.Contents, more), cmp.Or(entry.BadHash, ignition.Verify(appended, more))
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
		for _, dropin := range unit.Dropins {
			name := path.Join(unit.Name+".d", dropin.Name)
			add(name, ptr.Deref(dropin.Contents, ""), defaultMode)
			if dropin.Contents != nil && *dropin.Contents == "" {
				l.Extras = append(l.Extras, LayoutEntry{Path: path.Join(UnitDir, name), Mode: defaultMode, Overwrite: new(true)})
			}
		}
		if ptr.Deref(unit.Mask, false) {
			add(unit.Name, "/dev/null", fs.ModeSymlink)
		} else {
			add(unit.Name, ptr.Deref(unit.Contents, ""), defaultMode)
		}
	}
}

func (l *Layout) addFoldersAndLinks(config ignition.Config) {
	for _, dir := range config.Storage.Directories {
		mode := fs.FileMode(ptr.Deref(dir.Mode, 0o755) & 0o7777)
		l.Folders = append(l.Folders, LayoutEntry{Path: dir.Path, Mode: mode, Folder: true, User: dir.User, Group: dir.Group})
	}
	var hardLinks []LayoutEntry
	for _, link := range config.Storage.Links {
		entry := LayoutEntry{
			Path: link.Path, Contents: []byte(ptr.Deref(link.Target, "")), Mode: fs.ModeSymlink,
			Overwrite: link.Overwrite, HardLink: ptr.Deref(link.Hard, false), User: link.User, Group: link.Group,
		}
		if entry.HardLink {
			hardLinks = append(hardLinks, entry)
		} else {
			l.Extras = append(l.Extras, entry)
		}
	}
	l.Extras = append(l.Extras, hardLinks...)
}

func (l *Layout) addCoreUser(config ignition.Config) {
	for _, user := range config.Passwd.Users {
		if user.Name == CoreUser {
			l.PasswordHash = usableHash(ptr.Deref(user.PasswordHash, l.PasswordHash))
			for _, key := range user.SSHAuthorizedKeys {
				l.SSHKeys = append(l.SSHKeys, key+"\n"...)
			}
		}
	}
}

// IgnitionArgs returns a command line as the config's own kernelArguments change it.
func (l *Layout) IgnitionArgs(args []string) []string {
	args = slices.DeleteFunc(slices.Clone(args), func(arg string) bool {
		return slices.Contains(l.KernelArguments.ShouldNotExist, types.KernelArgument(arg))
	})
	for _, wanted := range l.KernelArguments.ShouldExist {
		for _, arg := range ostree.SplitArgs(string(wanted)) {
			if !slices.Contains(args, arg) {
				args = append(args, arg)
			}
		}
	}
	return args
}
