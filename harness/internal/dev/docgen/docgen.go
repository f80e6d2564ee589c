// Package docgen writes the files that follow from other files: the scenario
// format's JSON Schema and reference from the Go types and their comments, the
// release values from the profiles, and the list of bugs from the scenarios.
package docgen

//go:generate go run -C ../../../.. ./harness/internal/dev/tool generate

import (
	"fmt"
	"os"
	"strings"

	"github.com/mcosim/mcosim/harness/internal/suite"
)

// SchemaFile is where the command line embeds the schema from.
const SchemaFile = "harness/cli/scenario.schema.json"

// Files returns the contents of each generated file, by path. The working
// directory must be the repository's root.
func Files() (map[string][]byte, error) {
	scenarios, err := suite.Catalog{FS: os.DirFS("scenarios")}.All()
	if err != nil {
		return nil, err
	}
	format, err := reflectFormat()
	if err != nil {
		return nil, err
	}
	judge, err := newTrustJudge()
	if err != nil {
		return nil, err
	}
	files := map[string][]byte{"docs/bugs.md": bugsPage(scenarios, judge), "docs/reference.md": referencePage(format)}
	if files["docs/release-values.md"], err = valuesPage(format); err != nil {
		return nil, err
	}
	// The schema comes last, since it changes the format's definitions.
	files[SchemaFile], err = schemaFile(format)
	return files, err
}

// Write brings the generated files up to date.
func Write() error {
	files, err := Files()
	if err != nil {
		return err
	}
	for path, contents := range files {
		if err := os.WriteFile(path, contents, 0o644); err != nil {
			return err
		}
	}
	return nil
}

// A page is Markdown.
type page struct{ strings.Builder }

func newPage(title, source string) *page {
	p := &page{}
	fmt.Fprintf(p, "<!-- Generated from %s by `go generate ./...`. Do not edit. -->\n", source)
	p.paragraph("# %s", title)
	return p
}

func (p *page) paragraph(format string, args ...any) { fmt.Fprintf(p, "\n"+format+"\n", args...) }

func (p *page) table(headings ...string) {
	p.WriteString("\n")
	p.row(headings...)
	p.WriteString(strings.Repeat("|---", len(headings)) + "|\n")
}

func (p *page) row(cells ...string) {
	for _, cell := range cells {
		p.WriteString("| " + strings.ReplaceAll(oneLine(cell), "|", `\|`) + " ")
	}
	p.WriteString("|\n")
}

func (p *page) bytes() []byte { return []byte(p.String()) }

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

// code lists values as inline code.
func code[T any](values ...T) string {
	spans := make([]string, len(values))
	for i, value := range values {
		spans[i] = fmt.Sprintf("`%v`", value)
	}
	return strings.Join(spans, ", ")
}

// prose keeps angle brackets outside code from being taken for HTML.
func prose(text string) string {
	parts := strings.Split(oneLine(text), "`")
	for i := 0; i < len(parts); i += 2 {
		parts[i] = strings.ReplaceAll(parts[i], "<", "&lt;")
	}
	return strings.Join(parts, "`")
}
