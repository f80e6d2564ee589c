package explore

import (
	"crypto/ed25519"
	"crypto/sha256"
	"crypto/x509"
	"encoding/pem"

	configv1 "github.com/openshift/api/config/v1"
	operatorv1alpha1 "github.com/openshift/api/operator/v1alpha1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
)

// repository is an object's own, or one that it shares with others of its kind.
func (g *generator) repository(name string) string {
	return "apps.example.com/" + pick(g, name, "shared", "shared")
}

func mirrors(kind, name, source string) input {
	mirror := configv1.ImageMirror(name + ".mirror.example.com/apps")
	in := input{detail: "a mirror of " + source}
	switch kind {
	case "ImageContentSourcePolicy":
		policy := &operatorv1alpha1.ImageContentSourcePolicy{ObjectMeta: named(name)}
		policy.Spec.RepositoryDigestMirrors = []operatorv1alpha1.RepositoryDigestMirrors{{Source: source, Mirrors: []string{string(mirror)}}}
		in.Object = policy
	case "ImageDigestMirrorSet":
		set := &configv1.ImageDigestMirrorSet{ObjectMeta: named(name)}
		set.Spec.ImageDigestMirrors = []configv1.ImageDigestMirrors{{Source: source, Mirrors: []configv1.ImageMirror{mirror}}}
		in.Object = set
	default:
		set := &configv1.ImageTagMirrorSet{ObjectMeta: named(name)}
		set.Spec.ImageTagMirrors = []configv1.ImageTagMirrors{{Source: source, Mirrors: []configv1.ImageMirror{mirror}}}
		in.Object = set
	}
	return in
}

func imagePolicy(kind, name, scope string) input {
	scopes := []configv1.ImageScope{configv1.ImageScope(scope)}
	policy := configv1.ImageSigstoreVerificationPolicy{RootOfTrust: configv1.PolicyRootOfTrust{
		PolicyType: configv1.PublicKeyRootOfTrust, PublicKey: &configv1.ImagePolicyPublicKeyRootOfTrust{KeyData: publicKey(name)},
	}}
	in := input{detail: "a key for " + scope}
	if kind == "ClusterImagePolicy" {
		in.Object = &configv1.ClusterImagePolicy{ObjectMeta: named(name), Spec: configv1.ClusterImagePolicySpec{Scopes: scopes, Policy: policy}}
	} else {
		meta := metav1.ObjectMeta{Namespace: "apps", Name: name}
		in.Object = &configv1.ImagePolicy{ObjectMeta: meta, Spec: configv1.ImagePolicySpec{Scopes: scopes, Policy: policy}}
	}
	return in
}

// publicKey is the same for the same name.
func publicKey(name string) []byte {
	seed := sha256.Sum256([]byte(name))
	der, err := x509.MarshalPKIXPublicKey(ed25519.NewKeyFromSeed(seed[:]).Public())
	utilruntime.Must(err)
	return pem.EncodeToMemory(&pem.Block{Type: "PUBLIC KEY", Bytes: der})
}
