package fakenode

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/mcosim/mcosim/internal/memo"
	"github.com/mcosim/mcosim/sim/release"
)

// decodedReleases is shared, since every machine of a cluster is sent the same values.
var decodedReleases = memo.New[*release.Daemon](64)

func decodeRelease(data []byte) (*release.Daemon, error) {
	return decodedReleases.Get(memo.KeyOf(data), func() (*release.Daemon, error) {
		decoded := &release.Daemon{}
		if err := json.Unmarshal(data, decoded); err != nil {
			return nil, fmt.Errorf("reading release values: %w", err)
		}
		return decoded, checkPlans(decoded.Node)
	})
}

func checkPlans(node release.Node) error {
	offline := []release.UpdateStep{
		release.StepWriteFiles, release.StepSSHKeys, release.StepOSImage, release.StepKernelArgs,
		release.StepTuningFile, release.StepStoreConfig, release.StepRecordPending,
	}
	for _, name := range node.FirstBoot.Steps {
		if !slices.Contains(offline, name) {
			return fmt.Errorf("node.firstBoot.steps: first boot has no step %q", name)
		}
	}
	for _, name := range node.Update.Steps {
		if !slices.Contains(offline, name) && name != release.StepDrain {
			return fmt.Errorf("node.update.steps: an update has no step %q", name)
		}
	}
	return nil
}
