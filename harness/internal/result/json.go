package result

import (
	"encoding/json"
	"io"
)

// WriteJSON prints the one object of `-o json`.
func WriteJSON[T any](w io.Writer, value T) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}
