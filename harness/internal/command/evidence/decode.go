package evidence

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/mcosim/mcosim/internal/manifest"
	"github.com/mcosim/mcosim/internal/mco"
)

// parseIntactPart parses a file or, if its second half is damaged, the lines before the damage.
func parseIntactPart(file manifest.File) (documents []manifest.Document, dropped int, err error) {
	if documents, err = manifest.Parse(file); err == nil {
		return documents, 0, nil
	}
	// The parser gives no line for a NUL.
	intact, _, _ := bytes.Cut(file.Data, []byte{0})
	intact = intact[:bytes.LastIndexByte(intact, '\n')+1]
	if _, flaws := manifest.Trees(intact); len(flaws) > 0 {
		lines := bytes.SplitAfterN(intact, []byte("\n"), flaws[0].Line)
		intact = intact[:len(intact)-len(lines[len(lines)-1])]
	}
	documents, _ = manifest.Parse(manifest.File{Name: file.Name, Data: intact}) // the first error is the one to tell
	if len(intact) < len(file.Data)/2 || len(documents) == 0 || documents[0].Name == "" {
		return nil, 0, err
	}
	return documents, len(file.Data) - len(intact), nil
}

// decode returns the typed object, or nil if it has no bearing on MachineConfigs.
func (c *collector) decode(at location, document manifest.Document) (client.Object, error) {
	switch document.GVK.Kind {
	case "Secret":
		if at.role != bootstrapInputs {
			return nil, nil // gathering tools replace its values by their length
		}
	case "ControllerConfig":
		document = c.withoutRedactedFields(document)
	case "":
		// Some releases write a node's config without its kind.
		if PoolOf(document.Name) != "" && specOf(document)["config"] != nil {
			document.GVK = mcfgv1.GroupVersion.WithKind("MachineConfig")
		}
	}
	object, err := document.Object()
	if config, ok := object.(*mcfgv1.MachineConfig); ok && PoolOf(config.Name) != "" && config.Spec.OSImageURL == "" {
		spec := specOf(document)
		c.EndsEarly[config] = spec["osImageURL"] == nil && spec["kernelArguments"] == nil && spec["fips"] == nil
	}
	return object, err
}

// isBystander reports whether an item of a cluster-wide list has nothing to do with the operator.
func isBystander(document manifest.Document) bool {
	switch document.GVK.Kind {
	case "Pod":
		return !strings.HasPrefix(document.Name, mco.DaemonName)
	case "ConfigMap":
		return document.Namespace != "" && !neededNamespace.MatchString("/namespaces/"+document.Namespace+"/")
	}
	return false
}

// noteMachine keeps the name of a Machine that has no Node.
func (c *collector) noteMachine(document manifest.Document) {
	var machine struct {
		Status struct {
			NodeRef *corev1.ObjectReference `json:"nodeRef"`
		} `json:"status"`
	}
	if document.Decode(&machine) == nil && machine.Status.NodeRef == nil && !slices.Contains(c.Unjoined, document.Name) {
		c.Unjoined = append(c.Unjoined, document.Name)
	}
}

type fields = map[string]json.RawMessage

func specOf(document manifest.Document) fields {
	var object struct {
		Spec fields `json:"spec"`
	}
	_ = json.Unmarshal(document.JSON, &object) // a spec of another shape has no fields
	return object.Spec
}

// withoutRedactedFields drops the fields in which mco-sanitize has put an object
// where the type has bytes.
func (c *collector) withoutRedactedFields(document manifest.Document) manifest.Document {
	var object fields
	if !bytes.Contains(document.JSON, []byte(`"_REDACTED"`)) || json.Unmarshal(document.JSON, &object) != nil {
		return document
	}
	spec := specOf(document)
	var dropped []string
	for _, name := range slices.Sorted(maps.Keys(spec)) {
		if bytes.Contains(spec[name], []byte(`"_REDACTED"`)) {
			delete(spec, name)
			dropped = append(dropped, name)
		}
	}
	c.Notes = append(c.Notes, fmt.Sprintf("redacted in the ControllerConfig: %s", strings.Join(dropped, ", ")))
	object["spec"], _ = json.Marshal(spec) // what was decoded encodes
	document.JSON, _ = json.Marshal(object)
	return document
}
