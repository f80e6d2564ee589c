package expect_test

import (
	"strings"
	"testing"

	"github.com/mcosim/mcosim/harness/internal/judge/expect"
)

const (
	argsConfig = `{apiVersion: machineconfiguration.openshift.io/v1, kind: MachineConfig, metadata: {name: extra, labels: {machineconfiguration.openshift.io/role: worker}}, spec: {kernelArguments: [demo]}}`
	gateAtDay0 = "install: {manifests: [{apiVersion: config.openshift.io/v1, kind: FeatureGate, metadata: {name: cluster}, spec: {featureSet: LatencySensitive}}]}\n"
	addArgs    = "  - apply: [" + argsConfig + "]\n"
	rebootLoop = "  - {at: {after: validate, node: worker-0, every: true}, reboot: worker-0}\n  - reboot: worker-0\n"
	onDay2     = "release: \"4.12\"\nsteps:\n"
)

func patchWorkers(spec string) string {
	return "  - patch: {object: MachineConfigPool/worker, merge: {spec: " + spec + "}}\n"
}

// pickByHand stands in for a rollout controller that has lost count.
func pickByHand(node string) string {
	return "  - {wait: 0s, patch: {object: Node/" + node + ", merge: {metadata: {annotations: {machineconfiguration.openshift.io/desiredConfig: $(pool.worker.target)}}}}}\n"
}

func TestEachInvariantCatchesABrokenModel(t *testing.T) {
	tests := []struct {
		name, setup string
		invariant   expect.Invariant
		detail      string
		path        string
	}{
		{
			"a producer is left out of bootstrap",
			"release: \"4.12\"\nvalues: {render: {producers: {featureGate: {runs: cluster}}}}\n" + gateAtDay0,
			expect.MastersConfigExists, "the masters booted with rendered-master-", "/etc/kubernetes/kubelet.conf",
		},
		{"bootstrap fails", unrenderable, expect.MastersConfigExists, "bootstrap failed", ""},
		{
			"the daemon skips kernel arguments",
			"release: \"4.6\"\nvalues: {node: {update: {steps: [drain, write-files, store-config, record-pending]}}}\nsteps:\n" + addArgs,
			expect.DoneMatchesConfig, "worker-0 says Done, but kernel argument demo is missing", "kernelArguments",
		},
		{"nothing watches the files", tampered, expect.DoneMatchesConfig, "worker-1 says Done, but file /etc/extra has other contents", "/etc/extra"},
		{
			"the rollout picks too many, and ends well",
			onDay2 + "  - hold: rollout\n" + addArgs + pickByHand("worker-0") + pickByHand("worker-2") + "  - resume: rollout\n",
			expect.MaxUnavailableHolds, "pool worker allows 1 but has worker-0, worker-2 cordoned", "",
		},
		{"the rollout never runs", onDay2 + "  - hold: rollout\n" + addArgs, expect.PoolsConverge, "rollout is held", ""},
		{"a daemon hangs", onDay2 + "  - {at: {before: write-files}, hold: worker-0}\n" + addArgs, expect.PoolsConverge, "worker-0 is Working", ""},
		{"a node reboots for ever", onDay2 + rebootLoop, expect.PoolsConverge, "did not settle", ""},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			t.Parallel()
			rec := play(t, test.setup)
			violations, err := expect.Violations(rec)
			if err != nil || len(violations) != 1 {
				t.Fatalf("got %+v, %v", violations, err)
			}
			v := violations[0]
			if v.Invariant != test.invariant || !strings.Contains(v.Detail, test.detail) || test.path != "" && v.Causes[0].Path != test.path {
				t.Errorf("got %+v", v)
			}
			c := newCase(t, test.setup, "healthy")
			c.Expect = v.Expect
			if failures := expect.Judge(c, rec); len(failures) > 0 {
				t.Errorf("its own expectations fail: %+v", failures)
			}
			if len(expect.Judge(c, play(t, "release: \"4.12\"\n"))) == 0 {
				t.Error("its expectations hold of a healthy cluster too")
			}
		})
	}
}

func TestInvariantsAllow(t *testing.T) {
	for name, setup := range map[string]string{
		"a gate that both sides read":   "release: \"4.12\"\n" + gateAtDay0,
		"a paused pool":                 onDay2 + patchWorkers("{paused: true}") + addArgs,
		"a pool that says why":          onDay2 + "  - fail: {node: worker-1, step: write-files, times: -1}\n" + addArgs,
		"as many as the pool allows":    onDay2 + patchWorkers("{maxUnavailable: 67%}") + addArgs,
		"a power cut beside the update": onDay2 + "  - {at: {after: drain, node: worker-0}, powerOff: worker-1}\n" + addArgs,
		"a limit lowered after the pick": onDay2 + patchWorkers("{maxUnavailable: 3}") + "  - hold: worker-*\n" + addArgs +
			patchWorkers("{maxUnavailable: 1}") + "  - resume: worker-*\n",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			rec := play(t, setup)
			if violations, err := expect.Violations(rec); err != nil || len(violations) > 0 || len(rec.Mishaps) > 0 {
				t.Errorf("got %+v, %+v, %v", violations, rec.Mishaps, err)
			}
		})
	}
}
