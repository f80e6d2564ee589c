package corpus

import (
	"crypto/x509"
	"io/fs"
	"regexp"
	"testing"

	"github.com/mcosim/mcosim/internal/must"
	"github.com/mcosim/mcosim/scenarios"
)

// The model takes any text for a certificate, but a real operator refuses a bundle that does not parse.
func TestCertificatesParse(t *testing.T) {
	block, indent := regexp.MustCompile(`(?s)-----BEGIN CERTIFICATE-----.*?-----END CERTIFICATE-----`), regexp.MustCompile(`\n +`)
	files, err := fs.Glob(scenarios.FS(), "*.yaml")
	must.Do(t, err)
	found := 0
	for _, file := range files {
		data, err := fs.ReadFile(scenarios.FS(), file)
		must.Do(t, err)
		for _, text := range block.FindAll(data, -1) {
			if found++; !x509.NewCertPool().AppendCertsFromPEM(indent.ReplaceAll(text, []byte("\n"))) {
				t.Errorf("%s has a certificate that does not parse", file)
			}
		}
	}
	if found == 0 {
		t.Error("the corpus has no certificates")
	}
}
