package manifest_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	"golang.org/x/text/encoding/unicode"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/mcosim/mcosim/internal/exit"
	"github.com/mcosim/mcosim/internal/manifest"
)

const (
	header = "apiVersion: machineconfiguration.openshift.io/v1\nkind: MachineConfig\n"
	plain  = header + "metadata: {name: a}\nspec: {fips: true, kernelArguments: [x]}\n---\n" +
		header + "metadata: {name: b}\nspec: {fips: true, kernelArguments: [z]}\n"

	jsonHeader = `"apiVersion": "machineconfiguration.openshift.io/v1", "kind": "MachineConfig",`
	bodyA      = `"metadata": {"name": "a"}, "spec": {"fips": true, "kernelArguments": ["x"]}`
	bodyB      = `"metadata": {"name": "b"}, "spec": {"fips": true, "kernelArguments": ["z"]}`
	jsonA      = "{" + jsonHeader + bodyA + "}"
	jsonB      = "{" + jsonHeader + bodyB + "}"
)

func objects(text string) ([]client.Object, error) {
	documents, err := manifest.Parse(manifest.File{Name: "f.yaml", Data: []byte(text)})
	var all []client.Object
	for _, document := range documents {
		object, err := document.Object()
		if err != nil {
			return nil, err
		}
		all = append(all, object)
	}
	return all, err
}

func utf16(order unicode.Endianness, mark unicode.BOMPolicy, text string) string {
	encoded, _ := unicode.UTF16(order, mark).NewEncoder().String(text)
	return encoded
}

func spellings() map[string]string {
	crlf := strings.ReplaceAll(plain, "\n", "\r\n")
	return map[string]string{
		"CRLF":                crlf,
		"byte order mark":     "\uFEFF" + plain,
		"joined with marks":   "\uFEFF" + strings.ReplaceAll(plain, "---\n", "---\n\uFEFF"),
		"UTF-16LE":            utf16(unicode.LittleEndian, unicode.UseBOM, crlf),
		"UTF-16BE":            utf16(unicode.BigEndian, unicode.UseBOM, plain),
		"comments and blanks": "# one\n---\n---\n" + plain + "...\n---\n# end\n",
		"YAML 1.1 booleans":   strings.ReplaceAll(plain, "true", "yes"),
		"managedFields":       strings.Replace(plain, "name: a", "name: a, managedFields: [{manager: oc, fieldsV1: {'f:spec': {}}}]", 1),
		"a stray namespace":   strings.Replace(plain, "name: a", "name: a, namespace: default", 1),
		"JSON stream":         jsonA + "\n" + jsonB,
		"JSON between dashes": jsonA + "\n---\n" + jsonB,
		"JSON List":           "{\n\t\"kind\": \"List\",\n\t\"items\": [" + jsonA + ",\n" + jsonB + "]}",
		"nested List":         "kind: List\nitems:\n- " + jsonA + "\n- {kind: List, items: [" + jsonB + "]}\n- {kind: List}",
		"typed List": `{"apiVersion": "machineconfiguration.openshift.io/v1", "kind": "MachineConfigList", "items": [{` +
			bodyA + "}, {" + bodyB + "}]}",
		"anchors": `kind: List
items:
- &first
  apiVersion: machineconfiguration.openshift.io/v1
  kind: MachineConfig
  metadata: {name: a}
  spec: &spec {fips: true, kernelArguments: [x]}
- metadata: {name: b}
  <<: *first
  spec: {<<: [*spec], kernelArguments: [z]}
`,
	}
}

func TestEveryWayOfSavingGivesTheSameObjects(t *testing.T) {
	want, err := objects(plain)
	if err != nil || len(want) != 2 || !want[1].(*mcfgv1.MachineConfig).Spec.FIPS {
		t.Fatalf("the plain file gave %v, %v", want, err)
	}
	for name, text := range spellings() {
		t.Run(name, func(t *testing.T) {
			got, err := objects(text)
			if diff := cmp.Diff(want, got); err != nil || diff != "" {
				t.Errorf("error %v, diff (-want +got):\n%s", err, diff)
			}
		})
	}
}

func TestScalarsAreReadAsKubernetesReadsThem(t *testing.T) {
	for _, scalar := range []string{
		"0644", "0o644", "0x10", "1_000", "1.0", "4.10", "2.2.0", "~", "", "off", "'off'", "Y", "!!str yes", "2020-01-02",
		"1e3", "12:30", "!!binary aGk=", "|\n  a\n  b\n", ">-\n  a\n  b\n", `"\u00e9<"`, "18446744073709551615",
	} {
		text := []byte("value: " + scalar)
		want, err := yaml.YAMLToJSON(text)
		if err != nil {
			t.Fatal(err)
		}
		got, err := manifest.Parse(manifest.File{Data: text})
		if err != nil {
			t.Fatalf("%q: %v", scalar, err)
		}
		if string(got[0].JSON) != string(want) {
			t.Errorf("%q gave %s, want %s", scalar, got[0].JSON, want)
		}
	}
}

func TestDocumentsKnowTheirPlace(t *testing.T) {
	for text, want := range map[string]string{
		plain:                                "0 f:1 1 f:6 ",
		"\n" + jsonA + "\n\n" + jsonB:        "0 f:2 1 f:4 ",
		spellings()["JSON List"]:             "0 f:3 1 f:4 ",
		spellings()["anchors"]:               "0 f:3 1 f:8 ",
		"# nothing but a comment\n---\n\n\n": "",
	} {
		documents, err := manifest.Parse(manifest.File{Name: "f", Data: []byte(text)})
		got := ""
		for _, d := range documents {
			got += fmt.Sprintf("%d %s ", d.Index, d.Where())
		}
		if err != nil || got != want {
			t.Errorf("got %q, %v; want %q for\n%s", got, err, want, text)
		}
	}
}

func aliasBomb(level string) string {
	text := "l0: &l0 {a: xxxxxxxxxxxxxxxx}\n"
	for i := 1; i < 30; i++ {
		text += fmt.Sprintf("l%d: &l%[1]d "+level+"\n", i, strings.Repeat(fmt.Sprintf("*l%d,", i-1), 9))
	}
	return text
}

func TestErrorsNameThePlaceAndQuoteNothing(t *testing.T) {
	const secret = "hunter2"
	for name, test := range map[string]struct{ text, want string }{
		"syntax":              {"a: b\nc: " + secret + ": d\n", "f.yaml:2: not valid YAML or JSON: mapping values"},
		"cut-off JSON":        {"{\n\"a\": \"" + secret, "f.yaml:2: not valid YAML or JSON"},
		"leading star":        {"a: b\npassword: *" + secret, "f.yaml:2: not valid YAML or JSON: an alias has no anchor"},
		"bare text":           {secret, "f.yaml:1: not a manifest"},
		"bare text later":     {plain + "---\n" + secret, "f.yaml:11: want an object"},
		"missing dashes":      {header + header, "f.yaml:3: this field is already set on line 1"},
		"template":            {"a: {{ " + secret + " }}", "f.yaml:1: a field name must be plain text"},
		"wrong tag":           {"a: !!int " + secret, "f.yaml:1: this value has no JSON form"},
		"binary":              {"a: b\n\xff" + secret, "f.yaml: line 2 is not UTF-8"},
		"cut-off UTF-16":      {utf16(unicode.LittleEndian, unicode.UseBOM, plain) + "x", "not valid YAML"},
		"UTF-16 with no mark": {utf16(unicode.LittleEndian, unicode.IgnoreBOM, plain), "f.yaml:1: not valid YAML"},
		"numeric name":        {header + "metadata:\n  name: 99", "f.yaml:4: metadata.name: want text, got a number; put it in quotes"},
		"text for a list":     {header + "spec:\n  fips: true\n  kernelArguments: " + secret, "f.yaml:5: spec.kernelArguments: want a list, got text"},
		"wrong list item":     {header + "spec:\n  extensions:\n  - a\n  - {b: " + secret + "}", "f.yaml:6: spec.extensions[1]: want text, got an object"},
		"wrong JSON field":    {jsonA + "\n{" + jsonHeader + "\n\"spec\": {\n\"fips\": \"" + secret + "\"}}", "f.yaml:4: spec.fips: want true or false, got text"},
		"bad time":            {header + "metadata:\n  creationTimestamp: " + secret, "f.yaml:4: metadata.creationTimestamp: the value is not in the form"},
		"bad base64":          {"apiVersion: v1\nkind: Secret\ndata:\n  token: " + secret + "!", "f.yaml:4: data.token: "},
		"wrong version":       {strings.Replace(header, "/v1", "/v2", 1), "f.yaml:1: the apiVersion of a MachineConfig must be"},
		"deep YAML":           {"a: " + strings.Repeat("[", 500) + strings.Repeat("]", 500), "nested deeper than the limit"},
		"deep JSON":           {strings.Repeat(`{"a":`, 500) + "1" + strings.Repeat("}", 500), "nested deeper than the limit"},
		"alias cycle":         {"a: &a [*a]", "nested deeper than the limit"},
		"merge cycle":         {"a: &a {<<: *a}", "nested deeper than the limit"},
		"alias bomb":          {aliasBomb("[%s]"), "aliases expand to more than the limit"},
		"merge bomb":          {aliasBomb("{<<: [%s]}"), "aliases expand to more than the limit"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := objects(test.text)
			if exit.CodeOf(err) != exit.BadInput || !strings.Contains(err.Error(), test.want) || strings.Contains(err.Error(), secret) {
				t.Errorf("got %v, want bad input with %q and no secret", err, test.want)
			}
		})
	}
}

func TestOtherKindsHaveNoObject(t *testing.T) {
	got, err := objects("apiVersion: operator.openshift.io/v1\nkind: Network\n---\nbaseDomain: example.com\n")
	if err != nil || len(got) != 2 || got[0] != nil || got[1] != nil {
		t.Errorf("got %v, %v; want two documents with no object", got, err)
	}
}

func TestEncodeRoundTrips(t *testing.T) {
	want, _ := objects(plain)
	bare := &corev1.ConfigMap{Data: map[string]string{"a": "<b>\r\n---\n"}}
	data, err := manifest.Encode(append(want, bare)...)
	if err != nil || bare.Kind != "" {
		t.Fatalf("error %v; the original's kind became %q", err, bare.Kind)
	}
	bare.APIVersion, bare.Kind = "v1", "ConfigMap"
	got, err := objects(string(data))
	if diff := cmp.Diff(append(want, bare), got); err != nil || diff != "" {
		t.Errorf("error %v, diff (-want +got):\n%s", err, diff)
	}
}

func FuzzParse(f *testing.F) {
	for _, text := range spellings() {
		f.Add([]byte(text))
	}
	f.Add([]byte(header + "spec: &a {fips: [1], <<: {extensions: *a}}"))
	f.Fuzz(func(t *testing.T, data []byte) {
		documents, err := manifest.Parse(manifest.File{Name: "f", Data: data})
		for i, d := range documents {
			if !json.Valid(d.JSON) || d.Index != i || d.Line < 1 {
				t.Fatalf("document %d is %+v", i, d)
			}
			if _, objectErr := d.Object(); objectErr != nil {
				err = objectErr
			}
		}
		if err != nil && (exit.CodeOf(err) != exit.BadInput || !strings.HasPrefix(err.Error(), "f:")) {
			t.Fatalf("the error is not bad input that names the file: %v", err)
		}
	})
}
