package scenario

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"fmt"
	"strings"
	"testing"
)

func TestFilesThatUnpackBeyondTheLimitAreRefusedByName(t *testing.T) {
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	_, _ = writer.Write(make([]byte, 8<<20)) // a buffer takes every write
	_ = writer.Close()
	files := ""
	for i := range 20 {
		files += fmt.Sprintf(`{path: /f%d, contents: {compression: gzip, source: "data:;base64,%s"}},`, i, base64.StdEncoding.EncodeToString(packed.Bytes()))
	}
	text := "apiVersion: mcosim/v1\nkind: Scenario\nname: a\nrelease: '4.12'\nvariants: {v: {expect: [healthy]}}\n" +
		"steps: [apply: [{apiVersion: machineconfiguration.openshift.io/v1, kind: MachineConfig, metadata: {name: big}, " +
		"spec: {config: {ignition: {version: 3.2.0}, storage: {files: [" + files + "]}}}}]]\n"
	const want = `a.yaml:6: MachineConfig/big: with "/f16", the files together are larger than the limit of 128 MiB`
	if _, err := Parse("a.yaml", []byte(text)); err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want %s", err, want)
	}
}
