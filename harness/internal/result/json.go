package result

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
)

// WriteJSON prints the one object of `-o json`.
func WriteJSON[T any](w io.Writer, value T) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

// maxFileSize is room for the whole matrix with its timelines.
const maxFileSize = 256 << 20

// ReadFile reads a stored report, and refuses what is too large to be one.
func ReadFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	tooLarge := fmt.Errorf("the file is larger than the limit of %d MiB", maxFileSize>>20)
	if info, err := file.Stat(); err == nil && info.Size() > maxFileSize {
		return nil, tooLarge
	}
	// A pipe has no size, so the read is limited too.
	data, err := io.ReadAll(io.LimitReader(file, maxFileSize+1))
	if len(data) > maxFileSize {
		return nil, tooLarge
	}
	return data, err
}
