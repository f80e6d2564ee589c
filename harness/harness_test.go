package harness_test

import (
	"context"
	"fmt"
	"log"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"

	"github.com/mcosim/mcosim/harness"
	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/internal/must"
	"github.com/mcosim/mcosim/scenarios"
)

func Example() {
	ctx := context.Background()
	options := harness.Options{Backend: "memory"}
	cases, err := harness.Cases(scenarios.FS(), options, "installer-ca-skew")
	if err != nil {
		log.Fatal(err)
	}
	h, err := harness.Start(ctx, options)
	if err != nil {
		log.Fatal(err)
	}
	defer h.Close()
	for _, c := range cases {
		result, err := h.Run(ctx, c)
		fmt.Println(c.Variant, result.Passed, err)
	}
	// Output:
	// bug true <nil>
	// fixed true <nil>
	// gate true <nil>
}

func TestFailureSaysWhatAndWhere(t *testing.T) {
	options := harness.Options{Backend: "memory", Variant: "bug", Release: "4.9", Artifacts: t.TempDir()}
	cases, err := harness.Cases(scenarios.FS(), options, "featuregate-day0")
	if err != nil {
		t.Fatal(err)
	}
	h, err := harness.Start(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	defer h.Close()
	result, err := h.Run(t.Context(), cases[0])
	if err != nil || result.Passed {
		t.Fatalf("Run = %+v, %v; want a failure", result, err)
	}
	for _, want := range []string{"scenarios/featuregate-day0.yaml:", "wanted", "got", options.Artifacts} {
		if !strings.Contains(result.Report, want) {
			t.Errorf("the report lacks %q:\n%s", want, result.Report)
		}
	}
}

func TestSelectionOfNothingIsAnError(t *testing.T) {
	if cases, err := harness.Cases(scenarios.FS(), harness.Options{}, "disruption-budget"); err == nil {
		t.Errorf("got %d cases, all of which need kind", len(cases))
	}
}

func TestUpGivesAHealthyCluster(t *testing.T) {
	api := must.Get(kubernetes.NewForConfig(harness.Up(t, harness.Options{Nodes: "process"})))
	pods := must.Get(api.CoreV1().Pods(mco.Namespace).List(t.Context(), metav1.ListOptions{FieldSelector: "status.phase=Running"}))
	if len(pods.Items) != 8 {
		t.Errorf("%d pods are running, want six daemons, the operator and the controller", len(pods.Items))
	}
}
