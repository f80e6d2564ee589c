package artifacts

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/mcosim/mcosim/harness/internal/record"
	"github.com/mcosim/mcosim/internal/manifest"
	"github.com/mcosim/mcosim/internal/mask"
	"github.com/mcosim/mcosim/internal/mco"
)

type list struct {
	APIVersion string          `json:"apiVersion"`
	Kind       string          `json:"kind"`
	Items      []client.Object `json:"items"`
}

// addCluster adds one file per object or per list, as oc adm inspect does for each kind.
func (t tree) addCluster(objects mco.Objects) error {
	lists := map[string]*list{}
	for _, object := range mco.All[client.Object](objects) {
		kind := mco.KindOf(object)
		folder := path.Join(clusterScoped, cmp.Or(kind.GVK.Group, "core"), kind.Plural)
		if kind.Namespaced {
			folder = path.Join(namespaces, fileName(object.GetNamespace()), cmp.Or(kind.GVK.Group, "core"), kind.Plural)
		}
		if !kind.Namespaced && (kind.GVK.Group != "config.openshift.io" || kind.Plural == "clusteroperators") {
			if err := t.addDocument(path.Join(folder, fileName(object.GetName())+".yaml"), masked(object)); err != nil {
				return err
			}
			continue
		}
		if lists[folder] == nil {
			lists[folder] = &list{APIVersion: kind.GVK.GroupVersion().String(), Kind: kind.GVK.Kind + "List"}
		}
		lists[folder].Items = append(lists[folder].Items, masked(object))
	}
	for folder, list := range lists {
		if err := t.addDocument(folder+".yaml", list); err != nil {
			return err
		}
	}
	return nil
}

func (t tree) addBootstrap(bootstrap record.Bootstrap) error {
	for _, input := range bootstrap.Inputs {
		if err := t.addDocument(path.Join(renderedAssets, "openshift", inputFile(bootstrap, input)), masked(input)); err != nil {
			return err
		}
	}
	made := map[string]*mcfgv1.MachineConfig{}
	for _, config := range slices.Concat(bootstrap.Sources, slices.Collect(maps.Values(bootstrap.Rendered))) {
		made[config.Name] = config
	}
	for name, config := range made {
		if err := t.addDocument(path.Join(bootstrapHost, "machine-configs", fileName(name)+".yaml"), masked(config)); err != nil {
			return err
		}
	}
	if bootstrap.Error != "" {
		t.printf(path.Join(bootstrapHost, "error.txt"), "%s\n", bootstrap.Error)
	}
	return nil
}

// inputFile keeps an input in the installer's folder, and puts what the operator
// adds on the bootstrap host where a log bundle has it.
func inputFile(bootstrap record.Bootstrap, input client.Object) string {
	ref := mco.RefOf(input)
	folder, name := path.Split(cmp.Or(bootstrap.Files[ref], strings.ToLower(ref.String())))
	if name = fileName(name); !manifest.HasExtension(name) {
		name += ".yaml"
	}
	if folder != "manifests/" && folder != "openshift/" {
		folder = "mco-bootstrap/bootstrap/manifests/"
	}
	return folder + name
}

func masked(object client.Object) client.Object {
	object = mask.Object(object, mask.Scenario())
	object.GetObjectKind().SetGroupVersionKind(mco.KindOf(object).GVK)
	return object
}

// addDocument appends to a YAML file.
func (t tree) addDocument(name string, document any) error {
	data, err := manifest.YAML(document)
	if err != nil {
		return fmt.Errorf("encoding %s: %w", name, err)
	}
	t[name] = fmt.Appendf(t[name], "---\n%s", data)
	return nil
}
