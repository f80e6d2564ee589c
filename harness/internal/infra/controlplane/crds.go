package controlplane

import (
	"strings"
	"time"

	apiextv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/mcosim/mcosim/internal/mco"
)

// definition returns a kind's CRD. It has no schema, since today's refuse values that old releases accepted.
func definition(kind *mco.Kind) *apiextv1.CustomResourceDefinition {
	shortNames, columns := presentation(kind.GVK.Kind)
	version := apiextv1.CustomResourceDefinitionVersion{
		Name: kind.GVK.Version, Served: true, Storage: true,
		Schema: &apiextv1.CustomResourceValidation{
			OpenAPIV3Schema: &apiextv1.JSONSchemaProps{Type: "object", XPreserveUnknownFields: new(true)},
		},
		AdditionalPrinterColumns: columns,
	}
	if kind.HasStatus {
		version.Subresources = &apiextv1.CustomResourceSubresources{Status: &apiextv1.CustomResourceSubresourceStatus{}}
	}
	if kind.GVK.Kind == "MachineSet" && kind.HasStatus {
		version.Subresources.Scale = &apiextv1.CustomResourceSubresourceScale{SpecReplicasPath: ".spec.replicas", StatusReplicasPath: ".status.replicas"}
	}
	versions := []apiextv1.CustomResourceDefinitionVersion{version}
	if kind.WasAlpha {
		version.Name, version.Storage = "v1alpha1", false
		versions = append(versions, version)
	}
	scope := apiextv1.ClusterScoped
	if kind.Namespaced {
		scope = apiextv1.NamespaceScoped
	}
	return &apiextv1.CustomResourceDefinition{
		TypeMeta:   metav1.TypeMeta{APIVersion: apiextv1.SchemeGroupVersion.String(), Kind: "CustomResourceDefinition"},
		ObjectMeta: metav1.ObjectMeta{Name: kind.Resource().String()},
		Spec: apiextv1.CustomResourceDefinitionSpec{
			Group: kind.GVK.Group,
			Scope: scope,
			Names: apiextv1.CustomResourceDefinitionNames{
				Kind: kind.GVK.Kind, ListKind: kind.GVK.Kind + "List",
				Plural: kind.Plural, Singular: strings.ToLower(kind.GVK.Kind), ShortNames: shortNames,
			},
			Versions: versions,
		},
	}
}

// establish gives crd the status that the API server would, but dated back: the
// server stalls creates for two seconds after a CRD is established.
func establish(crd *apiextv1.CustomResourceDefinition) {
	then := metav1.NewTime(time.Now().Add(-time.Minute))
	crd.Status = apiextv1.CustomResourceDefinitionStatus{
		AcceptedNames:  crd.Spec.Names,
		StoredVersions: []string{crd.Spec.Versions[0].Name},
		Conditions: []apiextv1.CustomResourceDefinitionCondition{
			{Type: apiextv1.NamesAccepted, Status: apiextv1.ConditionTrue, LastTransitionTime: then, Reason: "NoConflicts", Message: "no conflicts found"},
			{Type: apiextv1.Established, Status: apiextv1.ConditionTrue, LastTransitionTime: then, Reason: "InitialNamesAccepted", Message: "the initial names have been accepted"},
		},
	}
}

type column = apiextv1.CustomResourceColumnDefinition

// presentation returns how kubectl shows a kind on OpenShift.
func presentation(kind string) (shortNames []string, columns []column) {
	text := func(name, path string) column { return column{Name: name, Type: "string", JSONPath: path} }
	count := func(name, field string) column {
		return column{Name: name, Type: "number", JSONPath: ".status." + field}
	}
	condition := func(name string) string { return `.status.conditions[?(@.type=="` + name + `")]` }
	status := func(name string) column { return text(name, condition(name)+".status") }
	since := func(name string) column {
		return column{Name: "Since", Type: "date", JSONPath: condition(name) + ".lastTransitionTime"}
	}
	age := column{Name: "Age", Type: "date", JSONPath: ".metadata.creationTimestamp"}

	switch kind {
	case "MachineConfig":
		return []string{"mc"}, []column{
			text("GeneratedByController", ".metadata.annotations."+strings.ReplaceAll(mco.GeneratedByControllerVersion, ".", `\.`)),
			text("IgnitionVersion", ".spec.config.ignition.version"),
			age,
		}
	case "MachineConfigPool":
		return []string{"mcp"}, []column{
			text("Config", ".status.configuration.name"),
			status("Updated"), status("Updating"), status("Degraded"),
			count("MachineCount", "machineCount"),
			count("ReadyMachineCount", "readyMachineCount"),
			count("UpdatedMachineCount", "updatedMachineCount"),
			count("DegradedMachineCount", "degradedMachineCount"),
			age,
		}
	case "ClusterOperator":
		return []string{"co"}, []column{
			text("Version", `.status.versions[?(@.name=="operator")].version`),
			status("Available"), status("Progressing"), status("Degraded"), since("Available"),
		}
	case "ContainerRuntimeConfig":
		return []string{"ctrcfg"}, nil
	case "ImageDigestMirrorSet":
		return []string{"idms"}, nil
	case "ImageTagMirrorSet":
		return []string{"itms"}, nil
	}
	return nil, nil
}
