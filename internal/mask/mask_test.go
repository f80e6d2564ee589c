package mask

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"testing"

	configv1 "github.com/openshift/api/config/v1"
	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	"github.com/vincent-petithory/dataurl"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/mcosim/mcosim/internal/must"
)

const secret = must.Secret

var carriers = []string{
	`{"auths":{"quay.io":{"auth":"%s","email":"a@example.com"}}}`,
	"{\n  \"identitytoken\" : \"%s\"\n}",
	"HTTP_PROXY=http://user:%s@proxy.example.com:3128",
	"HTTP_PROXY=http://user:p@ss%s@proxy.example.com",
	"HTTP_PROXY=http://user:a/%s@proxy.example.com",
	"HTTP_PROXY=http://me@example.com:%s@proxy.example.com",
	"httpsProxy: user:%s@proxy.example.com:3128",
	"url = https://%s-and-more@git.example.com/repo",
	"-----BEGIN RSA PRIVATE KEY-----\n%s\n-----END RSA PRIVATE KEY-----\n",
	"-----BEGIN OPENSSH PRIVATE KEY-----\n%s",
	"users:\n- user:\n    token: %s\n",
	"    client-key-data: %s\n",
	"password: |\n  one\n  %s\nnext: 1\n",
	"password: 'it''s %s'",
	"[Global]\npassword = \"a \\\" %s\"\n",
	"[Global]\napplication-credential-secret = two %s\n",
	`{"aadClientSecret": "%s"}`,
	`{"passwordHash": "%s"}`,
	"core:$6$salt$%s:19000::",
	"quiet rd.iscsi.password=%s ro",
	"netroot=iscsi:user:%s@10.0.0.1::3260::iqn",
	"rd.luks.key=%s",
	"invalid unit content: found garbage after section name Service: \"%s\"",
	"Environment=API_TOKEN=%s",
	`Environment="A=1" "DB_PASSWORD=two %s"`,
	"export AWS_SECRET_ACCESS_KEY='%s'",
	"ExecStart=/bin/agent --token %s --verbose",
	"Authorization: Bearer %s",
	"sha256~%s0123456789",
	"psk=%s",
	"passphrase: one two %s\n",
	"HTTP_PROXY=http://user:12/%s@proxy.example.com:3128",
	"HTTP_PROXY=http://user:12?#%s@proxy.example.com:3128",
	"docker://user:1/%s@registry.example.com:5000/os@sha256:4444",
	"https://store.example.com/a.tar?sv=2022&sig=%s&se=2030",
	"https://store.example.com/a.tar?X-Amz-Signature=%s",
	"keytool -list -storepass %s",
}

func gzipped(s string) []byte {
	var out bytes.Buffer
	writer := gzip.NewWriter(&out)
	_, _ = writer.Write([]byte(s))
	_ = writer.Close()
	return out.Bytes()
}

func TestTextMasksEveryShapeInEveryEncoding(t *testing.T) {
	b64 := base64.StdEncoding.EncodeToString
	encodings := map[string]func(string) string{
		"plain":         func(s string) string { return s },
		"quoted":        func(s string) string { return "got " + strconv.Quote(s) },
		"quoted thrice": func(s string) string { return fmt.Sprintf("a %q", fmt.Sprintf("b %q", fmt.Sprintf("c %q", s))) },
		"data URL":      func(s string) string { return "source: data:," + dataurl.EscapeString(s) },
		"percent":       dataurl.EscapeString,
		"base64 URL":    func(s string) string { return `"data:text/plain;base64,` + b64([]byte(s)) + `"` },
		"base64":        func(s string) string { return "blob " + b64([]byte(s)) },
		"gzip":          func(s string) string { return "data:;base64," + b64(gzipped(s)) },
		"nested":        func(s string) string { return b64(gzipped("data:," + dataurl.EscapeString(s))) },
	}
	for _, carrier := range carriers {
		for name, encode := range encodings {
			text := encode(fmt.Sprintf(carrier, secret))
			if !must.Leaks(text) {
				t.Fatalf("%s: the marker is not found in %q", name, text)
			}
			masked := Text(text)
			if must.Leaks(masked) {
				t.Errorf("%s: %q became %q", name, carrier, masked)
			}
			if again := Text(masked); again != masked {
				t.Errorf("%s: masking again turned %q into %q", name, masked, again)
			}
		}
	}
}

func TestTextLeavesOrdinaryTextAlone(t *testing.T) {
	for _, text := range []string{
		`Node master-0 is reporting: \"machineconfig.machineconfiguration.openshift.io \\\"rendered-master-0123456789abcdef0123456789abcdef\\\" not found\"`,
		`cannot read the pull secret: secrets "pull-secret" not found`,
		`Node/worker-0 has .spec.taints[*].key = "example.com/reserved"`,
		`Infrastructure/cluster has spec.cloudConfig.key = "config"`,
		`Pod/a has .spec.volumes[0].secret.secretName = "serving"`,
		"+spec.tolerations[0].key: example.com/reserved",
		`{"publicKey":{"keyData":"AAAA"}}`,
		"auth/kubeadmin-password: not a manifest",
		"pull-secret: not a manifest",
		"error: No key 'demo' found",
		"docker://registry.example.com:5000/os@sha256:4444444444444444",
		"mkdir -p /etc/a && ssh -p 2222 host && echo done | tee /etc/a/b",
		"docker://[fd00::1]:5000/os@sha256:4444444444444444",
		"NO_PROXY=.svc,10.0.0.0/16,api-int.demo.example.com",
		"featureGates:\n  BoundServiceAccountToken: true\nauthorization:\n  mode: Webhook\n",
		"secret-name = vsphere-creds\nglobal_auth_file = \"/var/lib/kubelet/config.json\"\n",
		`{"passwd":{"users":[{"name":"core"}]}}`,
		"pullSecret:\n  name: pull-secret\n",
		"systemd.unified_cgroup_hierarchy=0 cgroup_no_v1=\"all\" maxUnavailable: 10%",
		"-----BEGIN CERTIFICATE-----\nMIIBszCCAVmgAwIBAgIUFakeFakeFake\n-----END CERTIFICATE-----\n",
	} {
		if got := Text(text); got != text {
			t.Errorf("%q became %q", text, got)
		}
	}
}

func TestFingerprintShowsADifferenceButNotAPassword(t *testing.T) {
	alike := map[string]int{}
	for guess := range 10_000 {
		alike[Text(fmt.Sprintf("password=%04d", guess))]++
	}
	if len(alike) != 256 {
		t.Errorf("got %d fingerprints, want 256", len(alike))
	}
	for masked, guesses := range alike {
		if guesses < 15 {
			t.Errorf("%s narrows 10,000 guesses to %d", masked, guesses)
		}
	}
}

func TestFileMasksByPlace(t *testing.T) {
	for path, contents := range map[string]string{
		"/var/lib/kubelet/config.json": `{"auths":{"quay.io":{"username":"` + secret + `"}}}`,
		"/root/.docker/config.json":    "not JSON " + secret,
		"/etc/pki/tls/server.key":      secret,
		"/etc/agent/token":             secret + "\n",
		"/etc/secrets/db":              secret,
		"/etc/blob":                    "\x00\x01" + secret,
	} {
		if masked := File(path, contents); must.Leaks(masked) || File(path, masked) != masked {
			t.Errorf("%s: got %q, then %q", path, masked, File(path, masked))
		}
	}
	if got := File("/var/lib/kubelet/config.json", `{"auths": {"quay.io": {"auth": "x"}}}`); got != `{"auths": {"quay.io": {"auth": "MASKED-2d"}}}` {
		t.Errorf("a pull secret lost its layout: %s", got)
	}
}

func TestAPrivateFileIsMaskedWhole(t *testing.T) {
	for _, test := range []struct {
		path, mode string
		private    bool
	}{
		{"/etc/site.conf", `"mode":384,`, true},
		{"/etc/site.conf", `"mode":416,`, true},
		{"/etc/site.conf", `"mode":0,`, true},
		{"/etc/site.conf", `"mode":420,`, false},
		{"/etc/site.conf", "", false},
		{"/etc/kubernetes/kubelet.conf", `"mode":384,`, false},
		{"/etc/mco/proxy.env", `"mode":0,`, false},
	} {
		for _, member := range []string{`"contents":{"source":"data:,%s"}`, `"append":[{"source":"data:,%s"}]`} {
			entry := fmt.Sprintf(`{%s"path":%q,`+member+`}`, test.mode, test.path, secret)
			if masked := string(Scenario().Ignition("files", []byte(entry))); must.Leaks(masked) == test.private {
				t.Errorf("%s became %s", entry, masked)
			}
		}
	}
}

func TestObjectMasksACopy(t *testing.T) {
	config := &mcfgv1.MachineConfig{Spec: mcfgv1.MachineConfigSpec{KernelArguments: []string{"luks.key=" + secret}}}
	config.Spec.Config.Raw = fmt.Appendf(nil, `{"ignition":{"config":{"merge":[{"httpHeaders":[{"name":"X-Any","value":%[1]q}]}]}},
		"passwd":{"users":[{"name":"core","passwordHash":%[1]q}]},
		"storage":{"luks":[{"keyFile":{"source":"data:,%[1]s"}}],
			"files":[{"path":"/etc/a.key","contents":{"compression":"gzip","source":"data:;base64,%[2]s","verification":{"hash":"sha512-%[1]s"}}}]},
		"systemd":{"units":[{"name":"a.service","contents":"[Service]\nEnvironment=TOKEN=%[1]s\n"}]}}`,
		secret, base64.StdEncoding.EncodeToString(gzipped(secret)))
	for _, object := range []client.Object{
		config,
		&corev1.Secret{Data: map[string][]byte{"any": []byte(secret), "tls.crt": []byte(secret)}, StringData: map[string]string{"b": secret}},
		&corev1.Secret{ObjectMeta: metav1.ObjectMeta{Annotations: map[string]string{corev1.LastAppliedConfigAnnotation: secret}}},
		&corev1.ConfigMap{Data: map[string]string{"install-config": "pullSecret: '{\"auths\":{\"a\":{\"auth\":\"" + secret + "\"}}}'\n"}},
		&corev1.Pod{Spec: corev1.PodSpec{Containers: []corev1.Container{{Env: []corev1.EnvVar{{Name: "PASSWORD", Value: secret}}}}}},
		&configv1.Proxy{Status: configv1.ProxyStatus{HTTPProxy: "u:" + secret + "@proxy"}},
		&mcfgv1.ControllerConfig{Spec: mcfgv1.ControllerConfigSpec{InternalRegistryPullSecret: []byte(secret), CloudProviderConfig: "password=" + secret}},
	} {
		masked, err := json.Marshal(Object(object, Scenario()))
		if err != nil || must.Leaks(string(masked)) {
			t.Errorf("%T: got %s, %v", object, masked, err)
		}
		if original, _ := json.Marshal(object); !must.Leaks(string(original)) {
			t.Errorf("%T: the original changed", object)
		}
	}
}

func TestTextMasksWhatItCannotOpen(t *testing.T) {
	bomb := "data:;base64," + base64.StdEncoding.EncodeToString(gzipped(strings.Repeat(" ", maxInflated)+"token="+secret))
	deep := "token=" + secret
	for range maxDepth + 2 {
		deep = base64.StdEncoding.EncodeToString([]byte(deep))
	}
	for _, text := range []string{bomb, deep} {
		if masked := Text(text); masked == text || must.Leaks(masked) {
			t.Errorf("%.40s… is not masked", text)
		}
	}
}

func FuzzText(f *testing.F) {
	for _, carrier := range carriers {
		f.Add(carrier)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if strings.Contains(text, secret) {
			t.Skip("the marker is the test's own")
		}
		if masked := Text("token: " + secret + "\n" + text); strings.Contains(masked, secret) {
			t.Errorf("what follows a secret unmasked it: %q", masked)
		}
		if raw := []byte(text); json.Valid(raw) && !json.Valid(Origins{}.Ignition("", raw)) {
			t.Errorf("%q is no longer JSON", Origins{}.Ignition("", raw))
		}
	})
}
