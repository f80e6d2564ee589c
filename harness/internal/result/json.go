package result

import (
	"encoding/json"
	"io"

	"github.com/mcosim/mcosim/internal/manifest"
)

// WriteJSON prints the one object of `-o json`.
func WriteJSON[T any](w io.Writer, value T) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

// ReadJSON decodes a report that WriteJSON printed, however it has been saved since.
func ReadJSON[T any](file manifest.File) (value T, err error) {
	text, err := manifest.Text(file.Data)
	if err == nil {
		err = json.Unmarshal(text, &value)
	}
	return value, err
}
