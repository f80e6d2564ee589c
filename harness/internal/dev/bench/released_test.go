package bench

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/mcosim/mcosim/internal/must"
)

// releasedCommit is the build that these benchmarks run side by side with the checkout's.
const releasedCommit = "990a2cf"

// releasedTree is kept, since it takes minutes to build.
const releasedTree = "bin/" + releasedCommit

// work times one job with one build.
type work func(mcosim string) time.Duration

// vsReleased times each part with each build in turn, so that both meet the same load on the host.
func vsReleased(b *testing.B, parts ...work) {
	command(b, "make build")
	if _, err := os.Stat(filepath.Join(checkout, releasedTree, "bin/mcosim")); err != nil {
		command(b, "mkdir -p "+releasedTree)
		command(b, "git archive -o "+releasedTree+".tar "+releasedCommit)
		command(b, "tar -xf "+releasedTree+".tar -C "+releasedTree)
		command(b, "make -C "+releasedTree+" build")
	}
	var ours, released time.Duration
	for b.Loop() {
		for _, part := range parts {
			ours += part("bin/mcosim")
			released += part(releasedTree + "/bin/mcosim")
		}
	}
	compare(b, ours, released)
}

// The target is a ratio of at most 0.8. The scenario has gained a variant since, so the released file is run too.
func BenchmarkWholeRunVsReleased(b *testing.B) {
	for _, files := range []struct{ name, scenario string }{
		{"own-variants", "featuregate-day0"},
		{"same-variants", releasedTree + "/scenarios/featuregate-day0.yaml"},
	} {
		b.Run(files.name, func(b *testing.B) {
			vsReleased(b, func(mcosim string) time.Duration { return command(b, mcosim+" run --nodes process "+files.scenario) })
		})
	}
}

// The target is a ratio of at most 0.5. Each install has a MachineConfig that none before it had, and is judged too.
func BenchmarkMemoryInstallsVsReleased(b *testing.B) {
	const installs = 100
	dir, files := b.TempDir(), ""
	for i := range installs {
		name := fmt.Sprint("bench-", i)
		file := filepath.Join(dir, name+".yaml")
		must.Do(b, os.WriteFile(file, cluster{workers: 3, configs: 1, files: 1}.scenario(name), 0o644))
		files += " " + file
	}
	vsReleased(b, func(mcosim string) time.Duration {
		return command(b, "env GOMAXPROCS=1 "+mcosim+" run --backend memory"+files)
	})
}

// The target is a ratio of at most 2/3. The platforms are named, since "all" is more than the released build has.
func BenchmarkMatrixVsReleased(b *testing.B) {
	var platforms []work
	for _, platform := range []string{"aws", "azure", "gcp", "openstack", "vsphere", "baremetal", "none"} {
		platforms = append(platforms, func(mcosim string) time.Duration {
			return timed(func() { runTwoShards(b, mcosim, platform) })
		})
	}
	vsReleased(b, platforms...)
}

func runTwoShards(b *testing.B, mcosim, platform string) {
	files, err := filepath.Glob(filepath.Join(checkout, releasedTree, "scenarios/*.yaml"))
	must.Do(b, err)
	var shards sync.WaitGroup
	for _, shard := range []string{"1/2", "2/2"} {
		args := append([]string{"run", "--platform", platform, "--nodes", "process", "--shard", shard}, files...)
		shards.Go(func() {
			// A few released variants expect what the model has since been corrected in.
			output, err := exec.CommandContext(b.Context(), filepath.Join(checkout, mcosim), args...).CombinedOutput()
			if ended, ok := errors.AsType[*exec.ExitError](err); err != nil && (!ok || ended.ExitCode() != 1) {
				b.Errorf("%s: %v\n%s", mcosim, err, output)
			}
		})
	}
	shards.Wait()
}
