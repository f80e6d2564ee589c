package docgen

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	validator "github.com/santhosh-tekuri/jsonschema/v6"
	"go.yaml.in/yaml/v3"

	"github.com/mcosim/mcosim/harness/internal/scenario"
)

const root = "../../../.."

func TestGeneratedFilesAreFresh(t *testing.T) {
	t.Chdir(root)
	files, err := Files()
	if err != nil {
		t.Fatal(err)
	}
	for path, want := range files {
		if got, err := os.ReadFile(path); err != nil || !bytes.Equal(got, want) {
			t.Errorf("%s is stale; run go generate ./...", path)
		}
	}
}

func TestEveryFieldIsDescribed(t *testing.T) {
	t.Chdir(root)
	format, err := reflectFormat()
	if err != nil {
		t.Fatal(err)
	}
	for name, definition := range format.Definitions {
		for field, property := range definition.Properties.FromOldest() {
			if property.Description == "" {
				t.Errorf("%s.%s needs a comment of its own", name, field)
			}
		}
	}
}

func compileSchema(t *testing.T) func(text []byte) error {
	t.Helper()
	schema, err := validator.NewCompiler().Compile(filepath.Join(root, SchemaFile))
	if err != nil {
		t.Fatal(err)
	}
	return func(text []byte) error {
		var document any
		if err := yaml.Unmarshal(text, &document); err != nil {
			t.Fatal(err)
		}
		return schema.Validate(document)
	}
}

func TestSchemaAcceptsTheShippedScenarios(t *testing.T) {
	validate := compileSchema(t)
	files, err := filepath.Glob(filepath.Join(root, "scenarios/*.yaml"))
	if err != nil || len(files) == 0 {
		t.Fatalf("found %d scenarios: %v", len(files), err)
	}
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err == nil {
			err = validate(text)
		}
		if err != nil {
			t.Errorf("%s: %v", file, err)
		}
	}
}

func TestSchemaAgreesWithTheReader(t *testing.T) {
	const valid = `
apiVersion: mcosim/v1
kind: Scenario
name: sample
release: 4.10
platform: aws
values: {render: {merge: {fips: any, workerFirst: null}}}
steps:
  - {hold: render, wait: 1m30s}
  - fail: {node: worker-0, step: drain}
  - apply: [{apiVersion: config.openshift.io/v1, kind: Proxy, metadata: {name: cluster}}]
variants:
  bug:
    release: "4.6"
    expect: [healthy, operator: {Available: True, Degraded: "False"}, nodes: {state: Done, count: 6}]
`
	validate := compileSchema(t)
	if err := validate([]byte(valid)); err != nil {
		t.Errorf("the schema refuses the sample: %v", err)
	}
	if _, err := scenario.Parse("sample.yaml", []byte(valid)); err != nil {
		t.Errorf("the reader refuses the sample: %v", err)
	}
	for right, wrong := range map[string]string{
		"name: sample": "", "variants:": "variant:", "healthy": "helthy", "hold:": "halt:", "aws": "azur", `"4.6"`: `"4.60"`,
		"workerFirst": "workersFirst", "fips: any": "fips: all", "1m30s": "soon", "step: drain": "step: drian",
		"kind: Proxy, ": "", "True": "Maybe", "Done": "done", "count: 6": "count: six",
	} {
		text := []byte(strings.Replace(valid, right, wrong, 1))
		if validate(text) == nil {
			t.Errorf("the schema accepts %q for %q", wrong, right)
		}
		if _, err := scenario.Parse("sample.yaml", text); err == nil {
			t.Errorf("the reader accepts %q for %q", wrong, right)
		}
	}
}
