package mask

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"io"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/vincent-petithory/dataurl"
)

// maxInflated bounds decompression. Anything larger is masked unseen.
const maxInflated = 16 << 20

var (
	quoted         = regexp.MustCompile(`("(?:[^"\\\n]|\\.)*")`)
	dataURL        = regexp.MustCompile(`\b(data:[\w/+.;=-]*,[^\s"\\]*[^\s"\\'])`)
	percentEncoded = regexp.MustCompile(`([^\s"\\,]*%[0-9A-Fa-f]{2}[^\s"\\]*)`)
	escape         = regexp.MustCompile(`%[0-9A-Fa-f]{2}`)
	base64Run      = regexp.MustCompile(`((?:[A-Za-z0-9+/]{60,}\r?\n[ \t]*)+[A-Za-z0-9+/]+={0,2}(?m:$)|[A-Za-z0-9+/]{14,}={0,2})`)
)

// inQuotes masks inside strings that were quoted by JSON or by %q.
func inQuotes(s string, depth int) string {
	if !strings.Contains(s, `\`) {
		return s
	}
	return replaceGroup(s, quoted, func(literal string) string {
		plain, err := strconv.Unquote(literal)
		if err != nil && json.Unmarshal([]byte(literal), &plain) != nil || !strings.Contains(literal, `\`) {
			return literal
		}
		if masked := text(plain, depth+1); masked != plain {
			return quote(masked)
		}
		return literal
	})
}

// quote writes a string that both JSON and Go read back.
func quote(s string) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(s) // a string always encodes
	return strings.TrimSuffix(out.String(), "\n")
}

func inDataURLs(s string, depth int) string {
	if !strings.Contains(s, "data:") {
		return s
	}
	return replaceGroup(s, dataURL, func(url string) string {
		return inDataURL(url, func(plain string) string { return text(plain, depth+1) })
	})
}

// inDataURL masks what url holds, and keeps the way in which it is encoded.
func inDataURL(url string, mask func(string) string) string {
	header, payload, _ := strings.Cut(url, ",")
	data, encode := []byte(unescape(payload)), dataurl.Escape
	if strings.HasSuffix(header, ";base64") {
		var ok bool
		if data, ok = decodeBase64(string(data)); !ok {
			return header + "," + value(payload)
		}
		encode = base64.StdEncoding.EncodeToString
	}
	if masked := inGzip(data, mask); !bytes.Equal(masked, data) {
		return header + "," + encode(masked)
	}
	return url
}

// unescape decodes percent-encoding and leaves a stray percent sign alone.
func unescape(s string) string {
	return escape.ReplaceAllStringFunc(s, func(code string) string {
		b, _ := strconv.ParseUint(code[1:], 16, 8) // the pattern admits only two hex digits
		return string([]byte{byte(b)})
	})
}

func inPercentEncoding(s string, depth int) string {
	if !strings.Contains(s, "%") {
		return s
	}
	return replaceGroup(s, percentEncoded, func(word string) string {
		plain := unescape(word)
		if masked := text(plain, depth+1); masked != plain {
			return dataurl.EscapeString(masked)
		}
		return word
	})
}

func inBase64(s string, depth int) string {
	if !hasBase64Run(s) {
		return s
	}
	return replaceGroup(s, base64Run, func(run string) string {
		data, ok := decodeBase64(run)
		if !ok || !isGzip(data) && !isText(data) {
			return run
		}
		if masked := inGzip(data, func(plain string) string { return text(plain, depth+1) }); !bytes.Equal(masked, data) {
			return base64.StdEncoding.EncodeToString(masked)
		}
		return run
	})
}

// hasBase64Run is a quick and generous test for base64Run.
func hasBase64Run(s string) bool {
	length := 0
	for _, r := range s {
		length++
		if r != '+' && r != '/' && !isAlphanumeric(r) {
			length = 0
		}
		if length >= 14 {
			return true
		}
	}
	return false
}

// decodeBase64 also reads text that is wrapped, unpadded or cut short.
func decodeBase64(s string) ([]byte, bool) {
	s = strings.TrimRight(strings.Join(strings.Fields(s), ""), "=")
	if len(s)%4 == 1 {
		s = s[:len(s)-1]
	}
	data, err := base64.RawStdEncoding.DecodeString(s)
	return data, err == nil
}

func isGzip(data []byte) bool { return bytes.HasPrefix(data, []byte{0x1f, 0x8b, 0x08}) }

func isText(data []byte) bool { return utf8.Valid(data) && bytes.IndexByte(data, 0) < 0 }

// inGzip masks data, which may be compressed.
func inGzip(data []byte, mask func(string) string) []byte {
	if !isGzip(data) {
		return []byte(mask(string(data)))
	}
	plain, ok := inflate(data)
	masked := value(string(data))
	if ok {
		if masked = mask(plain); masked == plain {
			return data
		}
	}
	var out bytes.Buffer
	writer := gzip.NewWriter(&out)
	_, _ = io.WriteString(writer, masked) // a buffer takes every write
	_ = writer.Close()
	return out.Bytes()
}

func inflate(data []byte) (string, bool) {
	reader, err := gzip.NewReader(bytes.NewReader(data))
	if err != nil {
		return "", false
	}
	plain, err := io.ReadAll(io.LimitReader(reader, maxInflated+1))
	return string(plain), err == nil && len(plain) <= maxInflated
}
