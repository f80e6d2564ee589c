package must

import (
	"compress/gzip"
	"encoding/base64"
	"io"
	"net/url"
	"regexp"
	"strings"
)

// Secret is the secret to plant. It has no shape of its own, so only its place
// or its surroundings can give it away.
const Secret = "Pl4ntedS3cr3t"

var (
	base64Run = regexp.MustCompile(`[A-Za-z0-9+/]{16,}`)
	escapes   = regexp.MustCompile(`(%[0-9A-Fa-f]{2})+`)
)

// Leaks reports whether text Shows Secret.
func Leaks(text string) bool { return Shows(text, Secret) }

// Shows reports whether secret is in text, under any layers of percent-encoding,
// base64 and gzip.
func Shows(text, secret string) bool {
	if strings.Contains(text, secret) {
		return true
	}
	if reader, err := gzip.NewReader(strings.NewReader(text)); err == nil {
		plain, _ := io.ReadAll(reader) // what came before an error counts too
		return Shows(string(plain), secret)
	}
	unescaped := escapes.ReplaceAllStringFunc(text, func(codes string) string {
		plain, _ := url.PathUnescape(codes) // the pattern admits only valid codes
		return plain
	})
	if unescaped != text && Shows(unescaped, secret) {
		return true
	}
	for _, run := range base64Run.FindAllString(text, -1) {
		for skip := range 4 {
			plain, _ := base64.RawStdEncoding.DecodeString(run[skip:]) // likewise
			if Shows(string(plain), secret) {
				return true
			}
		}
	}
	return false
}
