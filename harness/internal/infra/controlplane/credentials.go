package controlplane

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"time"

	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"k8s.io/client-go/util/keyutil"
)

// The API server's files, in its working folder.
const (
	certFile  = "serving.crt"
	keyFile   = "serving.key"
	tokenFile = "tokens.csv"
)

// credentials let clients and one API server trust each other. Tokens and a
// single elliptic-curve key cost next to nothing, to make and to check.
type credentials struct {
	cert                  []byte
	adminToken, nodeToken string
}

func writeCredentials(dir string) (credentials, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return credentials{}, err
	}
	template := &x509.Certificate{
		Subject:               pkix.Name{CommonName: "mcosim"},
		IPAddresses:           []net.IP{net.IPv4(127, 0, 0, 1)},
		NotBefore:             time.Now().Add(-time.Hour),
		NotAfter:              time.Now().AddDate(1, 0, 0),
		KeyUsage:              x509.KeyUsageDigitalSignature | x509.KeyUsageCertSign,
		ExtKeyUsage:           []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
		IsCA:                  true,
		BasicConstraintsValid: true,
	}
	cert, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		return credentials{}, err
	}
	keyPEM, err := keyutil.MarshalPrivateKeyToPEM(key)
	if err != nil {
		return credentials{}, err
	}
	c := credentials{pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: cert}), rand.Text(), rand.Text()}
	tokens := fmt.Appendf(nil, "%s,admin,admin,system:masters\n%s,node,node,system:masters\n", c.adminToken, c.nodeToken)
	return c, errors.Join(
		os.WriteFile(filepath.Join(dir, certFile), c.cert, 0o600),
		os.WriteFile(filepath.Join(dir, keyFile), keyPEM, 0o600),
		os.WriteFile(filepath.Join(dir, tokenFile), tokens, 0o600))
}

func (c credentials) kubeconfig(server, token string) ([]byte, error) {
	const name = "mcosim"
	return clientcmd.Write(clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{name: {Server: server, CertificateAuthorityData: c.cert, DisableCompression: true}},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{name: {Token: token}},
		Contexts:       map[string]*clientcmdapi.Context{name: {Cluster: name, AuthInfo: name}},
		CurrentContext: name,
	})
}
