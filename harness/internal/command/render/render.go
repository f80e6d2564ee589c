// Package render merges a user's own MachineConfig files as a release's
// renderer would, and so gives the name that a real cluster gives.
package render

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/mcosim/mcosim/internal/exit"
	"github.com/mcosim/mcosim/internal/manifest"
	"github.com/mcosim/mcosim/internal/mask"
	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/internal/prose"
	"github.com/mcosim/mcosim/internal/release"
	"github.com/mcosim/mcosim/sim/render"
)

// Request says what to render.
type Request struct {
	Profile *release.Profile
	Pool    string
	// The images default to those of a ControllerConfig among the files, or else of a rendered config.
	OSImage, ExtensionsImage string
}

// Result is a rendered config and what went into it.
type Result struct {
	Config *mcfgv1.MachineConfig
	// Masked is Config without its secrets, and without the contents of the user's own files and units.
	Masked *mcfgv1.MachineConfig
	// Sources names the MachineConfigs that were merged, in order.
	Sources []string
	// Unmerged describes the objects that would make MachineConfigs in a cluster.
	Unmerged []string
	// Skipped names what a folder holds that is no manifest.
	Skipped []string
	// Doubts say why the name cannot be the one that a cluster gives.
	Doubts []string
	// Unverified says that neither the inputs nor a real renderer of the release bear the name out.
	Unverified bool
}

// Files renders the MachineConfigs in files and folders. Its errors are bad input.
func Files(request Request, paths ...string) (*Result, error) {
	in, err := read(paths)
	if err != nil {
		return nil, err
	}
	if len(mco.All[*mcfgv1.MachineConfig](in.objects)) == 0 {
		return nil, exit.BadInput.Errorf("%s: found no object of kind MachineConfig", strings.Join(paths, ", "))
	}
	selected, err := in.selectFor(request.Pool)
	if err != nil {
		return nil, err
	}
	config, sources, err := render.Merge(request.Profile, request.Pool, in.controllerConfig(request), selected)
	if blamed, ok := errors.AsType[*render.ConfigError](err); ok {
		culprit := mco.Find[*mcfgv1.MachineConfig](in.objects, blamed.MachineConfig)
		return nil, exit.BadInput.Errorf("%s: %w", in.where[culprit], err)
	}
	if err != nil {
		return nil, exit.BadInput.Wrap(err)
	}
	// The annotations name the model's build, which means nothing beside real files.
	config.Annotations = nil
	merged := &Result{Config: config, Sources: sources, Unmerged: in.unmerged, Skipped: in.skipped}
	merged.Masked = mask.Object(config, mask.OriginsOf(nil, selected))
	if !in.confirms(request.Pool, config.Name) {
		merged.Doubts, merged.Unverified = in.doubts(request, merged), !slices.Contains(VerifiedReleases(), request.Profile.Name)
	}
	return merged, nil
}

type inputs struct {
	objects  mco.Objects
	where    map[client.Object]string
	unmerged []string
	skipped  []string
}

func mergedKinds() []string {
	return []string{"MachineConfig", "MachineConfigPool", "ControllerConfig"}
}

// producerInputs are the kinds of other groups that a user might expect to take effect.
func producerInputs() []string {
	return []string{"FeatureGate", "PerformanceProfile", "ImageContentSourcePolicy", "ImageDigestMirrorSet", "ImageTagMirrorSet"}
}

func read(paths []string) (*inputs, error) {
	documents, skipped, err := manifest.Read(paths...)
	if err != nil {
		return nil, err
	}
	in := &inputs{where: map[client.Object]string{}, skipped: skipped}
	seen := map[mco.Ref]string{}
	for _, document := range documents {
		kind := document.GVK.Kind
		switch ours := document.GVK.Group == mcfgv1.GroupName; {
		case slices.Contains(mergedKinds(), kind):
		case ours && (kind == "" || strings.EqualFold(kind, prose.Nearest(kind, mergedKinds()))):
			return nil, document.Errorf("kind", "want one of %s", strings.Join(mergedKinds(), ", "))
		case ours || slices.Contains(producerInputs(), kind):
			in.unmerged = append(in.unmerged, kind+" "+document.Name+" ("+document.Where()+")")
			continue
		default:
			continue
		}
		object, err := decode(document)
		if err != nil {
			return nil, err
		}
		ref := mco.RefOf(object)
		if first, twice := seen[ref]; twice {
			return nil, exit.BadInput.Errorf("%s: %s %s is also at %s; a cluster can hold only one", document.Where(), document.GVK.Kind, document.Name, first)
		}
		seen[ref], in.where[object] = document.Where(), document.Where()
		in.objects = append(in.objects, object)
	}
	return in, nil
}

func decode(document manifest.Document) (client.Object, error) {
	object, err := document.Object()
	switch {
	case err != nil:
		return nil, err
	case object == nil:
		return nil, document.Errorf("apiVersion", "that of a %s must be %s", document.GVK.Kind, mcfgv1.GroupVersion)
	case object.GetName() == "":
		return nil, document.Errorf("metadata.name", "the %s has none", document.GVK.Kind)
	}
	return object, nil
}

// selectFor goes by the selector of the pool of that name, or else by the role label.
func (in *inputs) selectFor(name string) ([]*mcfgv1.MachineConfig, error) {
	configs := mco.All[*mcfgv1.MachineConfig](in.objects)
	if pool := mco.Find[*mcfgv1.MachineConfigPool](in.objects, name); pool != nil {
		selected, err := render.Select(pool, configs)
		if err == nil && len(selected) == 0 {
			err = errors.New("its machineConfigSelector matches none of the MachineConfigs")
		}
		if err != nil {
			return nil, exit.BadInput.Errorf("%s: MachineConfigPool %s: %w", in.where[pool], name, err)
		}
		return selected, nil
	}
	byRole := map[string][]*mcfgv1.MachineConfig{}
	for _, config := range configs {
		if role := config.Labels[mco.RoleLabel]; role != "" {
			byRole[role] = append(byRole[role], config)
		}
	}
	if byRole[name] != nil {
		return byRole[name], nil
	}
	if len(byRole) == 0 {
		return nil, exit.BadInput.Errorf("no MachineConfig has the label %s, and there is no pool %s among the inputs", mco.RoleLabel, name)
	}
	known := slices.Sorted(maps.Keys(byRole))
	for _, pool := range mco.All[*mcfgv1.MachineConfigPool](in.objects) {
		if byRole[pool.Name] == nil {
			known = append(known, pool.Name)
		}
	}
	return nil, exit.BadInput.Errorf("no MachineConfig has the label %s=%s: %w", mco.RoleLabel, name, prose.Unknown("pool", name, known))
}

func (in *inputs) controllerConfig(request Request) *mcfgv1.ControllerConfig {
	var spec mcfgv1.ControllerConfigSpec
	if given := mco.All[*mcfgv1.ControllerConfig](in.objects); len(given) > 0 {
		spec = given[0].Spec
	} else if rendered := in.rendered(request.Pool); rendered != nil {
		spec.OSImageURL, spec.BaseOSContainerImage = rendered.Spec.OSImageURL, rendered.Spec.OSImageURL
		spec.BaseOSExtensionsContainerImage = rendered.Spec.BaseOSExtensionsContainerImage
	}
	spec.OSImageURL = cmp.Or(request.OSImage, spec.OSImageURL)
	spec.BaseOSContainerImage = cmp.Or(request.OSImage, spec.BaseOSContainerImage)
	spec.BaseOSExtensionsContainerImage = cmp.Or(request.ExtensionsImage, spec.BaseOSExtensionsContainerImage)
	return &mcfgv1.ControllerConfig{Spec: spec}
}

// Document is a MachineConfig as its release would print it.
type Document struct {
	metav1.TypeMeta `json:",inline"`
	Metadata        metav1.ObjectMeta `json:"metadata"`
	// Spec has exactly the fields that are hashed.
	Spec map[release.SpecField]any `json:"spec"`
}

// ExemptFromMasking leaves it to the caller to choose between a Result's Config and its Masked.
func (Document) ExemptFromMasking() bool { return true }

// DocumentOf leaves out the fields that the release did not have yet.
func DocumentOf(p *release.Profile, config *mcfgv1.MachineConfig) Document {
	return Document{TypeMeta: config.TypeMeta, Metadata: config.ObjectMeta, Spec: mco.SpecIn(&p.Render.Merge, &config.Spec)}
}
