package ignition

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"crypto/sha512"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"

	"github.com/coreos/ignition/v2/config/v3_5/types"
	"github.com/vincent-petithory/dataurl"
	"k8s.io/utils/ptr"
)

// maxFileSize bounds what a small compressed file can unpack to.
const maxFileSize = 64 << 20

// ErrTooLarge is a limit of mcosim's, which a real machine does not have.
var ErrTooLarge = errors.New("larger than the limit")

// NewFile returns a file of mode 0644 that replaces whatever is at path.
func NewFile(path string, contents []byte) types.File {
	return types.File{
		Node: types.Node{Path: path, Overwrite: new(true)},
		FileEmbedded1: types.FileEmbedded1{
			Mode:     new(0o644),
			Contents: types.Resource{Source: new(DataURL(contents))},
		},
	}
}

// DataURL returns a percent-encoded URL that holds data.
func DataURL(data []byte) string { return "data:," + escaper().Replace(string(data)) }

// escaper is dataurl.Escape as a table, since that formats each byte anew.
var escaper = sync.OnceValue(func() *strings.Replacer {
	var pairs []string
	for b := range 256 {
		plain := []byte{byte(b)}
		pairs = append(pairs, string(plain), dataurl.Escape(plain))
	}
	return strings.NewReplacer(pairs...)
})

// Contents returns the bytes of a file whose source is a data URL. Nothing is fetched.
func Contents(file types.File) ([]byte, error) {
	source := ptr.Deref(file.Contents.Source, "")
	if source == "" {
		return nil, nil
	}
	data, err := decodeDataURL(source)
	if err != nil {
		return nil, fmt.Errorf("could not decode file %q: %w", file.Path, err)
	}
	switch compression := ptr.Deref(file.Contents.Compression, ""); compression {
	case "":
		return data, nil
	case "gzip":
		if data, err = gunzip(data); err != nil {
			return nil, fmt.Errorf("could not decompress file %q: %w", file.Path, err)
		}
		return data, nil
	default:
		return nil, fmt.Errorf("file %q has unsupported compression type %q", file.Path, compression)
	}
}

func decodeDataURL(source string) ([]byte, error) {
	// The library's parser starts a goroutine and passes tokens over a channel,
	// which the commonest form does not need.
	if escaped, plain := strings.CutPrefix(source, "data:,"); plain {
		return dataurl.Unescape(escaped)
	}
	decoded, err := dataurl.DecodeString(source)
	if err != nil {
		return nil, err
	}
	return decoded.Data, nil
}

func gunzip(data []byte) ([]byte, error) {
	reader, err := gzip.NewReader(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	data, err = io.ReadAll(io.LimitReader(reader, maxFileSize+1))
	if len(data) > maxFileSize {
		return nil, fmt.Errorf("it is %w of %d MiB", ErrTooLarge, maxFileSize>>20)
	}
	return data, err
}

// Verify checks decompressed contents against the hash that their resource gives, if any.
func Verify(resource types.Resource, contents []byte) error {
	function, want, given := strings.Cut(ptr.Deref(resource.Verification.Hash, ""), "-")
	if !given {
		return nil
	}
	got := fmt.Sprintf("%x", sha512.Sum512(contents))
	if function == "sha256" {
		got = fmt.Sprintf("%x", sha256.Sum256(contents))
	}
	if !strings.EqualFold(got, want) {
		return errors.New("hash verification failed")
	}
	return nil
}
