package manifest

import (
	"bytes"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/mcosim/mcosim/internal/exit"
)

// lineEnds also drops the byte order marks that joining files with cat leaves at the start of a line.
var lineEnds = strings.NewReplacer("\r\n\uFEFF", "\n", "\n\uFEFF", "\n", "\r\n", "\n", "\r", "\n")

// Text returns data, which is UTF-8 or has a byte order mark, as UTF-8 with LF line ends.
func Text(data []byte) ([]byte, error) {
	if len(data) > MaxSize {
		return nil, exit.BadInput.Errorf("the file is larger than the limit of %d MiB", MaxSize>>20)
	}
	text, _, err := transform.Bytes(transform.Chain(unicode.BOMOverride(transform.Nop), encoding.UTF8Validator), data)
	if err != nil {
		return nil, exit.BadInput.Errorf("line %d is not UTF-8 or UTF-16 text", 1+countLines(text))
	}
	return []byte(lineEnds.Replace(string(text))), nil
}

func countLines(text []byte) int { return bytes.Count(text, []byte("\n")) }
