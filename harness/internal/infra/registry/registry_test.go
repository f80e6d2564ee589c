package registry

import (
	"archive/tar"
	"compress/gzip"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	oci "github.com/opencontainers/image-spec/specs-go/v1"
	imagev1 "github.com/openshift/api/image/v1"

	"github.com/mcosim/mcosim/internal/manifest"
	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/internal/must"
	"github.com/mcosim/mcosim/internal/release"
	"github.com/mcosim/mcosim/sim/installer"
)

// The test reads the release as a controller does. One that cannot goes on with the default stream alone, and only logs that.
func TestTheReleaseImageListsBothStreams(t *testing.T) {
	r, err := New(RHEL10)
	must.Do(t, err)
	get := func(reference string) io.Reader {
		_, digest, _ := strings.Cut(reference, "@")
		response := httptest.NewRecorder()
		r.ServeHTTP(response, httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/v2/ocp/any/blobs/"+digest, nil))
		return response.Body
	}
	var manifest oci.Manifest
	must.Do(t, json.NewDecoder(get(r.References.Release)).Decode(&manifest))
	layer, err := gzip.NewReader(get("@" + manifest.Layers[0].Digest.String()))
	must.Do(t, err)
	files := tar.NewReader(layer)
	for name := ""; name != "release-manifests/image-references"; {
		header, err := files.Next()
		must.Do(t, err)
		name = header.Name
	}
	var stream imagev1.ImageStream
	must.Do(t, json.NewDecoder(files).Decode(&stream))

	classes := map[string]int{}
	for _, tag := range stream.Spec.Tags {
		if !strings.HasPrefix(tag.Name, "rhel-coreos") {
			continue
		}
		var image oci.Image
		must.Do(t, json.NewDecoder(get(tag.From.Name)).Decode(&manifest))
		must.Do(t, json.NewDecoder(get("@"+manifest.Config.Digest.String())).Decode(&image))
		classes[image.Config.Labels["io.openshift.os.streamclass"]]++
	}
	if classes[RHEL9] != 2 || classes[RHEL10] != 2 {
		t.Errorf("want an OS and its extensions for each stream, got %v", classes)
	}
}

func TestAClientMustTrustTheChosenSigner(t *testing.T) {
	r, err := New(RHEL9)
	must.Do(t, err)
	profile, err := release.Load("5.0")
	must.Do(t, err)
	for name, trustedBy := range map[string]string{"": "public", "public": "public", "root-ca": "root-ca", "user-ca-bundle": "user-ca-bundle", "unknown": ""} {
		config, err := installer.ParseConfig(manifest.File{Data: installer.SampleConfig("aws")})
		must.Do(t, err)
		address, stop := r.Listen(config.ChooseRegistrySigner(name))
		t.Cleanup(stop)
		assets, err := installer.Generate(profile, config, nil)
		must.Do(t, err)
		for bundle, pem := range map[string][]byte{
			"public":         r.Certificate,
			"root-ca":        mco.ConfigMapValue(mco.RootCA.In(assets.Cluster), mco.RootCAKey),
			"user-ca-bundle": mco.ConfigMapValue(mco.TrustBundle.In(assets.Cluster), mco.BundleKey),
		} {
			roots := x509.NewCertPool()
			roots.AppendCertsFromPEM(pem)
			transport := &http.Transport{Proxy: http.ProxyURL(&url.URL{Host: address}), TLSClientConfig: &tls.Config{RootCAs: roots}, DisableKeepAlives: true}
			request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, "https://"+Host+"/v2/", nil)
			must.Do(t, err)
			response, err := transport.RoundTrip(request)
			if err == nil {
				must.Do(t, response.Body.Close())
			}
			if (err == nil) != (bundle == trustedBy) {
				t.Errorf("with the signer %q, a client that trusts %s got the error %v", name, bundle, err)
			}
		}
	}
}
