package result

import (
	"encoding/json"
	"io"

	"github.com/mcosim/mcosim/internal/manifest"
	"github.com/mcosim/mcosim/internal/mask"
)

// WriteJSON prints the one object of `-o json`, masked.
func WriteJSON[T any](w io.Writer, value T) error {
	encoder := json.NewEncoder(mask.Bypass(w))
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(mask.Strings(value))
}

// ReadJSON decodes a report that WriteJSON printed, however it has been saved since.
func ReadJSON[T any](file manifest.File) (value T, err error) {
	text, err := manifest.Text(file.Data)
	if err == nil {
		err = json.Unmarshal(text, &value)
	}
	return value, err
}
