package corpus

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	apiextv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"

	"github.com/mcosim/mcosim/harness/internal/dev/testhost"
	"github.com/mcosim/mcosim/harness/internal/infra/binaries"
	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/internal/must"
)

func command(b *testing.B, line string) time.Duration {
	args := strings.Fields(line)
	cmd := exec.CommandContext(b.Context(), args[0], args[1:]...)
	cmd.Dir = checkout
	return timed(func() {
		if output, err := cmd.CombinedOutput(); err != nil {
			b.Fatalf("%s: %v\n%s", line, err, output)
		}
	})
}

const runFounding = "bin/mcosim run featuregate-day0 --nodes process"

// The target is a ratio of at most 0.6.
func BenchmarkWholeRunVsStockEnvtest(b *testing.B) {
	command(b, "make build")
	folder, err := binaries.Ensure(b.Context(), os.Stderr)
	must.Do(b, err)
	var ours, stock time.Duration
	for b.Loop() {
		ours += command(b, runFounding)
		stock += timed(func() { stockEnvtestCycle(b, folder) })
	}
	compare(b, ours, stock)
}

// stockEnvtestCycle starts envtest, installs nine CRDs, creates one object and stops.
func stockEnvtestCycle(b *testing.B, folder string) {
	env := &envtest.Environment{BinaryAssetsDirectory: folder, UseExistingCluster: new(false)}
	env.ControlPlane.GetAPIServer().Configure().Set("advertise-address", "127.0.0.1").Set("endpoint-reconciler-type", "none")
	for _, kind := range mco.Kinds()[:9] {
		env.CRDs = append(env.CRDs, &apiextv1.CustomResourceDefinition{
			ObjectMeta: metav1.ObjectMeta{Name: kind.Resource().String()},
			Spec: apiextv1.CustomResourceDefinitionSpec{
				Group: kind.GVK.Group,
				Names: apiextv1.CustomResourceDefinitionNames{Kind: kind.GVK.Kind, Plural: kind.Plural},
				Scope: apiextv1.ClusterScoped,
				Versions: []apiextv1.CustomResourceDefinitionVersion{{
					Name: kind.GVK.Version, Served: true, Storage: true,
					Schema: &apiextv1.CustomResourceValidation{OpenAPIV3Schema: &apiextv1.JSONSchemaProps{Type: "object", XPreserveUnknownFields: new(true)}},
				}},
			},
		})
	}
	config, err := env.Start()
	defer func() { must.Do(b, env.Stop()) }()
	must.Do(b, err)
	c, err := client.New(config, client.Options{Scheme: mco.Scheme()})
	must.Do(b, err)
	must.Do(b, c.Create(b.Context(), &mcfgv1.MachineConfig{ObjectMeta: metav1.ObjectMeta{Name: "one"}}))
}

// The target is at most 1 s more for each case.
func BenchmarkPodmanVsProcessNodes(b *testing.B) {
	testhost.Require(b, "podman")
	command(b, "make build")
	inPodman := strings.Replace(runFounding, "process", "podman", 1)
	command(b, inPodman) // the first run builds the image
	var containers, processes time.Duration
	for b.Loop() {
		containers += command(b, inPodman)
		processes += command(b, runFounding)
	}
	compare(b, containers, processes)
	b.ReportMetric((containers-processes).Seconds()/float64(b.N*len(foundingCases(b))), "s-more/case")
}

// The target is a ratio of at most 0.2. One case at a time would take hours, so a shard stands for the whole.
func BenchmarkGateVsOneCaseAtATime(b *testing.B) {
	const shards = 10
	builds := filepath.SplitList(os.Getenv("MCOSIM_TEST_MCO"))
	if len(builds) == 0 {
		b.Skip("needs a build of the Machine Config Operator: set MCOSIM_TEST_MCO to its folder")
	}
	command(b, "make build")
	gate := "bin/mcosim gate " + builds[0]
	var together, alone time.Duration
	for b.Loop() {
		together += command(b, gate)
		alone += shards * command(b, fmt.Sprintf("%s --jobs 1 --shard %d/%d", gate, shards/2, shards))
	}
	compare(b, together, alone)
}

// The target is at most 3 s more.
func BenchmarkMakeAfterAnEditVsRun(b *testing.B) {
	original, err := os.ReadFile(checkout + "/scenarios/featuregate-day0.yaml")
	must.Do(b, err)
	// The edits go to a copy of the checkout.
	copied := b.TempDir()
	files, err := os.ReadDir(checkout)
	must.Do(b, err)
	for _, file := range files {
		if !strings.HasPrefix(file.Name(), ".") && file.Name() != "bin" {
			command(b, "cp -R "+file.Name()+" "+copied)
		}
	}
	makeE2E := "make -C " + copied + " e2e SCENARIO=featuregate-day0 NODES=process"
	command(b, "make build")
	command(b, makeE2E)

	var viaMake, direct time.Duration
	for b.Loop() {
		original = append(original, "# edited\n"...)
		must.Do(b, os.WriteFile(filepath.Join(copied, "scenarios/featuregate-day0.yaml"), original, 0o644))
		viaMake += command(b, makeE2E)
		direct += command(b, runFounding)
	}
	compare(b, viaMake, direct)
	b.ReportMetric((viaMake-direct).Seconds()/float64(b.N), "s-more")
}
