package evidence

import (
	"archive/tar"
	"archive/zip"
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"strings"
)

// Limits on one folder or archive, all far above real use. One file may have
// manifest.MaxSize bytes.
const (
	// MaxEntries is the most files.
	MaxEntries = 5_000_000
	// MaxUnpacked is the most bytes in a tar archive, needed or not.
	MaxUnpacked = 64 << 30
	// MaxParsed is the most bytes of objects, over all the evidence.
	MaxParsed = 1 << 30
)

// An entry is a regular file in a folder or an archive.
type entry struct {
	// name is slash-separated. It is matched and shown, but never opened or created.
	name string
	size int64
	open func() (io.ReadCloser, error)
}

// A walker visits the entries of one folder or archive.
type walker func(visit func(entry) error) error

// errCutShort is a walker's error for an archive that ends in the middle.
var errCutShort = errors.New("the archive is cut short or corrupt")

// walkerFor returns nil for a file that is no archive. It goes by content, since
// bundles get renamed.
func walkerFor(path string) (walker, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, err
	case info.IsDir():
		return func(visit func(entry) error) error { return walkFolder(path, visit) }, nil
	case !info.Mode().IsRegular():
		return nil, nil // a pipe can be read only once
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	head, _ := bufio.NewReader(file).Peek(512) // a shorter file is all head
	switch {
	case bytes.HasPrefix(head, []byte("PK\x03\x04")), bytes.HasPrefix(head, []byte("PK\x05\x06")):
		return func(visit func(entry) error) error { return walkZip(path, visit) }, nil
	case isTar(head), isGzip(head) && !isOneCompressedFile(file):
		return func(visit func(entry) error) error { return walkTar(path, isGzip(head), visit) }, nil
	}
	for magic, format := range map[string]string{"\xfd7zXZ": "xz", "\x28\xb5\x2f\xfd": "zstd", "BZh9": "bzip2", "7z\xbc\xaf": "7z"} {
		if bytes.HasPrefix(head, []byte(magic)) {
			return nil, fmt.Errorf("%s: cannot read %s archives; unpack it and name the folder", path, format)
		}
	}
	return nil, nil
}

func isGzip(head []byte) bool { return bytes.HasPrefix(head, []byte{0x1f, 0x8b}) }

func isTar(head []byte) bool { return len(head) == 512 && string(head[257:262]) == "ustar" }

// isOneCompressedFile tells a gzipped log or list from a tar.gz, whole or damaged.
func isOneCompressedFile(file *os.File) bool {
	stream, err := gzip.NewReader(io.NewSectionReader(file, 0, math.MaxInt64))
	if err != nil {
		return false
	}
	head, err := bufio.NewReader(stream).Peek(512)
	return (err == nil || errors.Is(err, io.EOF)) && !isTar(head)
}

func walkFolder(dir string, visit func(entry) error) error {
	// The folder's own name can be a part of the layout.
	absolute, err := filepath.Abs(dir)
	if err != nil {
		return err
	}
	folder, prefix := os.DirFS(dir), filepath.Base(absolute)+"/"
	return fs.WalkDir(folder, ".", func(name string, found fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return fmt.Errorf("%s: %w", dir, err)
		case found.IsDir() && skipFolder(prefix+name):
			return fs.SkipDir
		case !found.Type().IsRegular():
			return nil
		}
		info, err := found.Info()
		if err != nil {
			return err
		}
		return visit(entry{prefix + name, info.Size(), func() (io.ReadCloser, error) { return folder.Open(name) }})
	})
}

func walkZip(path string, visit func(entry) error) error {
	archive, err := zip.OpenReader(path)
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return fmt.Errorf("%s: %w; is the download complete?", path, err)
	}
	defer archive.Close()
	for _, file := range archive.File {
		if !file.Mode().IsRegular() {
			continue
		}
		// Windows tools write backslashes.
		name := strings.ReplaceAll(file.Name, `\`, "/")
		if err := visit(entry{name, int64(min(file.UncompressedSize64, MaxUnpacked)), file.Open}); err != nil {
			return err
		}
	}
	return nil
}

func walkTar(path string, compressed bool, visit func(entry) error) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	var stream io.Reader = file
	if compressed {
		if stream, err = gzip.NewReader(bufio.NewReaderSize(file, 1<<16)); err != nil {
			return errCutShort
		}
	}
	archive := tar.NewReader(stream)
	for unpacked := int64(0); ; {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil && !errors.Is(err, tar.ErrInsecurePath) {
			return errCutShort
		}
		if header.Size > MaxUnpacked-unpacked {
			return fmt.Errorf("%s: the archive unpacks to more than the limit of %d GiB", path, MaxUnpacked>>30)
		}
		unpacked += header.Size
		if header.Typeflag != tar.TypeReg {
			continue
		}
		if err := visit(entry{header.Name, header.Size, func() (io.ReadCloser, error) { return io.NopCloser(archive), nil }}); err != nil {
			return err
		}
	}
}
