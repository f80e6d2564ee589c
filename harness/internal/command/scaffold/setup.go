package scaffold

import (
	"context"
	"encoding/json"
	"slices"

	jsonpatch "github.com/evanphx/json-patch/v5"
	configv1 "github.com/openshift/api/config/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/mcosim/mcosim/harness/internal/scenario"
	"github.com/mcosim/mcosim/internal/manifest"
	"github.com/mcosim/mcosim/internal/mask"
	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/sim/installer"
)

// maxWorkers keeps a scenario quick. Install drift does not depend on their number.
const maxWorkers = 3

// configPatch returns how an install-config differs from the sample, masked. The sample's
// pull secret and SSH key replace the user's.
func configPatch(config installer.Config) (scenario.Raw, error) {
	sampleJSON := installer.SampleConfig(config.PlatformName())
	sample, err := installer.ParseConfig(manifest.File{Name: "the sample install-config", Data: sampleJSON})
	if err != nil {
		return nil, err
	}
	config.PullSecret = sample.PullSecret
	if config.SSHKey != "" {
		config.SSHKey = sample.SSHKey
	}
	config.Compute = slices.Clone(config.Compute)
	for i, pool := range config.Compute {
		config.Compute[i].Replicas = new(min(*pool.Replicas, maxWorkers))
	}
	data, err := json.Marshal(config)
	if err != nil {
		return nil, err
	}
	patch, err := jsonpatch.CreateMergePatch(sampleJSON, data)
	if err != nil || string(patch) == "{}" {
		return nil, err
	}
	return mask.Origins{}.JSON(patch), nil
}

// publishable drops the Secrets and masks the other manifests. An edit of one of
// the installer's objects goes into the installer's file.
func publishable(manifests, generated []installer.Manifest, origins mask.Origins) []installer.Manifest {
	var kept []installer.Manifest
	for _, m := range manifests {
		if _, secret := m.Object.(*corev1.Secret); secret {
			continue
		}
		if i := slices.IndexFunc(generated, sameObject(m.Object)); i >= 0 && !m.Beside {
			m.File, m.Later = generated[i].File, false
		}
		if m.Later && !slices.ContainsFunc(kept, func(earlier installer.Manifest) bool { return earlier.File == m.File }) {
			// It stands in for the file's first document, whose kind the model lacks.
			first := &corev1.ConfigMap{}
			first.Namespace, first.Name = mco.ConfigNamespace, "before-"+m.Object.GetName()
			kept = append(kept, installer.Manifest{File: m.File, Object: first})
		}
		kept = append(kept, installer.Manifest{File: m.File, Object: asManifest(m.Object, origins).Object})
	}
	return kept
}

func sameObject(object client.Object) func(installer.Manifest) bool {
	return func(m installer.Manifest) bool { return mco.RefOf(m.Object) == mco.RefOf(object) }
}

// asManifest masks an object, and drops what it picked up by living in a cluster.
func asManifest(original client.Object, origins mask.Origins) scenario.Object {
	object := mask.Object(original, origins)
	mco.ClearServerFields(object)
	object.SetOwnerReferences(nil)
	object.SetFinalizers(nil)
	return scenario.Object{Object: object}
}

func inFiles(s scenario.Scenario, manifests []installer.Manifest) scenario.Scenario {
	s.Install.Manifests, s.Install.Files = nil, nil
	for _, m := range manifests {
		if s.Install.Files == nil {
			s.Install.Files = map[string][]scenario.Object{}
		}
		s.Install.Files[m.File] = append(s.Install.Files[m.File], scenario.Object{Object: m.Object})
	}
	return s
}

func inList(s scenario.Scenario, manifests []installer.Manifest) scenario.Scenario {
	s.Install.Manifests, s.Install.Files = nil, nil
	for _, m := range manifests {
		s.Install.Manifests = append(s.Install.Manifests, scenario.Object{Object: m.Object})
	}
	return s
}

// simplify drops the installer's own manifests, and then the file names, as far
// as the outcome stays the same.
func simplify(ctx context.Context, s scenario.Scenario, manifests []installer.Manifest, want trial) scenario.Scenario {
	same := func(candidate scenario.Scenario) bool {
		got, err := try(ctx, bugOf(candidate), want.pool)
		return err == nil && got.sameAs(want)
	}
	generated := generatedManifests(bugOf(s))
	isStock := func(m installer.Manifest) bool { return isInstallers(m.Object, generated) }
	if own := slices.DeleteFunc(slices.Clone(manifests), isStock); same(inFiles(s, own)) {
		manifests = own
	}
	for i, m := range slices.Backward(manifests) {
		if without := slices.Delete(slices.Clone(manifests), i, i+1); isStock(m) && same(inFiles(s, without)) {
			manifests = without
		}
	}
	if listed := inList(s, manifests); same(listed) {
		return listed
	}
	return inFiles(s, manifests)
}

// isInstallers tells the installer's objects from a user's. A real installer writes
// many ConfigMaps that the model's does not.
func isInstallers(object client.Object, generated []installer.Manifest) bool {
	switch object.(type) {
	case *corev1.ConfigMap:
		return true
	case *configv1.FeatureGate:
		return hasEmptySpec(object)
	}
	return slices.ContainsFunc(generated, sameObject(object))
}

// generatedManifests returns what the installer writes from the install-config alone.
func generatedManifests(c scenario.Case) []installer.Manifest {
	profile, err := c.Profile()
	if err != nil {
		return nil
	}
	config, err := c.InstallConfig()
	if err != nil {
		return nil
	}
	assets, _ := installer.Generate(profile, config, nil) // on failure there are none
	return assets.Bootstrap
}
