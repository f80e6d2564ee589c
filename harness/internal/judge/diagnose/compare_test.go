package diagnose

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"

	"github.com/mcosim/mcosim/harness/internal/result"
	"github.com/mcosim/mcosim/internal/exit"
	"github.com/mcosim/mcosim/internal/ignition"
	"github.com/mcosim/mcosim/internal/mask"
	"github.com/mcosim/mcosim/internal/must"
)

func raw(config string) *mcfgv1.MachineConfig {
	mc := &mcfgv1.MachineConfig{}
	mc.Name, mc.Spec.Config.Raw = "rendered-master-0", []byte(config)
	return mc
}

func withFiles(entries ...string) *mcfgv1.MachineConfig {
	return raw(`{"ignition":{"version":"3.2.0"},"storage":{"files":[` + strings.Join(entries, ",") + `]}}`)
}

func entry(path, contents string) string {
	return fmt.Sprintf(`{"path":%q,"mode":420,"contents":{"source":%q}}`, path, ignition.DataURL([]byte(contents)))
}

func file(contents string) *mcfgv1.MachineConfig { return withFiles(entry("/f", contents)) }

func kargs(arguments ...string) *mcfgv1.MachineConfig {
	mc := withFiles()
	mc.Spec.KernelArguments = arguments
	return mc
}

func pem(bodies ...string) (bundle string) {
	for _, body := range bodies {
		bundle += "-----BEGIN CERTIFICATE-----\n" + body + "\n-----END CERTIFICATE-----\n"
	}
	return bundle
}

func gzipFile(contents string) *mcfgv1.MachineConfig {
	var data bytes.Buffer
	writer := gzip.NewWriter(&data)
	_, _ = writer.Write([]byte(contents))
	_ = writer.Close()
	return withFiles(`{"path":"/f","mode":420,"contents":{"compression":"gzip","source":"data:;base64,` + base64.StdEncoding.EncodeToString(data.Bytes()) + `"}}`)
}

func one(path string, change result.Change, diff ...string) []result.Cause {
	return []result.Cause{{Path: path, Change: change, Diff: strings.Join(diff, "\n")}}
}

func TestLinesThatCannotBeShownAreNumbered(t *testing.T) {
	const private, long = Withheld, " the file is too long for its lines to be shown"
	own := func(contents string) *mcfgv1.MachineConfig {
		return withFiles(strings.Replace(entry("/f", contents), "420", "384", 1))
	}
	many := strings.Repeat("\n", maxComparedLines)
	for name, test := range map[string]struct {
		first, second *mcfgv1.MachineConfig
		diff          []string
		unmasked      string
	}{
		"changed":           {own("a\nb\nc\nd\n"), own("a\nx\nc\nd\ny\nz\n"), []string{"-line 2", "+line 2", "+lines 5 to 6", private}, "-b\n+x\n+y\n+z"},
		"added":             {withFiles(), own("a\nb\n"), []string{"+lines 1 to 2", private}, "+a\n+b"},
		"reordered":         {own("a\nb\nc\nd\n"), own("a\nc\nb\nd\n"), []string{"-lines 2 to 3", "+lines 2 to 3", private}, "-b\n-c\n+c\n+b"},
		"private on a side": {own("a"), file("b"), []string{"-line 1", "+line 1", private, "-mode: 0600", "+mode: 0644"}, "-a\n+b\n-mode: 0600\n+mode: 0644"},
		"world-readable":    {file("a"), file("b"), []string{"-line 1", "+line 1", private}, "-a\n+b"},
		"long":              {gzipFile("a\nb\n" + many), gzipFile("a\nc\n" + many), []string{"-line 2", "+line 2", long}, ""},
	} {
		causes, err := Compare(Side{Rendered: test.first}, Side{Rendered: test.second})
		if err != nil || len(causes) != 1 || causes[0].Diff != strings.Join(test.diff, "\n") || causes[0].Unmasked != test.unmasked {
			t.Errorf("%s: got %+v, %v", name, causes, err)
		}
	}
}

func TestCompare(t *testing.T) {
	unit := func(members string) *mcfgv1.MachineConfig {
		return raw(`{"systemd":{"units":[{"name":"a.service",` + members + `}]}}`)
	}
	redacted := func(length int) *mcfgv1.MachineConfig {
		return withFiles(fmt.Sprintf(`{"path":"/f","contents":{"_REDACTED":"gone","length":%d}}`, length))
	}
	for name, test := range map[string]struct {
		first, second *mcfgv1.MachineConfig
		want          []result.Cause
	}{
		"equal":           {file("a"), file("a"), nil},
		"layout of JSON":  {raw(`{"a":1,"b":2}`), raw(`{ "b": 2.0, "a": 1 }`), nil},
		"lines":           {file("a\nb\nc\n"), file("a\nx\nc\n"), one("/f", result.Content, "-b", "+x")},
		"added":           {withFiles(), file("a\n"), one("/f", result.Added, "+a")},
		"removed, empty":  {file(""), withFiles(), one("/f", result.Removed, " it is empty")},
		"final newline":   {file("a\nb"), file("a\nb\n"), one("/f", result.Whitespace, `-"b"`, `+"b\n"`)},
		"order of lines":  {file("a\nb\n"), file("b\na\n"), one("/f", result.Order, "-a", "-b", "+b", "+a")},
		"gzip alone":      {file("a"), gzipFile("a"), one("/f", result.Encoding, "-percent-encoding in data:", "+base64 in data: with gzip")},
		"inside gzip":     {gzipFile("a"), gzipFile("b"), one("/f", result.Content, "-a", "+b")},
		"mode":            {file("a"), withFiles(strings.Replace(entry("/f", "a"), "420", "384", 1)), one("/f", result.Mode, "-mode: 0644", "+mode: 0600")},
		"order of files":  {withFiles(entry("/a", ""), entry("/b", "")), withFiles(entry("/b", ""), entry("/a", "")), one("storage.files", result.Order, "-/a, /b", "+/b, /a")},
		"spec 2 override": {withFiles(entry("/f", "x"), entry("/f", "a")), file("a"), one("/f", result.Encoding, " listed 2 and 1 times; the last entries agree, but overridden ones count too")},
		"an override moves": {
			withFiles(entry("/a", "x"), entry("/a", ""), entry("/b", "")), withFiles(entry("/a", "x"), entry("/b", ""), entry("/a", "")),
			one("storage.files", result.Order, "-/a, /b", "+/b, /a"),
		},
		"comma list":      {file("Environment=NO_PROXY=a,c\n"), file("Environment=NO_PROXY=a,b,c\n"), one("/f", result.Content, "+NO_PROXY: b")},
		"order of a list": {file("NO_PROXY=a,b,c"), file("NO_PROXY=a,c,b"), one("/f", result.Order, "-NO_PROXY: b, c", "+NO_PROXY: c, b")},
		"certificate":     {file(pem("AAAA")), file(pem("AAAA", "AAAB")), one("/f", result.Content, "+certificate sha256:cf7605ed1bc735f6")},
		"rewrapped":       {file(pem("AAAAAAAA")), file(pem("AAAA\nAAAA")), one("/f", result.Whitespace, " the same certificates, wrapped in another way")},
		"indented JSON":   {file(`{"a":1}`), file("{\n \"a\": 1\n}"), one("/f", result.Whitespace, " equal as JSON, laid out in another way")},
		"order of keys":   {file(`{"a":1,"b":2}`), file(`{"b":2,"a":1}`), one("/f", result.Order, " equal as JSON, with the keys in another order")},
		"YAML comment":    {file("a: 1\n"), file("# note\na: 1\n"), one("/f", result.Content, "+# note")},
		"YAML as JSON": {
			file("gates:\n  A: true\nwait: 1m\n"), file(`{"gates":{"A":true,"B":false},"wait":"1m0s","sync":"0s","log":{"level":0}}`),
			one("/f", result.Content, "+gates.B: false", " YAML on one side, JSON on the other; 3 zero or respelled values not shown"),
		},
		"drop-in": {
			unit(`"dropins":[{"name":"10.conf","contents":"A=1"}]`), unit(`"enabled":true,"dropins":[{"name":"10.conf","contents":"A=2"}]`),
			one("a.service", result.Content, " drop-in 10.conf:", "-A=1", "+A=2", "+enabled: true"),
		},
		"user": {
			raw(`{"passwd":{"users":[{"name":"core","sshAuthorizedKeys":["a"]}]}}`), raw(`{"passwd":{"users":[{"name":"core","sshAuthorizedKeys":["a","b"]}]}}`),
			one("passwd.users[core]", result.Content, "+sshAuthorizedKeys: b"),
		},
		"version":        {raw(`{"ignition":{"version":"3.1.0"}}`), raw(`{"ignition":{"version":"3.2.0"}}`), one("ignition.version", result.Content, "-version: 3.1.0", "+version: 3.2.0")},
		"empty member":   {raw(`{"storage":{}}`), raw(`{"storage":{"links":[]}}`), one("config", result.Encoding, " the same Ignition config, written in another way", "+storage.links: []")},
		"kargs":          {kargs("a", "b"), kargs("b", "b"), one("kernelArguments", result.Content, "-a", "+b")},
		"order of kargs": {kargs("a", "b"), kargs("b", "a"), one("kernelArguments", result.Order, "-a, b", "+b, a")},
		"joined kargs":   {kargs("a b"), kargs("a", "b"), one("kernelArguments", result.Whitespace, "-a b", "+a", "+b")},
		"redacted alike": {redacted(3), redacted(3), nil},
		"redacted apart": {redacted(3), redacted(4), one("/f", result.Content, "-redacted, length 3", "+redacted, length 4")},
		"Insights":       {file("a"), raw(`{"ignition":{"version":"3.2.0"},"storage":{"files":null}}`), nil},
	} {
		t.Run(name, func(t *testing.T) {
			got, err := comparer{mask.Scenario()}.compare(Side{Rendered: test.first}, Side{Rendered: test.second})
			if diff := cmp.Diff(test.want, got, cmpopts.EquateEmpty(), cmpopts.IgnoreFields(result.Cause{}, "Input")); err != nil || diff != "" {
				t.Errorf("error %v, causes (-want +got):\n%s", err, diff)
			}
		})
	}
}

func TestCompareRefusesWhatIsNoIgnition(t *testing.T) {
	for _, bad := range []*mcfgv1.MachineConfig{raw(`[1]`), withFiles(`{"path":"/f","mode":"420"}`)} {
		if _, err := Compare(Side{Rendered: file("a")}, Side{Rendered: bad}); exit.CodeOf(err) != exit.BadInput {
			t.Errorf("%s: got %v, want bad input", bad.Spec.Config.Raw, err)
		}
	}
}

func TestEverySpecFieldIsCompared(t *testing.T) {
	for i := range reflect.TypeFor[mcfgv1.MachineConfigSpec]().NumField() {
		changed := file("a")
		switch field := reflect.ValueOf(&changed.Spec).Elem().Field(i).Addr().Interface().(type) {
		case *string:
			*field = "x"
		case *bool:
			*field = true
		case *[]string:
			*field = []string{"x"}
		default:
			changed = file("b")
		}
		if causes, err := Compare(Side{Rendered: file("a")}, Side{Rendered: changed}); len(causes) != 1 {
			t.Errorf("field %d: got %v, %v", i, causes, err)
		}
	}
}

func TestASecretDiffersWithoutBeingShown(t *testing.T) {
	// With more secrets than fingerprints, some pairs look alike once masked.
	config := func(n int) Side {
		return Side{Rendered: withFiles(entry("/var/lib/kubelet/config.json", fmt.Sprintf(`{"auths":{"quay.io":{"auth":"%s%d"}}}`, must.Secret, n)))}
	}
	collisions := 0
	for n := 1; n < 1000; n++ {
		causes, err := Compare(config(0), config(n))
		if err != nil || len(causes) != 1 || causes[0].Change != result.Content || must.Leaks(causes[0].Diff) {
			t.Fatalf("secret %d: got %v, %v", n, causes, err)
		}
		if causes[0].Diff == " a masked value differs" {
			collisions++
		}
	}
	if collisions == 0 {
		t.Error("no two fingerprints were equal")
	}
}

func FuzzCompareConfigs(f *testing.F) {
	f.Add(string(file("a").Spec.Config.Raw), string(gzipFile("b").Spec.Config.Raw))
	f.Add(`{"systemd":{"units":[{"name":"a","dropins":[{"name":"b","contents":"c"}]}]}}`, `{"passwd":{"users":[{"name":"core"},null,1]}}`)
	f.Fuzz(func(t *testing.T, first, second string) {
		a, b := raw(first), raw(second)
		causes, err := Compare(Side{Rendered: a, Sources: []*mcfgv1.MachineConfig{a}}, Side{Rendered: b})
		redactedA, _ := Redacted(a)
		redactedB, _ := Redacted(b)
		var x, y object
		if err != nil || len(redactedA)+len(redactedB) > 0 || json.Unmarshal([]byte(first), &x) != nil || json.Unmarshal([]byte(second), &y) != nil {
			return
		}
		if len(causes) == 0 && len(x)+len(y) > 0 && !reflect.DeepEqual(x, y) {
			t.Error("the configs differ without a cause")
		}
	})
}

func FuzzCompareFiles(f *testing.F) {
	f.Add("a: [1, {b: 2}]\n", `{"a":[{"b":3},1]}`)
	f.Add("NO_PROXY=a,b\n"+pem("AAAA"), "NO_PROXY=b\ntoken=c")
	f.Fuzz(func(t *testing.T, a, b string) {
		causes, err := Compare(Side{Rendered: file(a)}, Side{Rendered: file(b)})
		if err != nil || (a != b) != (len(causes) == 1) || a != b && (causes[0].Path != "/f" || causes[0].Diff == "") {
			t.Errorf("got %v, %v", causes, err)
		}
	})
}

func BenchmarkCompare(b *testing.B) {
	for _, count := range []int{100, 1000} {
		var sides [2]Side
		for i := range sides {
			var entries []string
			for n := range count {
				entries = append(entries, entry(fmt.Sprint("/etc/", n), strings.Repeat("line\n", 50)+fmt.Sprint("value=", n*i)))
			}
			sides[i] = Side{Rendered: withFiles(entries...), Sources: []*mcfgv1.MachineConfig{withFiles(entries...)}}
		}
		b.Run(fmt.Sprint(count, "-files"), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if _, err := Compare(sides[0], sides[1]); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
