package explore

import (
	"math/rand/v2"

	configv1 "github.com/openshift/api/config/v1"
	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"

	"github.com/mcosim/mcosim/harness/internal/infra/registry"
	"github.com/mcosim/mcosim/internal/mco"
)

// foreignInput now and then draws a manifest of a kind that today's controller reads, and the model does not.
func foreignInput(seed uint64, run int) trial {
	g := &generator{Rand: rand.New(rand.NewPCG(^seed, uint64(run)))}
	if !g.chance(8) {
		return nil
	}
	provider := configv1.CRIOCredentialProviderConfigSpec{MatchImages: []configv1.MatchImage{"mirror.example.com"}}
	stream := mcfgv1.OSImageStreamSpec{DefaultStream: pick(g, registry.RHEL9, registry.RHEL10)}
	p := pick(g,
		foreign(configv1.GroupVersion.WithKind("CRIOCredentialProviderConfig"), provider),
		foreign(mcfgv1.GroupVersion.WithKind("OSImageStream"), stream),
	).atInstall()
	p.foreign = true
	return trial{p}
}

func foreign[Spec any](kind schema.GroupVersionKind, spec Spec) input {
	object := &unstructured.Unstructured{}
	object.SetGroupVersionKind(kind)
	object.SetName(mco.Singleton)
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(&spec)
	utilruntime.Must(err)
	object.Object["spec"] = fields
	return input{Object: object, detail: string(mustJSON(spec))}
}
