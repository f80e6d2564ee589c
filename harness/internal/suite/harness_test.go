package suite

import (
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"

	"github.com/mcosim/mcosim/harness/internal/infra/nodes"
	"github.com/mcosim/mcosim/harness/internal/scenario"
	"github.com/mcosim/mcosim/internal/must"
)

func TestAnEditOfTheServersOwnObjectEndsWithItsCase(t *testing.T) {
	s := must.Get(scenario.Parse("own.yaml", []byte(`{apiVersion: mcosim/v1, kind: Scenario, name: own, release: "4.20", variants: {
		edits: {steps: [apply: [{apiVersion: v1, kind: Namespace, metadata: {name: default, labels: {edited: "yes"}}}]], expect: [healthy]},
		next: {expect: [healthy]}}}`)))
	h := must.Get(Open(t.Context(), Options{Nodes: nodes.Process, Timeout: time.Minute, NoRecords: true}))
	defer h.Close()
	labelAfter := func(variant string) string {
		must.Get(h.Record(t.Context(), s.Case(variant, "")))
		namespaces := kubernetes.NewForConfigOrDie(h.plane.Config()).CoreV1().Namespaces()
		return must.Get(namespaces.Get(t.Context(), "default", metav1.GetOptions{})).Labels["edited"]
	}
	if edited, next := labelAfter("edits"), labelAfter("next"); edited != "yes" || next != "" {
		t.Errorf("the label is %q in its own case, and %q in the next", edited, next)
	}
}
