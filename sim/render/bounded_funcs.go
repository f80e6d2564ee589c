package render

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"text/template"

	"github.com/mcosim/mcosim/internal/ignition"
)

// funcs also replaces those of Go's own functions that build strings, to charge for them.
func (b *budget) funcs() funcMap {
	printer := func(format func(...any) string) func(...any) (string, error) {
		return func(args ...any) (string, error) { return b.made(format(args...)) }
	}
	filter := func(change func(string) string) func(any) (string, error) {
		return func(value any) (string, error) { return b.made(change(text(value))) }
	}
	return funcMap{
		"print":    printer(fmt.Sprint),
		"println":  printer(fmt.Sprintln),
		"html":     printer(template.HTMLEscaper),
		"js":       printer(template.JSEscaper),
		"urlquery": printer(template.URLQueryEscaper),
		"printf":   b.printf,

		"trim":    filter(strings.TrimSpace),
		"lower":   filter(strings.ToLower),
		"dataURL": filter(func(s string) string { return ignition.DataURL([]byte(s)) }),
		"b64enc":  filter(func(s string) string { return base64.StdEncoding.EncodeToString([]byte(s)) }),

		"b64dec":      b.decodeBase64,
		"compactJSON": b.compactJSON,
		"toJSON":      b.toJSON,
		"indent":      b.indent,
		"join":        b.join,
		"split":       b.split,

		"default": orDefault,
		"has":     has,
		"fail":    func(message string) (string, error) { return "", errors.New(message) },
	}
}

// text takes an absent value for an empty string.
func text(value any) string {
	if value == nil {
		return ""
	}
	return fmt.Sprint(value)
}

func orDefault(fallback, value any) any {
	if set, _ := template.IsTrue(value); set {
		return value
	}
	return fallback
}

func has(list, item any) bool {
	items, _ := list.([]any)
	return slices.ContainsFunc(items, func(other any) bool { return text(other) == text(item) })
}

// printf looks before it formats, since each verb can repeat an argument and pad it to fmt's limit.
func (b *budget) printf(format string, args ...any) (string, error) {
	const widest, room = 1e6, 256 << 20
	if strings.Count(format, "%")*(len(fmt.Sprint(args...))+widest) > room {
		return "", errors.New("the format has too many verbs")
	}
	return b.made(fmt.Sprintf(format, args...))
}

func (b *budget) decodeBase64(value any) (string, error) {
	data, err := base64.StdEncoding.DecodeString(text(value))
	if err != nil {
		return "", err
	}
	return b.made(string(data))
}

func (b *budget) compactJSON(value any) (string, error) {
	var compact bytes.Buffer
	if err := json.Compact(&compact, []byte(text(value))); err != nil {
		return "", err
	}
	return b.made(compact.String())
}

func (b *budget) toJSON(value any) (string, error) {
	data, err := json.Marshal(value)
	if err != nil {
		return "", err
	}
	return b.made(string(data))
}

func (b *budget) indent(width int, value any) (string, error) {
	s := text(value)
	width = min(max(width, 0), maxBytes)
	if err := b.spend(len(s) + width*(strings.Count(s, "\n")+1)); err != nil {
		return "", err
	}
	margin := strings.Repeat(" ", width)
	return margin + strings.ReplaceAll(s, "\n", "\n"+margin), nil
}

func (b *budget) join(separator string, list any) (string, error) {
	items, ok := list.([]any)
	if !ok && list != nil {
		return "", fmt.Errorf("cannot join a %T", list)
	}
	parts := make([]string, len(items))
	for i, item := range items {
		parts[i] = text(item)
		if err := b.spend(len(parts[i]) + len(separator)); err != nil {
			return "", err
		}
	}
	return strings.Join(parts, separator), nil
}

func (b *budget) split(separator string, value any) ([]any, error) {
	var items []any
	for part := range strings.SplitSeq(text(value), separator) {
		if err := b.spend(len(part)); err != nil {
			return nil, err
		}
		items = append(items, part)
	}
	return items, nil
}
