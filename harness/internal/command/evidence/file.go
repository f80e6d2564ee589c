package evidence

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"

	"github.com/mcosim/mcosim/internal/manifest"
)

var errRemoved = errors.New("OpenShift's CI has removed its contents")

// isRemoved knows the notice that CI's filter for secrets leaves in the place of a file.
func isRemoved(data []byte) bool {
	return bytes.HasPrefix(data, []byte("This file contained potentially sensitive information"))
}

// decompressed goes by content, since Prow stores gzipped files under their plain names.
func decompressed(reader io.Reader) (io.Reader, error) {
	buffered := bufio.NewReader(reader)
	if head, _ := buffered.Peek(2); isGzip(head) {
		return gzip.NewReader(buffered)
	}
	return buffered, nil
}

func readAll(name string, reader io.Reader) (data []byte, err error) {
	if reader, err = decompressed(reader); err == nil {
		data, err = io.ReadAll(io.LimitReader(reader, manifest.MaxSize+1))
	}
	switch {
	case err != nil:
		return nil, fmt.Errorf("%s: %w", name, err)
	case len(data) > manifest.MaxSize:
		return data, fmt.Errorf("%s: the file is larger than the limit of %d MiB", name, manifest.MaxSize>>20)
	}
	return data, nil
}
