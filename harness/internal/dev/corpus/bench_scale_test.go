package corpus

import (
	"runtime"
	"testing"
	"time"

	"github.com/mcosim/mcosim/harness/internal/command/explain"
	"github.com/mcosim/mcosim/harness/internal/output/artifacts"
	"github.com/mcosim/mcosim/harness/internal/suite"
	"github.com/mcosim/mcosim/internal/must"
)

// The target is a ratio of at most 12, in time and in bytes allocated.
func BenchmarkTenTimesTheSize(b *testing.B) {
	harness := openWithoutTimelines(b, suite.Memory)
	install := func(b *testing.B, size cluster) func() {
		c := size.newCase(b)
		return func() { pass(b, harness, c) }
	}
	for _, dimension := range []struct {
		name    string
		prepare func(b *testing.B, scale int) (work func())
	}{
		{"nodes", func(b *testing.B, scale int) func() { return install(b, cluster{workers: 100 * scale, rollout: true}) }},
		{"machineconfigs", func(b *testing.B, scale int) func() {
			return install(b, cluster{workers: 3, configs: 50 * scale, files: 1})
		}},
		{"files", func(b *testing.B, scale int) func() {
			return install(b, cluster{workers: 3, configs: 1, files: 200 * scale})
		}},
		{"must-gather", func(b *testing.B, scale int) func() {
			rec, err := harness.Record(b.Context(), cluster{workers: 30 * scale, configs: 10 * scale, files: 5}.newCase(b))
			must.Do(b, err)
			dir := b.TempDir()
			must.Do(b, artifacts.Write(dir, rec))
			return func() {
				_, err := explain.Paths([]string{dir}, nil)
				must.Do(b, err)
			}
		}},
	} {
		b.Run(dimension.name, func(b *testing.B) {
			var small, large cost
			for b.Loop() {
				small.add(dimension.prepare(b, 1))
				large.add(dimension.prepare(b, 10))
			}
			compare(b, large.time, small.time)
			b.ReportMetric(float64(large.bytes)/float64(small.bytes), "ratio-bytes")
		})
	}
}

type cost struct {
	time  time.Duration
	bytes uint64
}

func (c *cost) add(work func()) {
	var before, after runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&before)
	c.time += timed(work)
	runtime.ReadMemStats(&after)
	c.bytes += after.TotalAlloc - before.TotalAlloc
}
