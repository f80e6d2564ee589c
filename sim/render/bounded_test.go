package render

import (
	"strings"
	"testing"
)

func execute(text string) (string, error) {
	template, err := parseBounded("test", text)
	if err != nil {
		return "", err
	}
	data, err := templateValue([]byte(`{"list": ["a", "b"], "number": 1000000, "object": {}}`))
	if err != nil {
		return "", err
	}
	output, err := template.Execute(data, nil)
	return string(output), err
}

func TestOutput(t *testing.T) {
	for text, want := range map[string]string{
		``:                                      "",
		`{{.number}}`:                           "1000000",
		`{{.object.absent | default "x"}}`:      "x",
		`{{has .list "b"}} {{has .absent "b"}}`: "true false",
		`{{split "," "a,b" | join "\n" | indent 1}}`: " a\n b",
		`{{"a b" | b64enc | b64dec | dataURL}}`:      "data:,a%20b",
		`{{toJSON .list}}{{compactJSON "{ }"}}`:      `["a","b"]{}`,
	} {
		if got, err := execute(text); err != nil || got != want {
			t.Errorf("%s gave %q, %v; want %q", text, got, err, want)
		}
	}
}

func TestRefusals(t *testing.T) {
	tooMuch := errTooMuch.Error()
	for text, want := range map[string]string{
		`{{.absent.field}}`:                                    "nil pointer",
		`{{range 9999999999}}{{end}}`:                          tooMuch,
		`{{printf (indent 999 "" | split "" | join "%9d") 1}}`: "too many verbs",
		`{{indent 9999999999 "a"}}`:                            tooMuch,
		`{{$s := "a"}}{{range 99}}{{$s = print $s $s}}{{end}}`: tooMuch,
		`{{define "a"}}{{end}}{{if 1}}{{template "a"}}{{end}}`: "cannot call another",
	} {
		if _, err := execute(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v, want %q", text, err, want)
		}
	}
}

func FuzzExecute(f *testing.F) {
	f.Add(`{{range .list}}{{with .}}{{indent 2 .}}{{else}}-{{end}}{{end}}`)
	f.Add(`{{define "a"}}{{end}}`)
	f.Fuzz(func(t *testing.T, text string) {
		if output, _ := execute(text); len(output) > maxBytes {
			t.Errorf("wrote %d bytes", len(output))
		}
	})
}
