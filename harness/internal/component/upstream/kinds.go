package upstream

import (
	"regexp"
	"slices"

	configv1 "github.com/openshift/api/config/v1"
	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	operatorv1 "github.com/openshift/api/operator/v1"
	apiextv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/internal/synclog"
)

// watchedKinds are those that today's builds watch and the model has no use for.
// Without its CRD, a part of a program waits in silence while the rest goes on.
var watchedKinds = []*mco.Kind{
	{GVK: mcfgv1.GroupVersion.WithKind("MachineOSConfig"), Plural: "machineosconfigs", HasStatus: true, WasAlpha: true},
	{GVK: mcfgv1.GroupVersion.WithKind("MachineOSBuild"), Plural: "machineosbuilds", HasStatus: true, WasAlpha: true},
	{GVK: mcfgv1.GroupVersion.WithKind("MachineConfigNode"), Plural: "machineconfignodes", HasStatus: true, WasAlpha: true},
	{GVK: mcfgv1.GroupVersion.WithKind("PinnedImageSet"), Plural: "pinnedimagesets", HasStatus: true, WasAlpha: true},
	{GVK: mcfgv1.GroupVersion.WithKind("OSImageStream"), Plural: "osimagestreams", HasStatus: true},
	{GVK: mcfgv1.GroupVersion.WithKind("InternalReleaseImage"), Plural: "internalreleaseimages", HasStatus: true},
	{GVK: configv1.GroupVersion.WithKind("CRIOCredentialProviderConfig"), Plural: "criocredentialproviderconfigs", HasStatus: true},
	{GVK: machineKind("v1beta1", "MachineSet"), Plural: "machinesets", Namespaced: true, HasStatus: true},
	{GVK: machineKind("v1", "ControlPlaneMachineSet"), Plural: "controlplanemachinesets", Namespaced: true, HasStatus: true},
}

func machineKind(version, kind string) schema.GroupVersionKind {
	return schema.GroupVersionKind{Group: "machine.openshift.io", Version: version, Kind: kind}
}

// missingKindLine is an informer's complaint about a custom kind.
var missingKindLine = regexp.MustCompile(`[Ff]ailed to list \*?(v\w+)\.(\w+): the server could not find the requested resource ` +
	`\(get (\w+)\.([\w.-]+\.(?:openshift|x-k8s)\.io)\)`)

// missingKind returns the kind that a log message asks for, or nil. This is how
// a build gets a kind that is newer than mcosim.
func missingKind(line synclog.Line) *mco.Kind {
	found := missingKindLine.FindStringSubmatch(line.Message)
	if found == nil {
		return nil
	}
	return &mco.Kind{
		GVK: schema.GroupVersionKind{Group: found[4], Version: found[1], Kind: found[2]}, Plural: found[3], HasStatus: true,
		// The log does not tell the scope. A namespaced kind can be listed either way, so that is the safer guess.
		Namespaced: !slices.Contains([]string{mcfgv1.GroupName, configv1.GroupName, operatorv1.GroupName}, found[4]),
	}
}

// takeScope corrects a kind's scope by its CRD, if the folder is a checkout that has that.
func (f *folder) takeScope(kind *mco.Kind) {
	for _, file := range crdFilesOf(f.Path, kind) {
		if crd, err := readCRD(file); err == nil && crd.Name == kind.Resource().String() {
			kind.Namespaced = crd.Spec.Scope == apiextv1.NamespaceScoped
		}
	}
}
