package upstream

import (
	"regexp"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/mcosim/mcosim/internal/mco"
)

// watchedKinds are those that today's builds watch and the model has no use for.
// Without its CRD, a part of a program waits in silence while the rest goes on.
var watchedKinds = []*mco.Kind{
	{GVK: mcfgv1.GroupVersion.WithKind("MachineOSConfig"), Plural: "machineosconfigs", HasStatus: true},
	{GVK: mcfgv1.GroupVersion.WithKind("MachineOSBuild"), Plural: "machineosbuilds", HasStatus: true},
	{GVK: mcfgv1.GroupVersion.WithKind("MachineConfigNode"), Plural: "machineconfignodes", HasStatus: true},
	{GVK: mcfgv1.GroupVersion.WithKind("PinnedImageSet"), Plural: "pinnedimagesets", HasStatus: true},
	{GVK: mcfgv1.GroupVersion.WithKind("OSImageStream"), Plural: "osimagestreams", HasStatus: true},
	{GVK: mcfgv1.GroupVersion.WithKind("InternalReleaseImage"), Plural: "internalreleaseimages", HasStatus: true},
}

// missingKindLine is an informer's complaint about a kind of the groups that configure machines.
var missingKindLine = regexp.MustCompile(`[Ff]ailed to list \*?(v\w+)\.(\w+): the server could not find the requested resource ` +
	`\(get (\w+)\.((?:machineconfiguration|config|operator)\.openshift\.io)\)`)

// missingKind returns the kind that a log message asks for, or nil. This is how
// a build gets a kind that is newer than mcosim.
func missingKind(message string) *mco.Kind {
	found := missingKindLine.FindStringSubmatch(message)
	if found == nil {
		return nil
	}
	return &mco.Kind{GVK: schema.GroupVersionKind{Group: found[4], Version: found[1], Kind: found[2]}, Plural: found[3], HasStatus: true}
}
