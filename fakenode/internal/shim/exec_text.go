package shim

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

func (s *session) cat() error {
	names, err := s.parse(0)
	if err == nil {
		s.eachText(names, func(_, text string) { s.printf("%s", text) })
	}
	return err
}

// bareCount is the short form of -n, as in tail -5.
var bareCount = regexp.MustCompile(`^-(\d+)$`)

func (s *session) headOrTail() error {
	if len(s.Args) > 1 {
		s.Args[1] = bareCount.ReplaceAllString(s.Args[1], "-n$1")
	}
	count := s.flags.UintP("lines", "n", 10, "")
	names, err := s.parse(0)
	if err != nil {
		return err
	}
	s.eachText(names, func(_, text string) {
		if lines := slices.Collect(strings.Lines(text)); s.Args[0] == "head" {
			s.printf("%s", strings.Join(lines[:min(*count, uint(len(lines)))], ""))
		} else {
			s.printf("%s", lastLines(text, *count))
		}
	})
	return nil
}

func lastLines(text string, count uint) string {
	lines := slices.Collect(strings.Lines(text))
	return strings.Join(lines[uint(len(lines))-min(count, uint(len(lines))):], "")
}

func (s *session) tee() error {
	appends := s.flags.BoolP("append", "a", false, "")
	names, err := s.parse(0)
	if err != nil {
		return err
	}
	s.eachText(nil, func(_, text string) {
		s.printf("%s", text)
		s.each(names, func(name string) error {
			return s.rewrite(name, func(old []byte) []byte {
				if !*appends {
					old = nil
				}
				return slices.Concat(old, []byte(text))
			})
		})
	})
	return nil
}

// basicSyntax finds what a basic regular expression spells otherwise than an extended one. Brackets are the same in both.
var basicSyntax = regexp.MustCompile(`\[\^?\]?[^\]]*\]|\\.|[(){}|+?]`)

func goPattern(pattern string, extended bool) string {
	if extended {
		return pattern
	}
	return basicSyntax.ReplaceAllStringFunc(pattern, func(found string) string {
		switch {
		case len(found) == 1:
			return `\` + found
		case found[0] == '\\' && strings.ContainsAny(found[1:], "(){}|+?"):
			return found[1:]
		}
		return found
	})
}

func (s *session) grep() error {
	extended, fixed := s.flags.BoolP("extended-regexp", "E", false, ""), s.flags.BoolP("fixed-strings", "F", false, "")
	anyCase, invert := s.flags.BoolP("ignore-case", "i", false, ""), s.flags.BoolP("invert-match", "v", false, "")
	quiet := s.flags.BoolP("quiet", "q", false, "")
	operands, err := s.parse(1)
	if err != nil {
		return err
	}
	source := goPattern(operands[0], *extended)
	if *fixed {
		source = regexp.QuoteMeta(operands[0])
	}
	if *anyCase {
		source = "(?i)" + source
	}
	pattern, err := regexp.Compile(source)
	if err != nil {
		return errUnknown
	}
	code := 1
	s.eachText(operands[1:], func(name, text string) {
		for line := range strings.Lines(text) {
			if line = strings.TrimSuffix(line, "\n"); pattern.MatchString(line) == *invert {
				continue
			}
			if code = 0; len(operands) > 2 {
				line = name + ":" + line
			}
			if !*quiet {
				s.printf("%s\n", line)
			}
		}
	})
	s.output.Code = cmp.Or(2*s.output.Code, code)
	return nil
}

// sed knows one substitution.
func (s *session) sed() error {
	inPlace, extended := s.flags.BoolP("in-place", "i", false, ""), s.flags.BoolP("regexp-extended", "E", false, "")
	scripts := s.flags.StringArrayP("expression", "e", nil, "")
	names, err := s.parse(0)
	if len(*scripts) == 0 && len(names) > 0 {
		*scripts, names = names[:1], names[1:]
	}
	if err != nil || len(*scripts) != 1 || *inPlace && len(names) == 0 {
		return errUnknown
	}
	substitute, err := substitution((*scripts)[0], *extended)
	if err != nil {
		return errUnknown
	}
	s.eachText(names, func(name, text string) {
		var changed []byte
		for line := range strings.Lines(text) {
			bare := strings.TrimSuffix(line, "\n")
			changed = append(changed, substitute(bare)+line[len(bare):]...)
		}
		if *inPlace {
			s.complain(s.rewrite(name, func([]byte) []byte { return changed }))
		} else {
			s.printf("%s", changed)
		}
	})
	return nil
}

// replacementSyntax finds what is special in a replacement, to sed or to Go.
var replacementSyntax = regexp.MustCompile(`\\.|[&$]`)

func substitution(script string, extended bool) (func(line string) string, error) {
	if len(script) < 2 || script[0] != 's' || !strings.ContainsAny(script[1:2], "/|#,:@!") {
		return nil, errUnknown
	}
	parts := regexp.MustCompile(fmt.Sprintf(`^s[%[1]c]((?:\\.|[^%[1]c\\])+)[%[1]c]((?:\\.|[^%[1]c\\])*)[%[1]c](g?)$`, script[1])).FindStringSubmatch(script)
	if parts == nil {
		return nil, errUnknown
	}
	template := replacementSyntax.ReplaceAllStringFunc(parts[2], func(found string) string {
		if len(found) == 2 && unicode.IsDigit(rune(found[1])) {
			return "${" + found[1:] + "}"
		}
		return cmp.Or(map[string]string{"&": "${0}", "$": "$$", `\$`: "$$", `\n`: "\n", `\t`: "\t"}[found], found[1:])
	})
	pattern, err := regexp.Compile(goPattern(parts[1], extended))
	return func(line string) string {
		if at := pattern.FindStringSubmatchIndex(line); at != nil && parts[3] == "" {
			return line[:at[0]] + string(pattern.ExpandString(nil, template, line, at)) + line[at[1]:]
		}
		return pattern.ReplaceAllString(line, template)
	}, err
}
