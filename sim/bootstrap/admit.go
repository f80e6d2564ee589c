package bootstrap

import (
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"reflect"
	"slices"

	configv1 "github.com/openshift/api/config/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/mcosim/mcosim/internal/manifest"
	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/internal/release"
)

// The programs that read every file of the folder, in the order in which they run.
const (
	Bootkube         = "bootkube"
	MCOBootstrap     = "the MCO's bootstrap"
	ClusterBootstrap = "cluster-bootstrap"
)

// Stop is a file on which the bootstrap host gives up.
type Stop struct {
	File    string `json:"file"`
	Program string `json:"program"`
	Reason  string `json:"reason"`
	Cure    string `json:"cure"`
}

func (s Stop) Error() string { return fmt.Sprintf("%s: %s stops: %s", s.File, s.Program, s.Reason) }

// Admit returns the files that end the install, whatever their kinds. The rules are those of
// library-go: ValidateManifestPredictability for bootkube, and pkg/assets/create for cluster-bootstrap.
func Admit(p *release.Profile, files []manifest.File) []Stop {
	var stops []Stop
	seen := map[identity]manifest.Document{}
	for _, file := range slices.SortedStableFunc(slices.Values(files), byName) {
		documents, err := manifest.Parse(file)
		if stop := undecodable(p, file, documents, err); stop != nil {
			stops = append(stops, *stop)
			continue
		}
		first := documents[0]
		id := identity{first.GVK.GroupKind(), first.Namespace, first.Name}
		if twin, taken := seen[id]; !taken {
			seen[id] = first
		} else if p.Installer.BootkubeChecksManifests && !sameValues(twin, first) {
			stops = append(stops, conflict(twin, first))
		}
	}
	return stops
}

type identity struct {
	schema.GroupKind
	namespace, name string
}

func undecodable(p *release.Profile, file manifest.File, documents []manifest.Document, err error) *Stop {
	// firstOf names the program that stops in a release whose bootkube lets the file through.
	firstOf := func(otherwise string) string {
		if p.Installer.BootkubeChecksManifests {
			return Bootkube
		}
		return otherwise
	}
	const moveOut = "Move it out of the installer's folders, or make it a manifest with an apiVersion and a kind."
	kindless := slices.IndexFunc(documents, func(d manifest.Document) bool { return d.GVK.Kind == "" })
	switch {
	case err != nil && !errors.Is(err, manifest.ErrNotManifest):
		return &Stop{file.Name, firstOf(MCOBootstrap), err.Error(), "Correct the file."}
	case err != nil || kindless == 0:
		return &Stop{file.Name, firstOf(MCOBootstrap), "the file has no kind, so it cannot be decoded", moveOut}
	case len(documents) == 0:
		return &Stop{file.Name, firstOf(ClusterBootstrap), "the file holds no object", "Remove the file."}
	case manifest.StartsEmpty(file):
		return &Stop{file.Name, firstOf(ClusterBootstrap), "its first document is empty", "Remove all that comes before the first object."}
	case documents[0].Listed:
		return &Stop{file.Name, ClusterBootstrap, "the file is a List, and it takes only single objects", "Give each item a file of its own."}
	case kindless > 0:
		reason := fmt.Sprintf("the document at line %d has no kind", documents[kindless].Line)
		return &Stop{file.Name, MCOBootstrap, reason, "Remove that document."}
	}
	return nil
}

func sameValues(a, b manifest.Document) bool {
	// Every FeatureGate is written anew, with one status, before they are compared.
	var gates [2]configv1.FeatureGate
	if a.GVK.Kind == "FeatureGate" && a.Decode(&gates[0]) == nil && b.Decode(&gates[1]) == nil {
		return mco.Equal(gates[0].ObjectMeta, gates[1].ObjectMeta) && mco.Equal(gates[0].Spec, gates[1].Spec)
	}
	var values [2]any
	return json.Unmarshal(a.JSON, &values[0]) == nil && json.Unmarshal(b.JSON, &values[1]) == nil && reflect.DeepEqual(values[0], values[1])
}

// conflict blames the user's file, where the other is one that the installer must keep.
func conflict(kept, other manifest.Document) Stop {
	if isInstallers(other) {
		kept, other = other, kept
	}
	stop := Stop{
		File: other.File, Program: Bootkube,
		Reason: fmt.Sprintf("it and %s both set %s/%s, but have different values", kept.File, other.GVK.Kind, other.Name),
		Cure:   "Merge the two objects into one, or give one another name.",
	}
	switch {
	case kept.File == mco.FeatureGateFile:
		stop.Cure = "Remove it, and set featureSet in the install-config or edit the installer's " + kept.File + "."
	case isInstallers(kept):
		stop.Cure = "Remove it, and make the change in the installer's " + kept.File + "."
	}
	return stop
}

// isInstallers reports whether a document is in a file that other programs open by name.
func isInstallers(d manifest.Document) bool {
	numbered, _ := path.Match("manifests/cluster-*-0[12]-config.y*ml", d.File)
	return numbered || slices.Contains([]string{mco.FeatureGateFile, mco.PullSecretFile, mco.TrustBundleFile, mco.CloudConfigFile}, d.File)
}
