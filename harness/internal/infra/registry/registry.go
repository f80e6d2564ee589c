// Package registry is just enough of an image registry for a real build to find a release's OS images in.
package registry

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"io"
	"log"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"path"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing/fstest"

	"github.com/opencontainers/go-digest"
	"github.com/opencontainers/image-spec/specs-go"
	oci "github.com/opencontainers/image-spec/specs-go/v1"
	imagev1 "github.com/openshift/api/image/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"

	"github.com/mcosim/mcosim/internal/loopback"
)

// Host is the name that the payload's images have.
const Host = "registry.example.com"

// The OS streams.
const (
	RHEL9  = "rhel-9"
	RHEL10 = "rhel-10"
)

// References name images by their true digests. The JSON is that of release.Payload.
type References struct {
	Release    string `json:"releaseImage"`
	OS         string `json:"osImage"`
	Extensions string `json:"extensionsImage"`
}

// Registry holds a release image, and an OS and an extensions image for each stream.
type Registry struct {
	// References has the OS of the default stream.
	References References
	// ImageStream lists the release's OS images, and the image that marks it as a release's list.
	ImageStream []byte
	// Certificate stands for a public CA, which every client is to trust. It is PEM.
	Certificate []byte

	keyPair tls.Certificate
	// mu guards blobs once there is a payload, to which a request can add.
	mu         sync.Mutex
	blobs      map[digest.Digest]blob
	hasPayload bool
}

type blob struct {
	mediaType string
	data      []byte
}

// New builds the images. Their digests are the same in every run.
func New(defaultStream string) (*Registry, error) {
	r := &Registry{blobs: map[digest.Digest]blob{}}
	tags := map[string]string{}
	for stream, tag := range map[string]string{RHEL9: "rhel-coreos", RHEL10: "rhel-coreos-10"} {
		const class = "io.openshift.os.streamclass"
		tags[tag] = r.addImage(tag, map[string]string{class: stream, "containers.bootc": "1"}, "", nil)
		tags[tag+"-extensions"] = r.addImage(tag+"-extensions", map[string]string{class: stream, "io.openshift.os.extensions": "true"}, "", nil)
		if stream == defaultStream {
			r.References.OS, r.References.Extensions = tags[tag], tags[tag+"-extensions"]
		}
	}
	tags["machine-config-operator"] = Host + "/ocp/machine-config-operator:latest"
	r.ImageStream = ImageReferences(tags)
	r.References.Release = r.addImage("release", map[string]string{"io.openshift.release": "mcosim"},
		"release-manifests/image-references", r.ImageStream)

	certificate, key, err := loopback.SelfSigned(Host)
	if err == nil {
		r.Certificate = certificate
		r.keyPair, err = tls.X509KeyPair(certificate, key)
	}
	return r, err
}

// AddPayload adds images of these names, and returns all references by name. From then on the tag
// latest of any name exists too, which stands for an image that only a build knows. Call it before Listen.
func (r *Registry) AddPayload(names []string) map[string]string {
	r.hasPayload = true
	images := map[string]string{"release": r.References.Release, "rhel-coreos": r.References.OS, "rhel-coreos-extensions": r.References.Extensions}
	for _, name := range names {
		images[name] = r.addPayloadImage(name)
	}
	return images
}

func (r *Registry) addPayloadImage(name string) string {
	labels := map[string]string{"name": name}
	if strings.HasSuffix(name, "-operator") {
		labels["io.openshift.release.operator"] = "true"
	}
	return r.addImage(name, labels, "", nil)
}

// ImageReferences returns the file in which a payload lists its images by tag.
func ImageReferences(tags map[string]string) []byte {
	stream := imagev1.ImageStream{TypeMeta: metav1.TypeMeta{APIVersion: imagev1.GroupVersion.String(), Kind: "ImageStream"}}
	for _, tag := range slices.Sorted(maps.Keys(tags)) {
		stream.Spec.Tags = append(stream.Spec.Tags, imagev1.TagReference{Name: tag, From: &corev1.ObjectReference{Kind: "DockerImage", Name: tags[tag]}})
	}
	return encode(stream)
}

// addImage adds an image whose one layer has one file or none, and returns its reference.
func (r *Registry) addImage(name string, labels map[string]string, file string, contents []byte) string {
	var archive bytes.Buffer
	writer := tar.NewWriter(&archive)
	if file != "" {
		utilruntime.Must(writer.AddFS(fstest.MapFS{file: {Data: contents, Mode: 0o644}}))
	}
	utilruntime.Must(writer.Close())
	// The controller reads no layer that is not compressed.
	var compressed bytes.Buffer
	compressor := gzip.NewWriter(&compressed)
	_, err := compressor.Write(archive.Bytes())
	utilruntime.Must(errors.Join(err, compressor.Close()))
	layer := r.add(oci.MediaTypeImageLayerGzip, compressed.Bytes())
	config := r.add(oci.MediaTypeImageConfig, encode(oci.Image{
		Platform: oci.Platform{OS: "linux", Architecture: runtime.GOARCH},
		Config:   oci.ImageConfig{Labels: labels},
		RootFS:   oci.RootFS{Type: "layers", DiffIDs: []digest.Digest{digest.FromBytes(archive.Bytes())}},
	}))
	manifest := r.add(oci.MediaTypeImageManifest, encode(oci.Manifest{
		Versioned: specs.Versioned{SchemaVersion: 2}, MediaType: oci.MediaTypeImageManifest, Config: config, Layers: []oci.Descriptor{layer},
	}))
	return Host + "/ocp/" + name + "@" + manifest.Digest.String()
}

func (r *Registry) add(mediaType string, data []byte) oci.Descriptor {
	descriptor := oci.Descriptor{MediaType: mediaType, Digest: digest.FromBytes(data), Size: int64(len(data))}
	r.blobs[descriptor.Digest] = blob{mediaType, data}
	return descriptor
}

func encode[T any](value T) []byte {
	data, err := json.Marshal(value)
	utilruntime.Must(err)
	return data
}

func (r *Registry) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	if request.URL.Path == "/v2/" {
		return
	}
	found, ok := r.find(request.URL.Path)
	if !ok {
		http.NotFound(w, request)
		return
	}
	w.Header().Set("Content-Type", found.mediaType)
	_, _ = w.Write(found.data)
}

func (r *Registry) find(urlPath string) (blob, bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	wanted := path.Base(urlPath)
	if isLatest, _ := path.Match("/v2/ocp/*/manifests/latest", urlPath); isLatest && r.hasPayload {
		_, wanted, _ = strings.Cut(r.addPayloadImage(strings.Split(urlPath, "/")[3]), "@")
	}
	found, ok := r.blobs[digest.Digest(wanted)]
	return found, ok
}

// signedBy returns the registry's key pair with a certificate from signer, or as it is if signer is nil.
func (r *Registry) signedBy(signer *tls.Certificate) tls.Certificate {
	if signer == nil {
		return r.keyPair
	}
	parent, err := x509.ParseCertificate(signer.Certificate[0])
	utilruntime.Must(err)
	template := *r.keyPair.Leaf
	template.SignatureAlgorithm = x509.UnknownSignatureAlgorithm // the signer's key decides
	signed, err := x509.CreateCertificate(rand.Reader, &template, parent, template.PublicKey, signer.PrivateKey)
	utilruntime.Must(err)
	return tls.Certificate{Certificate: [][]byte{signed}, PrivateKey: r.keyPair.PrivateKey}
}

// Listen serves the registry behind an HTTP proxy on loopback, and returns the
// proxy's address. Whatever host a client asks the proxy for, it gets this registry.
// With a signer, a client has to trust that CA instead of Certificate.
func (r *Registry) Listen(signer *tls.Certificate) (address string, stop func()) {
	server := httptest.NewUnstartedServer(r)
	server.TLS = &tls.Config{Certificates: []tls.Certificate{r.signedBy(signer)}}
	server.Config.ErrorLog = log.New(io.Discard, "", 0) // a client that wanted a mirror refuses the certificate
	server.StartTLS()
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if request.Method != http.MethodConnect {
			http.Error(w, "only the registry is behind this proxy", http.StatusForbidden)
		} else if client, _, err := http.NewResponseController(w).Hijack(); err == nil {
			_, _ = io.WriteString(client, "HTTP/1.1 200 OK\r\n\r\n")
			loopback.Join(client, func() (net.Conn, error) { return net.Dial("tcp", server.Listener.Addr().String()) })
		}
	}))
	return proxy.Listener.Addr().String(), func() { proxy.Close(); server.Close() }
}
