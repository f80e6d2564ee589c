package registry

import (
	"archive/tar"
	"compress/gzip"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	oci "github.com/opencontainers/image-spec/specs-go/v1"
	imagev1 "github.com/openshift/api/image/v1"
)

// The test reads the release as a controller does. One that cannot goes on with the default stream alone, and only logs that.
func TestTheReleaseImageListsBothStreams(t *testing.T) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	r, err := New(RHEL10)
	must(err)
	get := func(reference string) io.Reader {
		_, digest, _ := strings.Cut(reference, "@")
		response := httptest.NewRecorder()
		r.ServeHTTP(response, httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/v2/ocp/any/blobs/"+digest, nil))
		return response.Body
	}
	var manifest oci.Manifest
	must(json.NewDecoder(get(r.References.Release)).Decode(&manifest))
	layer, err := gzip.NewReader(get("@" + manifest.Layers[0].Digest.String()))
	must(err)
	files := tar.NewReader(layer)
	for name := ""; name != "release-manifests/image-references"; {
		header, err := files.Next()
		must(err)
		name = header.Name
	}
	var stream imagev1.ImageStream
	must(json.NewDecoder(files).Decode(&stream))

	classes := map[string]int{}
	for _, tag := range stream.Spec.Tags {
		var image oci.Image
		must(json.NewDecoder(get(tag.From.Name)).Decode(&manifest))
		must(json.NewDecoder(get("@" + manifest.Config.Digest.String())).Decode(&image))
		classes[image.Config.Labels["io.openshift.os.streamclass"]]++
	}
	if classes[RHEL9] != 2 || classes[RHEL10] != 2 {
		t.Errorf("want an OS and its extensions for each stream, got %v", classes)
	}
}
