package ignition

import (
	"bytes"
	"compress/gzip"
	"strings"
	"testing"

	"github.com/coreos/ignition/v2/config/v3_5/types"
	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

func TestEveryVersionReadsBack(t *testing.T) {
	want := Config{Ignition: types.Ignition{Version: Newest}}
	want.Storage.Files = []types.File{NewFile("/etc/a", []byte("a b\n"))}
	for _, version := range Versions() {
		raw, err := Encode(want, version)
		if err != nil {
			t.Fatal(err)
		}
		if declared, err := Version(raw); declared != version {
			t.Errorf("%s declares %s, %v", version, declared, err)
		}
		got, err := Parse(raw)
		if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", version, err, diff)
		}
	}
}

func TestEncodeRefusesToLoseSections(t *testing.T) {
	config := Config{KernelArguments: types.KernelArguments{ShouldExist: []types.KernelArgument{"a"}}}
	if raw, err := Encode(config, "3.2.0"); err == nil {
		t.Errorf("wrote %s", raw)
	}
}

const duplicates = `{"ignition": {"version": "2.2.0"}, "storage": {"files": [
	{"filesystem": "root", "path": "/a", "mode": 420, "contents": {"source": "data:,old"}},
	{"filesystem": "root", "path": "/a", "contents": {"source": "data:,new"}}]}}`

func TestLastSpec2DuplicateWins(t *testing.T) {
	config, err := Parse([]byte(duplicates))
	if err != nil {
		t.Fatal(err)
	}
	if files := config.Storage.Files; len(files) != 1 || *files[0].Contents.Source != "data:,new" || files[0].Mode != nil {
		t.Errorf("got %+v", files)
	}
}

func TestContents(t *testing.T) {
	gzipped := func(data []byte) string {
		var packed bytes.Buffer
		writer, _ := gzip.NewWriterLevel(&packed, gzip.BestSpeed)
		_, _ = writer.Write(data)
		_ = writer.Close()
		return DataURL(packed.Bytes())
	}
	for _, test := range []struct{ source, compression, want, wantErr string }{
		{DataURL([]byte("a%+ \xff")), "", "a%+ \xff", ""},
		{"data:text/plain;base64,YQ==", "", "a", ""},
		{gzipped([]byte("a")), "gzip", "a", ""},
		{gzipped(make([]byte, maxFileSize+1)), "gzip", "", "larger than"},
		{"data:,a", "gzip", "", "could not decompress"},
		{"https://example.com/a", "", "", "could not decode"},
	} {
		var file types.File
		file.Contents = types.Resource{Source: &test.source, Compression: &test.compression}
		got, err := Contents(file)
		if string(got) != test.want || (err == nil) != (test.wantErr == "") || err != nil && !strings.Contains(err.Error(), test.wantErr) {
			t.Errorf("%.40s gave %.40q, %v", test.source, got, err)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(duplicates))
	f.Add(Empty("3.2.0"))
	f.Fuzz(func(t *testing.T, raw []byte) {
		if config, err := Parse(raw); err == nil && config.Ignition.Version != Newest {
			t.Errorf("parsed to version %q", config.Ignition.Version)
		}
	})
}
