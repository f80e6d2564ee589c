// Package mask hides secrets in text, files and API objects, so that output can
// be pasted into a public ticket.
//
// No list of shapes could cover what users put in files, so [Origins] withholds those
// whole. All other text is masked by shape where it leaves the program: by [Writer],
// or by [Strings] before it is encoded. Only code that cuts text short calls [Text] itself.
//
// A secret becomes MASKED-xx, where xx is one byte of its SHA-256. That shows
// 255 of 256 differences and is the same in every run, yet it is too short to
// single out a password: every 256th guess matches it. Masking is idempotent.
package mask

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"strings"

	"github.com/mcosim/mcosim/internal/ignition"
)

const marker = "MASKED-"

// maxDepth bounds how many layers of encoding are opened. What lies deeper is
// masked unseen.
const maxDepth = 8

// Text masks whatever has the shape of a secret, also inside data URLs, base64,
// gzip and quoted strings. Text that holds none comes back unchanged.
func Text(s string) string { return text(s, 0) }

// Each returns the items masked one by one, in a list that is never nil.
func Each(items []string) []string {
	masked := make([]string, len(items))
	for i, item := range items {
		masked[i] = Text(item)
	}
	return masked
}

func text(s string, depth int) string {
	if depth > maxDepth {
		return value(s)
	}
	s = ignition.WithoutContents(s)
	s = inQuotes(s, depth)
	s = inDataURLs(s, depth)
	s = byShape(s)
	s = assignments(s)
	s = inPercentEncoding(s, depth)
	return inBase64(s, depth)
}

// Holds reports whether s has a masked value in it.
func Holds(s string) bool { return strings.Contains(s, marker) }

// value masks all of secret.
func value(secret string) string {
	masked := len(secret) == len(marker)+2 && strings.HasPrefix(secret, marker)
	if secret == "" || masked {
		return secret
	}
	return fmt.Sprintf("%s%02x", marker, sha256.Sum256([]byte(secret))[0])
}

// trimmedValue masks all of secret but the space around it.
func trimmedValue(secret string) string {
	core := strings.TrimSpace(secret)
	return strings.Replace(secret, core, value(core), 1)
}

// replaceGroup rewrites the first group of each match of pattern.
func replaceGroup(s string, pattern *regexp.Regexp, rewrite func(string) string) string {
	out := splicer{source: s}
	for _, match := range pattern.FindAllStringSubmatchIndex(s, -1) {
		out.replace(match[2], match[3], rewrite(s[match[2]:match[3]]))
	}
	return out.String()
}

// A splicer replaces parts of a string from left to right.
type splicer struct {
	source string
	done   int
	out    strings.Builder
}

func (s *splicer) replace(start, end int, with string) {
	if with == s.source[start:end] {
		return
	}
	s.out.WriteString(s.source[s.done:start])
	s.out.WriteString(with)
	s.done = end
}

func (s *splicer) String() string {
	if s.done == 0 {
		return s.source
	}
	return s.out.String() + s.source[s.done:]
}
