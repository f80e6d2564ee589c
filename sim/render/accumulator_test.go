package render

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/coreos/ignition/v2/config/v3_5/types"
	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/mcosim/mcosim/internal/ignition"
	"github.com/mcosim/mcosim/internal/release"
)

// collidingConfig draws from so few names that most entries meet an earlier one.
func collidingConfig(rng *rand.Rand) (config ignition.Config) {
	for _, i := range rng.Perm(6)[:rng.IntN(5)] {
		node := types.Node{Path: fmt.Sprint("/etc/", i)}
		switch rng.IntN(5) {
		case 0:
			config.Storage.Links = append(config.Storage.Links, types.Link{Node: node})
		case 1:
			config.Storage.Directories = append(config.Storage.Directories, types.Directory{Node: node})
		default:
			file := types.File{Node: node}
			file.Contents.Compression = []*string{nil, new(""), new("gzip")}[rng.IntN(3)]
			file.Mode = []*int{nil, new(rng.IntN(0o777))}[rng.IntN(2)]
			config.Storage.Files = append(config.Storage.Files, file)
		}
		if rng.IntN(2) == 0 {
			unit := types.Unit{Name: fmt.Sprint(i, ".service"), Dropins: []types.Dropin{{Name: fmt.Sprint(rng.IntN(3), ".conf")}}}
			config.Systemd.Units = append(config.Systemd.Units, unit)
		}
	}
	return config
}

func TestAccumulatorEqualsWholeMerges(t *testing.T) {
	for seed := range uint64(200) {
		rng := rand.New(rand.NewPCG(seed, 0))
		rules := &release.Merge{ResetsCompression: seed%2 == 0}
		want, got := collidingConfig(rng), newAccumulator()
		got.config = want
		for range rng.IntN(8) {
			child := collidingConfig(rng)
			want = mergeSpec3(rules, want, child)
			got.add(rules, child)
		}
		if diff := cmp.Diff(want, got.result(), cmpopts.EquateEmpty()); diff != "" {
			t.Fatalf("seed %d (-whole +shelved):\n%s", seed, diff)
		}
	}
}
