package evidence

import (
	"cmp"
	"encoding/json"
	"html"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"github.com/mcosim/mcosim/internal/mco"
)

// A statement is one entry of a log, or one paragraph of other text.
type statement struct {
	// source tells the daemons of a paste apart, and is empty outside a log. Host is a journal's.
	source, host string
	// described is the object that `oc describe` last named.
	described string
	// diff has the lines in which the daemon quotes a file, and text all others.
	text, diff strings.Builder
}

var (
	color = regexp.MustCompile(`\x1b\[[0-9;]*[A-Za-z]`)
	// linePrefix is what Markdown, oc logs, a container runtime or the journal puts before each line.
	linePrefix = regexp.MustCompile(`^(?: *(?:>|&gt;) ?)*(?:\[pod/(\S+)\] )?` +
		`(?:"?(?:[A-Z][a-z]{2} [ \d]?\d |\d{4}-\d\d-\d\dT)\d\d:\d\d:\d\d\S*(?: std(?:out|err) [FP]| ([\w.-]+) [\w.@-]+\[\d+\]:)?(?: |$))?`)
	klogHeader    = regexp.MustCompile(`[IWEF]\d{4} \d\d:\d\d:\d\d\.\d+ +(\d+) `)
	describedName = regexp.MustCompile(`^Name:\s+([\w.-]+)`)
	// foldedField starts a value that YAML and `oc describe` continue on lines that are indented further.
	foldedField = regexp.MustCompile(`^((?:Annotations:)?[ -]*)(?:[Mm]essage|` + regexp.QuoteMeta(mco.Reason) + `):`)
)

// A splitter takes the wrappings off pasted lines, and groups the lines into statements.
type splitter struct {
	visit     func(*statement)
	current   *statement
	described string
	inDiff    bool
	// foldedBeyond is the indent that a line must exceed to continue a field, or -1.
	foldedBeyond int
}

// eachStatement visits the statements of pasted text in order.
func eachStatement(text string, visit func(*statement)) {
	s := &splitter{visit: visit, current: &statement{}, foldedBeyond: -1}
	s.addLines(text, "", "")
	visit(s.current)
}

func (s *splitter) start(source, host string) {
	s.visit(s.current)
	s.current, s.inDiff, s.foldedBeyond = &statement{source: source, host: host, described: s.described}, false, -1
}

func (s *splitter) addLines(text, pod, host string) {
	for line := range strings.Lines(text) {
		line = strings.ReplaceAll(strings.TrimRight(line, "\r\n"), "\u00a0", " ")
		if strings.Contains(line, "\x1b") {
			line = color.ReplaceAllString(line, "")
		}
		prefix := linePrefix.FindStringSubmatch(line)
		s.addLine(line[len(prefix[0]):], cmp.Or(prefix[1], pod), cmp.Or(prefix[2], host))
	}
}

func (s *splitter) addLine(line, pod, host string) {
	var entry struct {
		Message, Log string
		Host         string `json:"_HOSTNAME"`
	}
	switch {
	case s.inDiff && isDiffLine(line):
		s.current.diff.WriteString(strings.Replace(line[:1], "\t", " ", 1) + strings.TrimSpace(line[1:]) + "\n")
	case strings.Trim(line, "` \t") == "":
		s.start("", "")
	case line[0] == '{' && json.Unmarshal([]byte(line), &entry) == nil && entry.Message+entry.Log != "":
		s.addLines(entry.Message+entry.Log, pod, entry.Host)
	case strings.Contains(line, `\n`):
		s.addLines(unescaped(oneEscape, endLongStrings(line)), pod, host)
	default:
		if host != "" && host != s.current.host {
			s.start(host, host)
		}
		// A web page may have run the lines of a log together.
		at := 0
		for _, header := range klogHeader.FindAllStringSubmatchIndex(line, -1) {
			s.write(line[at:header[0]])
			s.start(cmp.Or(host, pod+line[header[2]:header[3]]), host)
			at = header[1]
		}
		s.write(line[at:])
	}
}

var jsonString = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)

// endLongStrings puts a blank line for the closing quote of each JSON string of several lines.
// That quote would otherwise close a message that was cut short, and make the lines between a part of the message.
func endLongStrings(line string) string {
	if strings.IndexAny(strings.TrimSpace(line), `"{[`) != 0 {
		return line
	}
	return jsonString.ReplaceAllStringFunc(line, func(literal string) string {
		if !strings.Contains(literal, `\n`) {
			return literal
		}
		return literal[:len(literal)-1] + "\n\n"
	})
}

// isDiffLine reports whether a line goes on with go-cmp's output, which has a tab before each line of a file.
func isDiffLine(line string) bool {
	if strings.IndexAny(line, "-+ \t") != 0 {
		return false
	}
	return strings.Contains(line[:min(len(line), 3)], "\t") || !klogHeader.MatchString(line) && len(matchesIn(flattened(line))) == 0
}

func (s *splitter) write(line string) {
	trimmed := strings.TrimSpace(line)
	if s.foldedBeyond >= 0 && len(line)-len(strings.TrimLeft(line, " ")) > s.foldedBeyond {
		s.current.text.WriteString(" " + trimmed)
		return
	}
	startsDiff := strings.HasSuffix(trimmed, "+got):") || trimmed == "Raw diff:"
	if name := describedName.FindStringSubmatch(line); name != nil {
		s.described = name[1]
		s.start("", "")
	} else if startsDiff && s.inDiff {
		s.start(s.current.source, s.current.host)
	}
	s.inDiff, s.foldedBeyond = s.inDiff || startsDiff, -1
	if field := foldedField.FindStringSubmatch(line); field != nil {
		s.foldedBeyond = len(field[1])
	}
	s.current.text.WriteString("\n" + trimmed)
}

var (
	emptyReason = regexp.MustCompile(`(?m)` + regexp.QuoteMeta(mco.Reason) + `"?: *(?:""|\{\}|'?$)`)
	reasonKey   = regexp.MustCompile(regexp.QuoteMeta(mco.Reason) + `"?:(?: [|>]-?)?`)
)

// flattened returns the statement's text, with a node's annotation in the words in which a pool relays it.
func (s *statement) flattened() string {
	text := flattened(s.text.String())
	if !strings.Contains(text, mco.Reason) {
		return text
	}
	frame := "Marking Degraded due to:"
	if s.described != "" {
		frame = "Node " + s.described + " is reporting:"
	}
	return reasonKey.ReplaceAllLiteralString(emptyReason.ReplaceAllString(text, ""), frame)
}

var (
	oneEscape = regexp.MustCompile(`\\(u[0-9a-fA-F]{4}|.)`)
	// anyEscape allows for each program that passes a message on escaping it once more.
	anyEscape = regexp.MustCompile(`\\[\\\n]*(u[0-9a-fA-F]{4}|.)`)
	// plain undoes what editors, Markdown and YAML's single quotes do to punctuation.
	plain = strings.NewReplacer("\u00a0", " ", "“", `"`, "”", `"`, "‘", "'", "’", "'", "`", `"`, "''", "'", "**", "", "<br>", "\n", "\t", " ")
)

// flattened returns text without its escapes, however many layers of them it has.
func flattened(text string) string {
	return plain.Replace(unescaped(anyEscape, html.UnescapeString(text)))
}

func unescaped(escape *regexp.Regexp, text string) string {
	return escape.ReplaceAllStringFunc(text, func(sequence string) string {
		code := escape.FindStringSubmatch(sequence)[1]
		if !unicode.IsLetter(rune(code[0])) {
			return code
		}
		if char, err := strconv.Unquote(`"\` + code + `"`); err == nil {
			return char
		}
		return `\` + code
	})
}
