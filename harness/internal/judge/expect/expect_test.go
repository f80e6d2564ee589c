package expect_test

import (
	"strings"
	"testing"

	"github.com/mcosim/mcosim/harness/internal/judge/expect"
	"github.com/mcosim/mcosim/harness/internal/record"
	"github.com/mcosim/mcosim/harness/internal/result"
	"github.com/mcosim/mcosim/harness/internal/run"
	"github.com/mcosim/mcosim/harness/internal/scenario"
)

// Setups whose runs the expectations are held against.
const (
	rolledOut = `
release: "4.6"
steps:
  - apply:
      - apiVersion: machineconfiguration.openshift.io/v1
        kind: MachineConfig
        metadata: {name: extra, labels: {machineconfiguration.openshift.io/role: worker}}
        spec:
          kernelArguments: [a, b]
          config: {ignition: {version: 3.1.0}, storage: {files: [{path: /etc/extra, mode: 0600, contents: {source: "data:,hello"}}]}}
`
	drifted = `
release: "4.6"
install:
  manifests: [{apiVersion: config.openshift.io/v1, kind: FeatureGate, metadata: {name: cluster}, spec: {featureSet: LatencySensitive}}]
`
	tampered = rolledOut + `
  - edit: {node: worker-1, write: {/etc/extra: {contents: changed, mode: 0600}}}
`
	restless = rolledOut + `
  - {at: {after: validate, node: worker-0, every: true}, reboot: worker-0}
  - reboot: worker-0
`
	unrenderable = `
release: "4.6"
install:
  manifests:
    - apiVersion: machineconfiguration.openshift.io/v1
      kind: MachineConfig
      metadata: {name: broken, labels: {machineconfiguration.openshift.io/role: master}}
      spec: {config: {ignition: {version: 9.9.9}}}
`
)

func newCase(t *testing.T, setup, expectations string) scenario.Case {
	t.Helper()
	text := "apiVersion: mcosim/v1\nkind: Scenario\nname: test\nvariants: {bug: {expect: [" + expectations + "]}}\n" + setup
	s, err := scenario.Parse("test.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return s.Case("bug", "aws")
}

func play(t *testing.T, setup string) *record.Record {
	t.Helper()
	c := newCase(t, setup, "healthy")
	plan, err := run.PlanOf(c)
	if err != nil {
		t.Fatal(err)
	}
	rec, err := run.Run(t.Context(), plan, run.InMemory())
	if err != nil {
		t.Fatal(err)
	}
	return rec
}

// Each row is an expectation that holds, one that does not, and what is said of the latter.
func TestEveryExpectationCanHoldAndFail(t *testing.T) {
	for setup, rows := range map[string][][3]string{
		rolledOut: {
			{"healthy", "not: healthy", "the cluster is healthy"},
			{"settles: true", "settles: false", "the cluster settled"},
			{"nodes: {pool: master, count: 3}", "nodes: {pool: master, count: 2}", "3 of 3"},
			{"nodes: {name: 'worker-*', atLeast: 3}", "nodes: {name: 'worker-*', atLeast: 4}", "3 of 3"},
			{"nodes: {joined: true}", "nodes: {joined: false}", "joined is true"},
			{"nodes: {state: Done}", "nodes: {state: Working}", `state is "Done"`},
			{"nodes: {updated: true}", "nodes: {updated: false}", `current config is "rendered-master-`},
			{"nodes: {cordoned: false}", "nodes: {cordoned: true}", "cordoned is false"},
			{"nodes: {pool: worker, reboots: 1}", "nodes: {reboots: 1}", "master-0, master-1, master-2: it rebooted 0 times"},
			{"nodes: {pool: worker, args: [a, b]}", "nodes: {pool: worker, args: [b, a]}", `["a" "b"]`},
			{"nodes: {pool: master, args: []}", "nodes: {pool: worker, args: []}", `["a" "b"]`},
			{"nodes: {pool: worker, cmdline: ' a b$'}", "nodes: {pool: worker, cmdline: ^a}", "its command line is"},
			{"nodes: {pool: worker, file: {path: /etc/extra}}", "nodes: {file: {path: /etc/extra}}", "does not exist"},
			{"nodes: {pool: master, file: {path: /etc/extra, absent: true}}", "nodes: {file: {path: /etc/extra, absent: true}}", `holds "MASKED-`},
			{"nodes: {pool: worker, file: {path: /etc/extra, matches: hel}}", "nodes: {pool: worker, file: {path: /etc/extra, matches: bye}}", `holds "MASKED-`},
			{"nodes: {pool: worker, file: {path: /etc/extra, lacks: bye}}", "nodes: {pool: worker, file: {path: /etc/extra, lacks: hel}}", `holds "MASKED-`},
			{"nodes: {pool: worker, file: {path: /etc/extra, mode: 0600}}", "nodes: {pool: worker, file: {path: /etc/extra, mode: 0644}}", "mode 0600"},
			{"nodes: {pool: worker, file: {path: /etc/extra, owner: '0:0'}}", "nodes: {pool: worker, file: {path: /etc/extra, owner: '0:1'}}", "has owner 0:0"},
			{"nodes: {unit: {name: kubelet.service, state: enabled}}", "nodes: {unit: {name: kubelet.service, state: absent}}", "is enabled"},
			{"nodes: {unit: {name: crio.service, reloads: 0}}", "nodes: {unit: {name: crio.service, reloads: 1}}", "0 reloads"},
			{"nodes: {unit: {name: crio.service, restarts: 0}}", "nodes: {unit: {name: crio.service, restarts: 1}}", "0 restarts"},
			{"nodes: {passwordHash: ''}", "nodes: {passwordHash: hash}", "core has no hash"},
			{"nodes: {package: kernel-core}", "nodes: {package: usbguard}", "added packages are []"},
			{"nodes: {pool: worker, log: append=a}", "nodes: {pool: master, log: append=a}", "0 lines match"},
			{"not: {nodes: {diverged: .}}", "nodes: {diverged: .}", "does not diverge"},
			{"pool: {name: worker}", "pool: {name: infra}", "there is no pool infra"},
			{"pool: {name: worker, conditions: {Updated: True}}", "pool: {name: worker, conditions: {Updated: False}}", "Updated=True"},
			{"pool: {name: worker, machines: 3}", "pool: {name: worker, machines: 4}", "3 machines"},
			{"pool: {name: worker, updated: 3}", "pool: {name: worker, updated: 0}", "3 updated"},
			{"pool: {name: worker, degraded: 0}", "pool: {name: worker, degraded: 1}", "0 degraded"},
			{"pool: {name: worker, renders: 2}", "pool: {name: master, renders: 2}", "1 renders"},
			{"not: {drift: {}}", "drift: {}", "no drift in pool master"},
			{"object: {name: MachineConfig/extra}", "object: {name: MachineConfig/other}", "there is no MachineConfig/other"},
			{"object: {name: MachineConfig/other, absent: true}", "object: {name: MachineConfig/$(pool.worker.previous), absent: true}", "exists"},
			{"object: {name: MachineConfig/extra, field: '.spec.kernelArguments[1]', equals: b}", "object: {name: MachineConfig/extra, field: '.spec.kernelArguments[1]', equals: a}", `= "b"`},
			{"object: {name: Proxy/cluster, field: .kind, matches: ^P}", "object: {name: Proxy/cluster, field: .kind, matches: ^X}", `= "Proxy"`},
			{"log: {from: render, matches: now targeting}", "log: {from: rollout, matches: now targeting}", "0 lines match"},
			{"log: {matches: 'worker: now targeting', count: 2}", "log: {matches: 'worker: now targeting', count: 1}", "2 lines match"},
			{"never: {nodes: {cordoned: true, atLeast: 2}}", "never: {nodes: {cordoned: true}}", "1 of 6 selected nodes match (worker-0)"},
			{"never: {pool: {name: worker, degraded: 1}}", "never: {pool: {name: wroker, degraded: 1}}", "there is no pool wroker"},
			{"not: {drift: {pool: worker}}", "not: {drift: {pool: wroker}}", "bootstrap rendered no pool wroker"},
			{"not: {object: {name: MachineConfig/extra, absent: true}}", "not: {object: {name: MachineConfig/$(pool.master.previous)}}", "has no value yet"},
			{"once: {nodes: {state: Working}}", "once: {nodes: {state: Degraded}}", "at no moment"},
			{"not: {bootstrapFails: .}", "bootstrapFails: .", `error is ""`},
			{"healthy, {platforms: [gcp], settles: false}", "healthy, {platforms: [aws], settles: false}", "settled"},
			{"healthy, {except: [aws], settles: false}", "healthy, {except: [gcp], settles: false}", "settled"},
		},
		drifted: {
			{"not: healthy", "healthy", "master-0, master-1, master-2: state is \"Degraded\""},
			{"nodes: {pool: master, reason: not found}", "nodes: {pool: master, reason: mismatch}", "not found"},
			{"operator: {Degraded: True}", "operator: {Degraded: False}", "Degraded=True"},
			{"operator: {Degraded: {reason: Required}}", "operator: {Degraded: {reason: Render}}", "RequiredPoolsFailed"},
			{"operator: {Degraded: {message: timed out}}", "operator: {Degraded: {message: paused}}", "timed out"},
			{"drift: {path: /etc/kubernetes/kubelet.conf}", "drift: {path: /etc/hosts}", "drift in /etc/kubernetes/kubelet.conf"},
			{"drift: {change: content}", "drift: {change: order}", "(content,"},
			{"drift: {diff: TopologyManager}", "drift: {diff: IPv6}", "drift in"},
			{"drift: {machineConfig: ^98-}", "drift: {machineConfig: ^00-}", "from 98-master-generated-kubelet"},
			{"drift: {input: FeatureGate/cluster}", "drift: {input: Proxy/cluster}", "input FeatureGate/cluster"},
		},
		// What fails a case by itself is excused only by the expectation that names it.
		tampered: {
			{"nodes: {name: worker-1, diverged: /etc/extra}", "nodes: {state: Done}", "/etc/extra"},
			{"nodes: {count: 1, diverged: /etc/extra}", "healthy", "worker-1 says Done, but"},
		},
		restless:     {{"settles: false", "pool: {name: worker}", "did not settle: "}},
		unrenderable: {{"bootstrapFails: broken", "settles: true", "broken"}},
	} {
		rec := play(t, setup)
		for _, row := range rows {
			if failures := expect.Judge(newCase(t, setup, row[0]), rec); len(failures) > 0 {
				t.Errorf("%s: want it to hold, got %+v", row[0], failures)
			}
			failures := expect.Judge(newCase(t, setup, row[1]), rec)
			if len(failures) != 1 || failures[0].Where != "test.yaml:4" || !strings.Contains(failures[0].Got, row[2]) {
				t.Errorf("%s: want one failure on line 4 that says %q, got %+v", row[1], row[2], failures)
			}
		}
	}
}

func TestStepsThatGoWrongFailTheCase(t *testing.T) {
	for step, want := range map[string]string{
		"expect: [nodes: {reboots: 5}]":                           "it rebooted",
		"fail: {node: master-0, step: finalize}":                  "no machine reached that step",
		"delete: MachineConfig/missing":                           "there is no MachineConfig/missing",
		"delete: MachineConfig/$(pool.master.previous)":           "has no value yet",
		"applyFile: {node: master-0, path: /etc/missing}":         "master-0 has no file /etc/missing",
		"{at: {after: kernel-args, nth: 2}, powerOff: master-0}":  "reached 0 times",
		"edit: {node: master-0, deleteArgs: [never-was-present]}": "No key 'never-was-present' found",
	} {
		setup := "release: '4.6'\nsteps:\n  - " + step
		failures := expect.Judge(newCase(t, setup, "healthy"), play(t, setup))
		if len(failures) != 1 || failures[0].Where != "test.yaml:7" || !strings.Contains(failures[0].Got, want) {
			t.Errorf("%s: want one failure on line 7 that says %q, got %+v", step, want, failures)
		}
	}
}

func TestClassify(t *testing.T) {
	const signature = "drift: {input: FeatureGate/cluster}"
	for setup, want := range map[string]result.Outcome{rolledOut: result.Healthy, drifted: result.Reproduces, tampered: result.SomethingElse} {
		if got := expect.Classify(newCase(t, setup, signature), play(t, setup)); got != want {
			t.Errorf("outcome is %q, want %q, for:%s", got, want, setup)
		}
	}
}
