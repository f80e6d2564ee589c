package shim

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"strconv"
	"strings"
	"syscall"

	"github.com/mcosim/mcosim/fakenode/internal/host"
	"github.com/mcosim/mcosim/internal/machine"
)

func (s *session) ls() error {
	long, all := s.flags.BoolP("long", "l", false, ""), s.flags.BoolP("all", "a", false, "")
	slash := s.flags.BoolP("slash", "p", false, "")
	s.flags.BoolP("one", "1", false, "")
	names, err := s.parse(0)
	if err != nil {
		return err
	}
	if len(names) == 0 {
		names = []string{"."}
	}
	show := func(name string, entry host.Entry) {
		if *slash && entry.IsFolder {
			name += "/"
		}
		if *long {
			s.printf("%s ", s.describe("%A 1 %U %G %s", name, entry))
		}
		s.printf("%s\n", name)
	}
	s.each(names, func(name string) error {
		_, entry, err := s.look(name)
		switch {
		case err != nil:
			return err
		case !entry.IsFolder:
			show(name, entry)
		case len(names) > 1:
			s.printf("%s:\n", name)
		}
		for _, inner := range entry.Names {
			if _, found, err := s.look(path.Join(name, inner)); err == nil && (*all || inner[0] != '.') {
				show(inner, found)
			}
		}
		return nil
	})
	return nil
}

var statFormat = regexp.MustCompile(`^([^%]|%[nsaAUGugF])*$`)

func (s *session) stat() error {
	format := s.flags.StringP("format", "c", "  File: %n\n  Size: %s\t%F\nAccess: (0%a/%A)  Uid: (%u/%U)  Gid: (%g/%G)", "")
	names, err := s.parse(1)
	if err != nil || !statFormat.MatchString(*format) {
		return errUnknown
	}
	s.each(names, func(name string) error {
		_, entry, err := s.look(name)
		if err == nil {
			s.printf("%s\n", s.describe(*format, name, entry))
		}
		return err
	})
	return nil
}

// describe fills in a format of stat's.
func (s *session) describe(format, name string, entry host.Entry) string {
	kind, letter := "regular file", "-"
	if entry.IsFolder {
		kind, letter = "directory", "d"
	} else if entry.Mode == fs.ModeSymlink {
		kind, letter, entry.Mode = "symbolic link", "l", fs.ModePerm
	}
	uid, gid := strconv.Itoa(entry.Owner.UID), strconv.Itoa(entry.Owner.GID)
	return strings.NewReplacer(
		"%n", name, "%s", strconv.Itoa(len(entry.Contents)), "%F", kind,
		"%a", fmt.Sprintf("%o", uint32(entry.Mode)), "%A", letter+entry.Mode.Perm().String()[1:],
		"%u", uid, "%U", s.nameOf(machine.PasswdPath, uid), "%g", gid, "%G", s.nameOf(machine.GroupPath, gid),
	).Replace(format)
}

func (s *session) nameOf(database, id string) string {
	file, _ := s.ReadFile(database)
	for line := range strings.Lines(string(file.Contents)) {
		if fields := strings.Split(line, ":"); len(fields) > 2 && fields[2] == id {
			return fields[0]
		}
	}
	return "UNKNOWN"
}

func (s *session) test() error {
	if len(s.Args) != 3 {
		return errUnknown
	}
	_, entry, err := s.follow(s.Args[2])
	holds, known := map[string]bool{"-e": true, "-f": !entry.IsFolder, "-d": entry.IsFolder}[s.Args[1]]
	if !known {
		return errUnknown
	}
	if err != nil || !holds {
		s.output.Code = 1
	}
	return nil
}

func (s *session) touch() error {
	names, err := s.parse(1)
	s.each(names, func(name string) error { return s.rewrite(name, func(old []byte) []byte { return old }) })
	return err
}

func (s *session) mkdir() error {
	parents := s.flags.BoolP("parents", "p", false, "")
	names, err := s.parse(1)
	s.each(names, func(name string) error {
		onDisk, _, err := s.look(name)
		switch {
		case err == nil && !*parents:
			return syscall.EEXIST
		case onDisk == "":
			return err
		}
		return makeFolders(s.Host, onDisk, 0o755, machine.Owner{})
	})
	return err
}

func (s *session) chmod() error {
	operands, err := s.parse(2)
	if err != nil {
		return err
	}
	mode, err := strconv.ParseUint(operands[0], 8, 12)
	if err != nil {
		return errUnknown
	}
	s.each(operands[1:], func(name string) error {
		onDisk, entry, err := s.follow(name)
		switch entry.Mode = fs.FileMode(mode); {
		case err != nil || onDisk == "":
			return cmp.Or[error](err, syscall.EROFS)
		case entry.IsFolder:
			return s.MakeFolder(onDisk, entry.Mode, entry.Owner)
		}
		return s.WriteByHand(onDisk, entry.File)
	})
	return nil
}

func (s *session) rm() error {
	recursive, force := s.flags.BoolP("recursive", "r", false, ""), s.flags.BoolP("force", "f", false, "")
	evenRoot := s.flags.Bool("no-preserve-root", false, "")
	names, err := s.parse(1)
	s.each(names, func(name string) error {
		onDisk, entry, err := s.look(name)
		switch {
		case err != nil && *force:
			return nil
		case err != nil:
			return err
		case entry.IsFolder && !*recursive:
			return syscall.EISDIR
		case s.absolute(name) == "/" && !*evenRoot:
			return errors.New("it is dangerous to operate recursively on '/'")
		}
		return s.RemoveByHand(cmp.Or(onDisk, "/"))
	})
	return err
}
