// Package installtest sets up sample installs for the model's tests.
package installtest

import (
	"encoding/json"
	"math/rand/v2"
	"testing"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	clienttesting "k8s.io/client-go/testing"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	"sigs.k8s.io/yaml"

	"github.com/mcosim/mcosim/internal/manifest"
	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/internal/must"
	"github.com/mcosim/mcosim/internal/release"
	"github.com/mcosim/mcosim/sim/bootstrap"
	"github.com/mcosim/mcosim/sim/installer"
	"github.com/mcosim/mcosim/sim/render"
)

// Install describes an install. Values and Config are YAML merge patches on the
// release and on the sample install-config.
type Install struct {
	Release, Values  string
	Platform, Config string
	// Manifests is the text of the user's file manifests/user.yaml.
	Manifests string
}

// Generate runs the installer, by default for platform none.
func (in Install) Generate(t testing.TB) (*release.Profile, installer.Assets) {
	t.Helper()
	if in.Platform == "" {
		in.Platform = "none"
	}
	p, err := release.Load(in.Release, patch(t, in.Values))
	must.Do(t, err)
	data, err := jsonpatch.MergePatch(installer.SampleConfig(in.Platform), patch(t, in.Config))
	must.Do(t, err)
	config, err := installer.ParseConfig(manifest.File{Name: "install-config.yaml", Data: data})
	must.Do(t, err)
	assets, err := installer.Generate(p, config, Manifests(t, "manifests/user.yaml", in.Manifests))
	must.Do(t, err)
	return p, assets
}

// Manifests returns the objects of one file.
func Manifests(t testing.TB, file, text string) []installer.Manifest {
	t.Helper()
	documents, err := manifest.Parse(manifest.File{Name: file, Data: []byte(text)})
	must.Do(t, err)
	var manifests []installer.Manifest
	for _, document := range documents {
		object, err := document.Object()
		must.Do(t, err)
		manifests = append(manifests, installer.Manifest{File: file, Object: object})
	}
	return manifests
}

// Bootstrap runs both stages of the bootstrap host.
func Bootstrap(p *release.Profile, extras render.Extras, manifests []installer.Manifest) (bootstrap.Output, error) {
	files, err := installer.Files(manifests)
	if err == nil {
		files, err = bootstrap.Prepare(p, files)
	}
	if err != nil {
		return bootstrap.Output{}, err
	}
	return bootstrap.Render(p, extras, files, rand.New(rand.NewPCG(1, 2)))
}

// Cluster returns an API that holds these objects, with their status.
func Cluster(objects ...client.Object) client.Client {
	// The default tracker manages fields, and is slow to set up.
	tracker := clienttesting.NewObjectTracker(mco.Scheme(), serializer.NewCodecFactory(mco.Scheme()).UniversalDecoder())
	builder := fake.NewClientBuilder().WithScheme(mco.Scheme()).WithObjectTracker(tracker)
	for _, object := range objects {
		builder.WithObjects(mco.Copy(object))
		if mco.KindOf(object).HasStatus {
			builder.WithStatusSubresource(object)
		}
	}
	return builder.Build()
}

func patch(t testing.TB, text string) json.RawMessage {
	t.Helper()
	if text == "" {
		text = "{}"
	}
	data, err := yaml.YAMLToJSON([]byte(text))
	must.Do(t, err)
	return data
}
