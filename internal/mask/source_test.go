package mask_test

import (
	"strings"
	"testing"

	"github.com/mcosim/mcosim/internal/mask"
	"github.com/mcosim/mcosim/internal/must"
)

func TestSourceHidesSecretsAndKeepsLines(t *testing.T) {
	for name, text := range map[string]string{
		"a Secret":          "- {kind: Secret, stringData: {motd: SECRET}, metadata: {name: kept}}",
		"a block":           "- kind: Secret\n  stringData:\n    motd: |\n      one\n      SECRET\n\n- kept",
		"a last block":      "- kept\n- kind: Secret\n  stringData:\n    motd: |\n      SECRET",
		"a folded flow":     "- {kind: Secret, stringData: {motd: \"one\n    SECRET\", b: c}}\n- kept",
		"an escaped value":  "- {kind: Secret, stringData: {motd: \"SECRET\\n\"}}\n- kept",
		"a patch":           "- patch: {object: Secret/ns/kept, merge: {data: {motd: SECRET}}}",
		"a check":           "- object: {name: Secret/ns/kept, field: .data.motd, equals: SECRET}",
		"an anchor":         "- &a SECRET\n- {kind: Secret, stringData: {motd: *a}}\n- kept",
		"a ConfigMap's key": "- {kind: ConfigMap, data: {tls.key: SECRET, motd: kept}}",
		"a private edit":    "- write: {/etc/a: {contents: SECRET, mode: 0600}, /etc/b: {contents: kept}}",
		"a private file":    "- {ignition: {}, storage: {files: [{path: /etc/kept, mode: 0600, contents: {source: \"data:,SECRET\"}}]}}",
		"a merged mode":     "- &m {mode: 0600}\n- {<<: *m, path: /etc/kept, contents: SECRET}",
		"a proxy":           "- httpProxy: http://user:SECRET@kept.example.com",
	} {
		text = "# a comment\n" + strings.ReplaceAll(text, "SECRET", must.Secret) + "\n"
		got := mask.Source(text)
		if must.Leaks(got) || !strings.Contains(got, "kept") || !strings.HasPrefix(got, "# a comment\n") || strings.Count(got, "\n") != strings.Count(text, "\n") {
			t.Errorf("%s: got\n%s", name, got)
		}
	}
	if plain := "a: &b [1,  2] # c\n\nd: *b\n"; mask.Source(plain) != plain {
		t.Errorf("a text without secrets became %q", mask.Source(plain))
	}
	if got := mask.Source("{" + must.Secret); must.Leaks(got) {
		t.Errorf("a broken text became %q", got)
	}
}
