package cli_test

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/mcosim/mcosim/harness/cli"
	"github.com/mcosim/mcosim/internal/must"
	"github.com/mcosim/mcosim/scenarios"
)

// testdata/released holds what commit 990a2cf shipped and printed. Never edit it.

type releasedInterface struct {
	Flags map[string][]string
	JSON  []struct {
		Command string
		Keys    []string
	}
	MakeVariables []string
}

func released(t *testing.T) releasedInterface {
	return decode[releasedInterface](t, readFile(t, "testdata/released/interface.json"))
}

// corrected has the released variants that expect what the real programs do not do.
var corrected = map[string]string{
	"day0-kubeletconfig-ignored/repair-repoint":          "first boot leaves a pending record",
	"day0-kubeletconfig-ignored/repair-repoint-forced":   "first boot leaves a pending record",
	"day0-kubeletconfig-ignored/repair-repoint-unforced": "first boot leaves a pending record",
	"kargs-quoted-value-undeletable/bug":                 "ostree's error keeps the quotes",
	"day0-multi-document-file/bug":                       "cluster-bootstrap creates only a file's first document",
	"day0-multi-document-file/masters-first":             "cluster-bootstrap creates only a file's first document",
	"day0-multi-document-file/fixed":                     "cluster-bootstrap creates only a file's first document",
}

func TestReleasedScenariosStillPass(t *testing.T) {
	catalog, err := zip.OpenReader("testdata/released/scenarios.zip")
	must.Do(t, err)
	defer catalog.Close()
	t.Setenv("MCOSIM_CACHE", t.TempDir()) // for the records of the failures
	var out bytes.Buffer
	cli.Main(catalog, []string{"run", "--all", "--backend", "memory"}, &out, &out)
	_, summary, _ := strings.Cut(out.String(), fmt.Sprintf("%d passed, %d failed", 162-len(corrected), len(corrected)))
	for variant, reason := range corrected {
		if !strings.Contains(summary, "failed: "+variant+"/") {
			t.Fatalf("want %s to fail, since %s, and none but the corrected variants:\n%s", variant, reason, &out)
		}
	}
}

func TestReleasedFlagsAndMakeVariablesRemain(t *testing.T) {
	want := released(t)
	for command, flags := range want.Flags {
		help := string(mcosim(t, 0, command, "--help"))
		for _, flag := range flags {
			if !strings.Contains(help, "  "+flag+" ") {
				t.Errorf("%s has lost %s", command, flag)
			}
		}
	}
	makefile := string(readFile(t, root+"/Makefile"))
	for _, variable := range want.MakeVariables {
		if !regexp.MustCompile(`\$\$\{?` + variable + `\b`).MatchString(makefile) {
			t.Errorf("no recipe reads %s", variable)
		}
	}
}

func TestReleasedJSONKeysRemain(t *testing.T) {
	commands := released(t).JSON
	t.Chdir(t.TempDir())
	writeFile(t, "gate.yaml", []byte("{apiVersion: config.openshift.io/v1, kind: FeatureGate, metadata: {name: cluster}, spec: {featureSet: LatencySensitive}}"))
	for _, want := range commands {
		var stdout bytes.Buffer
		cli.Main(scenarios.FS(), append(strings.Fields(want.Command), "-o", "json"), &stdout, io.Discard)
		output := decode[any](t, stdout.Bytes())
		for _, key := range want.Keys {
			if !hasKey(output, strings.Split(key, ".")) {
				t.Errorf("%s has lost the key %s", want.Command, key)
			}
		}
	}
}

// hasKey looks for a path of keys, in any item of the lists on the way.
func hasKey(value any, path []string) bool {
	if len(path) == 0 {
		return true
	}
	switch value := value.(type) {
	case []any:
		return slices.ContainsFunc(value, func(item any) bool { return hasKey(item, path) })
	case map[string]any:
		inner, present := value[path[0]]
		return present && hasKey(inner, path[1:])
	}
	return false
}
