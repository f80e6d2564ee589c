package mask

import (
	"regexp"
	"strings"
)

// A shape is a pattern whose first group is a secret. The hint is a lower-case
// part of every match, which spares most text the pattern.
type shape struct {
	hint    string
	pattern *regexp.Regexp
}

const (
	// argument is one word of a command, quoted or not.
	argument = `("[^"\n]*"|'[^'\n]*'|[^\s"'\\-][^\s"]*)`
	// notADigest tells the @ that ends a password from the one in an image's name.
	notADigest = `(?:[^s]|s[^h]|sh[^a]|sha\D|$)`
)

var shapes = []shape{
	{"private key", regexp.MustCompile(`(?s)-----BEGIN [A-Z0-9 ]*PRIVATE KEY[A-Z ]*-----(?:\\+n)?(.*?)(?:(?:\\+n)?-----END |\z)`)},

	// URLs. A password that is not escaped may hold a slash, and may start like a port.
	{"@", regexp.MustCompile(`://[^\s/:"\[]*:(\d*[^\d\s"\\,\]][^\s"\\]*)@` + notADigest)},
	{"@", regexp.MustCompile(`://[^\s/:"\[]*:([^\s/"]+)@`)},
	{"@", regexp.MustCompile(`://([^\s/:"@]{16,})@`)},
	{"@", regexp.MustCompile(`(?i)(?:proxy[\\"']*\s*[=:]\s*[\\"']*|iscsi:)[^\s/:@"]+:([^\s/"][^\s"]*)@`)},
	{"sig", regexp.MustCompile(`(?i)[?&;][\w-]*sig(?:nature)?=([^\s&"'\\]+)`)},
	{"key=", regexp.MustCompile(`(?i)[?&]key=([^\s&"'\\]+)`)},

	// Hashes and tokens.
	{"$", regexp.MustCompile(`(\$(?:1|2[abxy]|5|6|7|y|gy|apr1|argon2i?d?)\$[\w./$=,+]{8,})`)},
	{"eyj", regexp.MustCompile(`\b(eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*)`)},
	{"sha256~", regexp.MustCompile(`(sha256~[\w-]{16,})`)},
	{"akia", regexp.MustCompile(`\b(AKIA[A-Z0-9]{16})\b`)},
	{"_", regexp.MustCompile(`\b((?:gh[pousr]|github_pat)_\w{20,})`)},
	{"bearer ", regexp.MustCompile(`\bBearer +([\w.~+/=-]{8,})`)},
	{"basic ", regexp.MustCompile(`(?i)authorization\W+basic +([\w+/=-]+)`)},

	// Flags, in a message that quotes a command.
	{" -", regexp.MustCompile(`(?i) --?(?:[\w-]*(?:password|passwd|passphrase|token|creds|(?:api|activation|access|secret|auth)-?key)` +
		`|(?:store|key|src|dest)?pass|(?:client-)?secret) +` + argument)},
}

func byShape(s string) string {
	lower := strings.ToLower(s)
	for _, shape := range shapes {
		if strings.Contains(lower, shape.hint) {
			s = replaceGroup(s, shape.pattern, trimmedValue)
		}
	}
	return s
}
