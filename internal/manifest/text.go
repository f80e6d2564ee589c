package manifest

import (
	"bytes"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"

	"github.com/mcosim/mcosim/internal/exit"
)

const byteOrderMark = "\uFEFF"

// Text returns data as plain UTF-8 with LF line ends. It accepts a byte order
// mark, UTF-16 and CRLF. The result may share memory with data.
func Text(data []byte) ([]byte, error) {
	if len(data) > MaxSize {
		return nil, exit.BadInput.Errorf("the file is larger than the limit of %d MiB", MaxSize>>20)
	}
	if order, ok := utf16Order(data); ok {
		decoded, err := unicode.UTF16(order, unicode.UseBOM).NewDecoder().Bytes(data)
		if err != nil || len(data)%2 != 0 {
			return nil, exit.BadInput.Errorf("the file is UTF-16 and is cut short")
		}
		data = decoded
	}
	data = bytes.TrimPrefix(data, []byte(byteOrderMark))
	// Joining files with cat leaves their marks at the start of a line.
	data = replace(data, "\n"+byteOrderMark, "\n")
	data = replace(replace(data, "\r\n", "\n"), "\r", "\n")
	if utf8.Valid(data) && bytes.IndexByte(data, 0) < 0 {
		return data, nil
	}
	number := 0
	for line := range bytes.Lines(data) {
		if number++; !utf8.Valid(line) || bytes.IndexByte(line, 0) >= 0 {
			break
		}
	}
	return nil, exit.BadInput.Errorf("line %d is not UTF-8 or UTF-16 text", number)
}

// utf16Order recognises UTF-16 by its mark, or by a first character in ASCII.
func utf16Order(data []byte) (unicode.Endianness, bool) {
	if len(data) < 2 {
		return unicode.LittleEndian, false
	}
	first, second := data[0], data[1]
	if first == 0xFE && second == 0xFF || first == 0 && second != 0 {
		return unicode.BigEndian, true
	}
	return unicode.LittleEndian, first == 0xFF && second == 0xFE || first != 0 && second == 0
}

// replace copies data only if there is something to replace.
func replace(data []byte, from, to string) []byte {
	if !bytes.Contains(data, []byte(from)) {
		return data
	}
	return bytes.ReplaceAll(data, []byte(from), []byte(to))
}

func countLines(text []byte) int { return bytes.Count(text, []byte("\n")) }
