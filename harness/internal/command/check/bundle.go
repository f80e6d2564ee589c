package check

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"math/big"
	"time"

	corev1 "k8s.io/api/core/v1"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"

	"github.com/mcosim/mcosim/internal/mco"
)

// checkBundles finds trust bundles with no certificate, which the operator refuses. One in an
// install-config is taken for a placeholder, since the installer would refuse it long before.
func (l *loader) checkBundles() {
	for _, m := range l.Manifests {
		bundle, ok := m.Object.(*corev1.ConfigMap)
		if ok && bundle.Namespace == mco.ConfigNamespace && bundle.Name == "user-ca-bundle" && lacksCertificate(bundle.Data["ca-bundle.crt"]) {
			l.notModelled(describeManifest(m), "it holds no valid certificate, and the operator renders nothing until it does")
		}
	}
	if lacksCertificate(l.Config.AdditionalTrustBundle) {
		l.Assumed = append(l.Assumed, "the additionalTrustBundle in "+l.ConfigFile+" holds no valid certificate, so a sample stands in")
		l.Config.AdditionalTrustBundle = sampleBundle()
	}
}

func sampleBundle() string {
	key := ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))
	sample := &x509.Certificate{SerialNumber: big.NewInt(1), NotAfter: time.Date(2100, 1, 1, 0, 0, 0, 0, time.UTC), IsCA: true, BasicConstraintsValid: true}
	der, err := x509.CreateCertificate(rand.Reader, sample, sample, key.Public(), key)
	utilruntime.Must(err)
	return string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}))
}

func lacksCertificate(bundle string) bool {
	return bundle != "" && !x509.NewCertPool().AppendCertsFromPEM([]byte(bundle))
}
