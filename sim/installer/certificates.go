package installer

import (
	"crypto/ed25519"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"math/big"
	"time"

	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/internal/memo"
	"github.com/mcosim/mcosim/internal/release"
)

var certificateCache = memo.New[string](16)

func kubeCABundle() map[string]string {
	return map[string]string{mco.BundleKey: certificates("admin-kubeconfig-signer", "kube-apiserver-to-kubelet-signer")}
}

// apiServerOperatorBundles returns the bundles that the kube-apiserver operator
// assembles by itself, whatever the installer handed to bootstrap.
func apiServerOperatorBundles(p *release.Profile) []client.Object {
	live := kubeCABundle()
	live[mco.BundleKey] += certificates("kube-csr-signer")
	bundles := []client.Object{mco.LiveKubeCA.With(live)}
	if p.Inputs.KubeCA.Writer == release.KubeCAFromAPIServerOperator {
		bundles = append(bundles, mco.OperatorKubeCA.With(kubeCABundle()))
	}
	return bundles
}

// certificates returns a PEM bundle with one certificate for each name.
func certificates(names ...string) (bundle string) {
	for _, name := range names {
		block, err := certificateCache.Get(memo.KeyOf([]byte(name)), func() (string, error) { return selfSign(name) })
		utilruntime.Must(err)
		bundle += block
	}
	return bundle
}

// ChooseRegistrySigner returns the CA of that name, or nil for a public CA.
// The CA of the user's bundle is added to the install-config.
func (c *Config) ChooseRegistrySigner(name string) *tls.Certificate {
	switch name {
	case "", "public":
		return nil
	case mco.TrustBundle.Key().Name:
		c.AdditionalTrustBundle = certificates(name) + c.AdditionalTrustBundle
	}
	block, _ := pem.Decode([]byte(certificates(name)))
	return &tls.Certificate{Certificate: [][]byte{block.Bytes}, PrivateKey: keyOf(name)}
}

// keyOf returns a key that follows from its name, and so protects nothing.
func keyOf(name string) ed25519.PrivateKey {
	seed := sha256.Sum256([]byte(name))
	return ed25519.NewKeyFromSeed(seed[:])
}

// selfSign returns a certificate that a real controller can parse and that is the same in every run.
func selfSign(name string) (string, error) {
	key := keyOf(name)
	template := &x509.Certificate{
		SerialNumber:          big.NewInt(1),
		Subject:               pkix.Name{CommonName: name, OrganizationalUnit: []string{"mcosim"}},
		SubjectKeyId:          key.Seed()[:8],
		NotBefore:             time.Date(2019, 1, 1, 0, 0, 0, 0, time.UTC),
		NotAfter:              time.Date(2049, 1, 1, 0, 0, 0, 0, time.UTC),
		KeyUsage:              x509.KeyUsageCertSign,
		IsCA:                  true,
		BasicConstraintsValid: true,
	}
	der, err := x509.CreateCertificate(nil, template, template, key.Public(), key)
	if err != nil {
		return "", err
	}
	return string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der})), nil
}
