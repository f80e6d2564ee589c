package corpus

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/mcosim/mcosim/harness/internal/component/model"
	"github.com/mcosim/mcosim/harness/internal/infra/controlplane"
	"github.com/mcosim/mcosim/harness/internal/infra/nodes"
	"github.com/mcosim/mcosim/harness/internal/infra/owner"
	"github.com/mcosim/mcosim/harness/internal/judge/expect"
	"github.com/mcosim/mcosim/harness/internal/run"
	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/internal/must"
)

// meteredPlane times a rollout, from the creation of its MachineConfig to the
// last request, and counts its Node writes.
type meteredPlane struct {
	controlplane.ControlPlane
	next         http.RoundTripper
	began, ended time.Time
	nodeWrites   int
}

func (p *meteredPlane) Config() *rest.Config {
	config := rest.CopyConfig(p.ControlPlane.Config())
	config.Wrap(func(next http.RoundTripper) http.RoundTripper { p.next = next; return p })
	return config
}

func (p *meteredPlane) WrappedRoundTripper() http.RoundTripper { return p.next }

func (p *meteredPlane) RoundTrip(r *http.Request) (*http.Response, error) {
	if p.began.IsZero() && r.Method == http.MethodPost && strings.HasSuffix(r.URL.Path, "/machineconfigs") {
		body, err := io.ReadAll(r.Body)
		if err != nil {
			return nil, err
		}
		r.Body = io.NopCloser(bytes.NewReader(body))
		if bytes.Contains(body, []byte(rolloutConfig)) {
			p.began = time.Now()
		}
	}
	if !p.began.IsZero() && strings.HasPrefix(r.URL.Path, "/api/v1/nodes/") {
		p.nodeWrites++
	}
	defer func() { p.ended = time.Now() }()
	return p.next.RoundTrip(r)
}

// The targets are a ratio of at most 2, and a peak under 500 MiB.
func BenchmarkRollout1000NodesVsPlainWrites(b *testing.B) {
	const workers = 1000
	o, err := owner.Claim()
	must.Do(b, err)
	defer o.Close()
	plane, err := controlplane.StartEnvtest(b.Context(), controlplane.Options{Owner: o})
	must.Do(b, err)
	defer plane.Close()
	machines := nodes.InMemory() // as in a run with process nodes
	defer machines.Close()

	var rollout, plain time.Duration
	writes := 0
	for b.Loop() {
		must.Do(b, plane.Reset(b.Context()))
		c := cluster{workers: workers, rollout: true}.newCase(b)
		plan, err := run.PlanOf(c)
		must.Do(b, err)
		meter := &meteredPlane{ControlPlane: plane}
		rec, err := run.Run(b.Context(), plan, run.Environment{Components: model.Set(), APIServer: meter, Nodes: machines, Timeout: run.DefaultTimeout})
		must.Do(b, err)
		if failures := expect.Judge(c, rec); len(failures) > 0 {
			b.Fatal(failures)
		}
		rollout += meter.ended.Sub(meter.began)
		writes = meter.nodeWrites
		plain += timed(func() { patchNodes(b, plane.Config(), workers, writes) })
	}
	compare(b, rollout, plain)
	b.ReportMetric(float64(writes), "node-writes")
	b.ReportMetric(peakMiB(b), "MiB-peak")
}

func patchNodes(b *testing.B, config *rest.Config, workers, writes int) {
	c, err := client.New(config, client.Options{Scheme: mco.Scheme(), Mapper: mco.RESTMapper()})
	must.Do(b, err)
	for i := range writes {
		node := &corev1.Node{}
		node.Name = fmt.Sprint("worker-", i%workers)
		patch := fmt.Appendf(nil, `{"metadata":{"annotations":{"write":"%d"}}}`, i)
		must.Do(b, c.Patch(b.Context(), node, client.RawPatch(types.MergePatchType, patch)))
	}
}

// peakMiB is the most that this process has had resident, so an upper bound.
func peakMiB(b *testing.B) float64 {
	var usage syscall.Rusage
	must.Do(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	if runtime.GOOS == "darwin" {
		return float64(usage.Maxrss) / (1 << 20)
	}
	return float64(usage.Maxrss) / (1 << 10)
}
