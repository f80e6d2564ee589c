package mask

import (
	"regexp"
	"slices"
	"strings"
)

var (
	secretName = regexp.MustCompile(`(?:pass(?:word|wd|phrase)(?:-?hash)?|secret|token|credentials?)(?:[-_.]\w+)?\d*$` +
		`|(?:^|[-_.])(?:pass|pw|creds|auth|psk|email)$|[-_.]pwd$|[_.]key$|key-data$` +
		`|(?:api|access|secret|private|account|client|encryption|license|activation|auth|shared)-?key(?:[-_]?id)?$`)
	// A name such as token_file says where a secret is, not what it is.
	pointerName = regexp.MustCompile(`(?:file|path|dir|name|namespace|ref|url|uri|type|ttl|timeout|[-_.](?:ya?ml|service|sh))$`)
	// In the path of a field, such as .spec.taints[0].key, a key names an entry.
	keyField = regexp.MustCompile(`(?:^|\..*)\.key$`)
)

// namesSecret reports whether a value that is assigned to name is a secret.
func namesSecret(name string) bool {
	name = strings.ToLower(name)
	hinted := slices.ContainsFunc([]string{"pass", "pw", "secret", "token", "cred", "auth", "psk", "email", "key"},
		func(hint string) bool { return strings.Contains(name, hint) })
	return hinted && secretName.MatchString(name) && !pointerName.MatchString(name)
}

// harmless values are switches, references and containers, whose members are
// judged by their own names.
func harmless(v string) bool {
	v = strings.TrimSpace(v)
	return slices.Contains([]string{"true", "false", "null", "yes", "no", "{", "[", "{}", "[]"}, strings.TrimSuffix(v, ",")) || opensStructure(v)
}

func opensStructure(v string) bool {
	return slices.ContainsFunc([]string{`{"`, `{\`, `["`, "[{", "${", "{{"}, func(p string) bool { return strings.HasPrefix(v, p) })
}

// assignments masks the value in NAME=VALUE and NAME: VALUE, as JSON, YAML, INI
// files, unit environments and kernel arguments write them.
func assignments(s string) string {
	out := splicer{source: s}
	for at := 0; at < len(s); at++ {
		if s[at] != '=' && s[at] != ':' {
			continue
		}
		start, end, found := assignedSecret(s, at)
		if found && !harmless(s[start:end]) {
			out.replace(start, end, trimmedValue(s[start:end]))
			at = max(at, end-1)
		}
	}
	return out.String()
}

// assignedSecret finds the secret that follows the separator at s[at], if any.
func assignedSecret(s string, at int) (start, end int, found bool) {
	spaced := strings.TrimRight(s[:at], " \t")
	unquoted := strings.TrimRight(spaced, `"'\`)
	before := strings.TrimRightFunc(unquoted, isNameRune)
	name := unquoted[len(before):]
	if !namesSecret(name) {
		return 0, 0, false
	}
	quotedName := len(unquoted) < len(spaced)
	if isArgument := s[at] == '=' && len(spaced) == at; !isArgument && !quotedName && keyField.MatchString(name) {
		return 0, 0, false
	}
	lead := strings.TrimRight(before, " \t+-#")
	startsLine := lead == "" || strings.HasSuffix(lead, "\n")
	if s[at] == ':' && !quotedName && !isMappingKey(name, lead, s[at+1:]) {
		return 0, 0, false
	}

	rest := s[at+1:]
	if s[at] == ':' || startsLine || len(spaced) < at {
		rest = strings.TrimLeft(rest, " \t")
	}
	start = len(s) - len(rest)
	if quote := openingQuote(rest); quote != "" {
		start += len(quote)
		return start, start + closingQuote(s[start:], quote), true
	}
	switch {
	case opensStructure(rest):
		return 0, 0, false // to look for its end, again for each name inside it, would be quadratic
	case startsLine && blockScalar.MatchString(rest):
		start += strings.IndexByte(rest, '\n') + 1
		return start, start + blockLength(s[start:], len(before)-len(lead)), true
	case startsLine:
		return start, start + lengthUntil(rest, "\r\n"), true
	case quotedName:
		return start, start + lengthUntil(rest, ",}] \t\r\n"), true
	case strings.HasSuffix(before, `"`), strings.HasSuffix(before, `'`):
		return start, start + closingQuote(rest, before[len(before)-1:]), true
	}
	return start, start + wordLength(rest), true
}

func isNameRune(r rune) bool { return r == '-' || r == '_' || r == '.' || isAlphanumeric(r) }

func isAlphanumeric(r rune) bool {
	return r >= '0' && r <= '9' || r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z'
}

// isMappingKey tells "token: abc" from prose such as "cannot read the pull secret: not found".
func isMappingKey(name, lead, rest string) bool {
	if !strings.HasPrefix(rest, " ") && !strings.HasPrefix(rest, "\t") {
		return false
	}
	if sentence.MatchString(rest) && !strings.Contains(strings.ToLower(name), "pass") {
		return false
	}
	return lead == "" || strings.ContainsAny(lead[len(lead)-1:], "\n{,\\") ||
		strings.HasSuffix(strings.ToLower(name), "password") && !strings.HasSuffix(lead, "/")
}

// sentence matches what a message says of a file, as in "pull-secret: not a manifest". Of all secrets, only a passphrase starts so.
var sentence = regexp.MustCompile(`\A [a-z]+ [a-z.]+,? \S`)

var blockScalar = regexp.MustCompile(`\A[|>][-+0-9]*[ \t\r]*\n`)

// openingQuote returns the quote that starts s, with the backslashes that escape it.
func openingQuote(s string) string {
	if rest := strings.TrimLeft(s, `\`); strings.HasPrefix(rest, `"`) || strings.HasPrefix(rest, `'`) {
		return s[:len(s)-len(rest)+1]
	}
	return ""
}

// closingQuote returns the length of the quoted text, which ends with the line at the latest.
func closingQuote(s, quote string) int {
	for at := 0; at < len(s); at++ {
		switch {
		case quote == "'" && strings.HasPrefix(s[at:], "''"):
			at++
		case s[at] == '\n' || strings.HasPrefix(s[at:], quote):
			return at
		case s[at] == '\\' && quote != "'":
			at++
		}
	}
	return len(s)
}

// blockLength returns the length of the leading lines that are indented by more than indent.
func blockLength(s string, indent int) int {
	length := 0
	for line := range strings.Lines(s) {
		if strings.TrimSpace(line) != "" && len(line)-len(strings.TrimLeft(line, " ")) <= indent {
			break
		}
		length += len(line)
	}
	return length
}

func lengthUntil(s, stops string) int {
	if at := strings.IndexAny(s, stops); at >= 0 {
		return at
	}
	return len(s)
}

// wordLength returns the length of an unquoted value in the middle of a line.
func wordLength(s string) int {
	word := s[:lengthUntil(s, " \t\r\n\"")]
	if strings.HasPrefix(word, marker) && len(word) > len(marker)+2 && word[len(marker)+2] == '\\' {
		return len(marker) + 2 // masked already, inside a quoted string
	}
	return len(strings.TrimRight(word, `\,]}'`))
}
