package expect_test

import (
	"strings"
	"testing"

	"github.com/mcosim/mcosim/harness/internal/judge/expect"
	"github.com/mcosim/mcosim/harness/internal/result"
	"github.com/mcosim/mcosim/harness/internal/scenario"
)

func says(failures []result.Failure, text string) bool {
	return len(failures) == 1 && strings.Contains(failures[0].Wanted+": "+failures[0].Got, text)
}

func TestACheckThatCannotBeMadeFailsUnderAnyDenial(t *testing.T) {
	rec := play(t, rolledOut)
	for check, denials := range map[string][]string{
		"object: {name: MachineConfig/xetra}":                               {"not", "never", "once"},
		"object: {name: MachineConfig/xetra, field: .kind, equals: ''}":     {"not", "never", "once"},
		"pool: {name: wroker, degraded: 1}":                                 {"not", "never", "once"},
		"nodes: {pool: master, name: worker-0, state: Done}":                {"not", "never", "once"},
		"nodes: {pool: master, name: worker-0, count: 0}":                   {"not", "never", "once"},
		"nodes: {pool: worker, atLeast: 4}":                                 {"not", "never", "once"},
		"nodes: {file: {path: /etc/xetra, matches: hello}, count: 0}":       {"not"},
		"nodes: {file: {path: /etc/kubernetes, absent: true}}":              {"not"},
		"log: {from: node-config, matches: Error, count: 0}":                {"not"},
		"object: {name: MachineConfig/$(pool.wroker.target), absent: true}": {"not", "never", "once"},
	} {
		forms := []string{check}
		for _, denial := range denials {
			forms = append(forms, denial+": {"+check+"}", "not: {"+denial+": {"+check+"}}")
		}
		for _, form := range forms {
			if failures := expect.Judge(newCase(t, rolledOut, form), rec); !says(failures, "cannot be made") {
				t.Errorf("%s: got %+v", form, failures)
			}
		}
	}
}

func TestWhatIsGoneCanStillBeChecked(t *testing.T) {
	setup := rolledOut + "  - delete: MachineConfig/extra\n"
	rec := play(t, setup)
	for check, want := range map[string]bool{
		"not: {object: {name: MachineConfig/extra}}":                               true,
		"once: {object: {name: MachineConfig/extra}}":                              true,
		"once: {object: {name: MachineConfig/extra, absent: true}}":                true,
		"not: {nodes: {pool: worker, file: {path: /etc/extra}}}":                   true,
		"once: {object: {name: Proxy/cluster, absent: true}}":                      false,
		"once: {nodes: {pool: master, count: 0, cordoned: false}}":                 false,
		"nodes: {file: {path: /var/home/core/.ssh/authorized_keys, absent: true}}": false,
	} {
		if failures := expect.Judge(newCase(t, setup, check), rec); (len(failures) == 0) != want {
			t.Errorf("%s: want it to hold: %t, got %+v", check, want, failures)
		}
	}
}

func TestSinceLeavesOutWhatCameBefore(t *testing.T) {
	setup := rolledOut + "  - {name: calm, hold: rollout}\n  - delete: MachineConfig/extra\n  - {name: last, resume: rollout}\n"
	rec := play(t, setup)
	for check, want := range map[string]bool{
		"since: calm, once: {object: {name: MachineConfig/extra}}":                                  true,
		"since: last, once: {object: {name: MachineConfig/extra}}":                                  false,
		"since: last, never: {object: {name: MachineConfig/extra}}":                                 true,
		"since: last, never: {nodes: {state: Working}}":                                             false,
		"since: calm, log: {matches: 'worker: now targeting', count: 1}":                            true,
		"since: last, not: {log: {matches: 'worker: now targeting'}}":                               true,
		"since: last, object: {name: Node/*, count: 3}":                                             true,
		"object: {name: Node/*, count: 6}":                                                          true,
		"object: {name: Node/*, field: '{.kind} {.metadata.name}', matches: Node worker, count: 3}": true,
		"object: {name: MachineConfig/xetra*, count: 0}":                                            false,
	} {
		if failures := expect.Judge(newCase(t, setup, "{"+check+"}"), rec); (len(failures) == 0) != want {
			t.Errorf("%s: want it to hold: %t, got %+v", check, want, failures)
		}
	}
}

func TestACheckThatCouldNotFailIsRefused(t *testing.T) {
	for check, want := range map[string]string{
		"nodes: {state: }":                     "state has no value",
		"nodes: {reason: ''}":                  "reason has no value",
		"nodes: {count: ~}":                    "count has no value",
		"nodes: {file: {path: /a, matches: }}": "matches has no value",
		"operator: {Degraded: }":               "Degraded has no value",
		"operator: {Degraded: {}}":             "Degraded has no value",
		"pool: {name: worker, conditions: {}}": "conditions has no value",
		"{healthy: true, platforms: []}":       "platforms has no value",

		"nodes: {atLeast: 0}":             "always holds",
		"not: {nodes: {count: -1}}":       "nothing can be counted",
		"never: {nodes: {joined: false}}": "only machines that have joined",

		"nodes: {file: {path: etc/a, absent: true}}":            "as /etc/a",
		"nodes: {file: {path: /etc//a/, absent: true}}":         "as /etc/a",
		"nodes: {file: {path: '/etc/*', absent: true}}":         "not a pattern",
		"nodes: {file: {path: /etc/a, absent: true, lacks: x}}": "no contents",
		"not: {drift: {path: etc/a}}":                           "as /etc/a",
		"not: {drift: {path: kubelet.conf}}":                    "whole path",
		"not: {drift: {path: kernelArgs}}":                      "kernelArguments",
		"not: {drift: {input: Featuregate/cluster}}":            "FeatureGate",
		"not: {drift: {input: FeatureGate}}":                    "Kind/name",

		"object: {name: Node/wroker-0, absent: true}":                                            "worker-0",
		"object: {name: 'MachineConfig/99-[', absent: true}":                                     "neither a name nor a shell pattern",
		"object: {name: MachineConfigNode/worker-0, absent: true}":                               "add requires: mco",
		"requests: {from: operator, resource: nodes, count: 0}":                                  "add requires: mco",
		"requests: {from: operator, resource: nodes, count: 1, atMost: 2}":                       "not both",
		"{since: nothing, never: {nodes: {state: Degraded}}}":                                    "earlier step",
		"object: {name: MachineConfig/$(pool.worker.tagret), absent: true}":                      "are filled in",
		"not: {object: {name: Node/worker-0, field: .kind, equals: $(pool.worker.tagret)}}":      "are filled in",
		"not: {nodes: {reason: $(pool.worker.target)}}":                                          "could never match",
		"never: {object: {name: Node/worker-0, field: .spec.unschedulable, equals: True}}":       "never as True",
		"object: {name: Node/worker-0, field: '.status.conditions[0].raeson', equals: ''}":       "reason",
		"object: {name: Node/worker-0, field: .status.conditions.reason, equals: ''}":            "a list has no field",
		"object: {name: Node/worker-0, field: .metadata.labels.kubernetes.io/os, equals: ''}":    "a dot within a key",
		`object: {name: Node/worker-0, field: '.status.conditions[?(@.tpye=="A")]', equals: ''}`: "type",
	} {
		text := "apiVersion: mcosim/v1\nkind: Scenario\nname: test\nrelease: '4.12'\nvariants: {v: {expect: [" + check + "]}}\n"
		if _, err := scenario.Parse("test.yaml", []byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: want an error that says %q, got %v", check, want, err)
		}
	}
}

func TestDriftMeansNeverRendered(t *testing.T) {
	setup := onDay2 + "  - apply: [" + strings.Replace(argsConfig, "worker", "master", 1) + "]\n" +
		"  - delete: MachineConfig/$(pool.master.previous)\n"
	if failures := expect.Judge(newCase(t, setup, "drift: {}"), play(t, setup)); !says(failures, "no drift") {
		t.Errorf("a config that was deleted later counts as drift: %+v", failures)
	}
}

func TestFixedDoesNotPassOnADriftedInstall(t *testing.T) {
	c, rec := newCase(t, drifted, "pool: {name: worker, updated: 3}"), play(t, drifted)
	if failures := expect.Judge(c, rec); len(failures) > 0 {
		t.Errorf("as bug: %+v", failures)
	}
	c.Role = scenario.Fix
	if failures := expect.Judge(c, rec); !says(failures, "not to drift") {
		t.Errorf("as fixed: %+v", failures)
	}
}

func TestAnUpgradeCannotOvertakeTheInstall(t *testing.T) {
	const setup = "release: '4.12'\ninstall: {steps: [{at: {before: serve}, upgrade: {release: '4.13'}}]}\n"
	if mishaps := play(t, setup).Mishaps; len(mishaps) != 1 || !strings.Contains(mishaps[0].Got, "nothing to upgrade") {
		t.Errorf("got %+v", mishaps)
	}
}

func TestAProducerThatDoesNothingFailsTheCase(t *testing.T) {
	const (
		config = "{apiVersion: machineconfiguration.openshift.io/v1, kind: MachineConfig, metadata: {name: mine, labels: {role: worker}}}"
		proxy  = "{apiVersion: config.openshift.io/v1, kind: Proxy, metadata: {name: cluster}, "
	)
	for _, test := range []struct{ side, template, failure, admission string }{
		{"cluster", "{{.pools.nope.nope}}", "producer mine to succeed", "log: {from: mine, matches: nope}"},
		{"cluster", proxy + "status: {noProxy: a}}", "has no effect", "log: {from: mine, matches: no effect}"},
		{
			"cluster", `{apiVersion: config.openshift.io/v1, kind: DNS, metadata: {name: cluster}, spec: {baseDomain: ""}}`,
			"has no effect", "log: {matches: no effect}",
		},
		{"cluster", config, "no pool selects", "object: {name: MachineConfig/mine}"},
		{"bootstrap", config, "no pool selects", "object: {name: MachineConfig/mine, absent: true}"},
	} {
		setup := "release: '4.20'\nproducers: [{name: mine, sides: [" + test.side + "], template: '" + test.template + "'}]\n"
		rec := play(t, setup)
		if failures := expect.Failures(newCase(t, setup, "healthy"), rec); !says(failures[:1], test.failure) {
			t.Errorf("%s: want %q, got %+v", test.template, test.failure, failures)
		}
		if failures := expect.Failures(newCase(t, setup, "healthy, "+test.admission), rec); len(failures) > 0 {
			t.Errorf("%s: though expected, got %+v", test.template, failures)
		}
	}
}

func TestSSHKeysAreAudited(t *testing.T) {
	for edit, want := range map[string]string{
		"write: {/home/core/.ssh/authorized_keys: {contents: other, mode: 0600}}":            "is missing",
		"remove: [/home/core/.ssh/authorized_keys]":                                          "is missing",
		"write: {/home/core/.ssh/authorized_keys.d/ignition: {contents: other, mode: 0600}}": "is extra",
	} {
		setup := "release: '4.6'\nsteps: [edit: {node: worker-0, " + edit + "}]\n"
		if failures := expect.Judge(newCase(t, setup, "healthy"), play(t, setup)); !says(failures, want) {
			t.Errorf("%s: got %+v", edit, failures)
		}
	}
}
