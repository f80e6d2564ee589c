package upstream

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	configv1 "github.com/openshift/api/config/v1"
	apiextv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/mcosim/mcosim/harness/internal/infra/controlplane"
	"github.com/mcosim/mcosim/internal/exit"
	"github.com/mcosim/mcosim/internal/mco"
)

// crdFiles are where a folder has its CRDs. Of two for one version of a kind, the first counts.
var crdFiles = []string{"install/*.crd.yaml", "manifests/*.crd.yaml", "vendor/github.com/openshift/api/*/*/zz_generated.crd-manifests/*.crd.yaml"}

// featureSets are those for which a release has CRDs of their own.
var featureSets = []configv1.FeatureSet{configv1.Default, configv1.TechPreviewNoUpgrade, configv1.DevPreviewNoUpgrade, configv1.CustomNoUpgrade}

// crds are a build's CRDs for the kinds that mcosim serves, by feature set.
type crds map[configv1.FeatureSet]controlplane.Definitions

// in takes an old set, such as LatencySensitive, for the default one.
func (c crds) in(set configv1.FeatureSet) controlplane.Definitions {
	if definitions, known := c[set]; known {
		return definitions
	}
	return c[configv1.Default]
}

// has reports whether some feature set has a CRD for the kind.
func (c crds) has(kind *mco.Kind) bool {
	_, found := c[configv1.Default][kind.Resource().String()]
	return found
}

// crdFilesOf returns the files that may define a kind.
func crdFilesOf(folder string, kinds ...*mco.Kind) (files []string) {
	for _, pattern := range crdFiles {
		names, _ := fs.Glob(os.DirFS(folder), pattern)
		for _, name := range names {
			last := name[strings.LastIndex(name, "_")+1:]
			if slices.ContainsFunc(kinds, func(kind *mco.Kind) bool { return strings.HasPrefix(last, kind.Plural) }) {
				files = append(files, filepath.Join(folder, name))
			}
		}
	}
	return files
}

func loadCRDs(folder string) (crds, error) {
	kinds, all := append(mco.Kinds(), watchedKinds...), crds{}
	for _, set := range featureSets {
		all[set] = controlplane.Definitions{}
	}
	for _, file := range crdFilesOf(folder, kinds...) {
		crd, err := readCRD(file)
		if err != nil {
			return nil, err
		}
		if !slices.ContainsFunc(kinds, func(kind *mco.Kind) bool { return kind.Resource().String() == crd.Name }) {
			continue
		}
		for set, definitions := range all {
			switch first := definitions[crd.Name]; {
			case !inPayload(crd, set):
				definitions[crd.Name] = first
			case first == nil:
				definitions[crd.Name] = crd
			default:
				if merged := first.DeepCopy(); controlplane.AddVersion(merged, crd.Spec.Versions[0]) {
					definitions[crd.Name] = merged
				}
			}
		}
	}
	return all, nil
}

func readCRD(file string) (*apiextv1.CustomResourceDefinition, error) {
	crd := &apiextv1.CustomResourceDefinition{}
	data, err := os.ReadFile(file)
	if err == nil {
		err = yaml.Unmarshal(data, crd)
	}
	if err == nil && len(crd.Spec.Versions) == 0 {
		err = errors.New("it defines no version")
	}
	if err != nil {
		return nil, exit.BadInput.Errorf("%s: %w", file, err)
	}
	return crd, nil
}

// inPayload reports whether the cluster-version operator applies an object to a self-managed cluster with this feature set.
func inPayload(object metav1.Object, set configv1.FeatureSet) bool {
	annotations := object.GetAnnotations()
	sets, limited := annotations["release.openshift.io/feature-set"]
	return annotations["include.release.openshift.io/self-managed-high-availability"] == "true" &&
		annotations["release.openshift.io/delete"] == "" &&
		(!limited || slices.Contains(strings.Split(sets, ","), cmp.Or(string(set), "Default")))
}
