package fakenode

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/mcosim/mcosim/fakenode/internal/ostree"
	"github.com/mcosim/mcosim/internal/exit"
	"github.com/mcosim/mcosim/sim/release"
)

// Host is all that a machine has of the world.
type Host struct {
	Disk Disk
	// HTTP reaches the config server.
	HTTP http.RoundTripper
	// Connect makes an API client from the kubeconfig that the machine was served.
	Connect func(kubeconfig []byte) (client.Client, error)
}

// PowerOn starts one boot of a machine. After WaitReboot or a power cut, drop
// the Control and call PowerOn again with the same disk.
func PowerOn(spec Spec, host Host) Control {
	return &machine{spec: spec, host: host, disk: guardedDisk{Disk: host.Disk}, last: then(FirstStep)}
}

// machine is one boot. All but its disk is lost when the boot ends.
type machine struct {
	mutex sync.Mutex
	spec  Spec
	host  Host
	disk  guardedDisk

	record       *record
	staged       *ostree.Deployment
	rng          *rand.Rand
	served       []byte
	api          client.Client
	node         *corev1.Node
	shuttingDown bool
	// failures counts the attempts that have failed in a row.
	failures int
	// requested is what Edits have asked for since the last Step.
	requested interruption

	// release is that of the first-boot tool, and later of the daemon.
	release *release.Daemon
	daemon  daemon
	update  *update

	// last is the previous step's result, and report the running step's.
	last, report StepResult
	now          time.Time
	// apiLost is a failure to reach the API server at all, which is the host's fault.
	apiLost error
}

func (m *machine) Step(ctx context.Context, request StepRequest) (StepResult, error) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.now, m.report, m.apiLost = request.Now, StepResult{}, nil
	if err := m.loadRecord(); err != nil {
		return StepResult{}, err
	}
	result := m.run(ctx, request.Fail)
	if m.shuttingDown && (result.Wait == WaitIdle || result.Wait == WaitRetry || result.Wait == WaitDeadline) {
		result = m.shutDown()
	}
	m.saveLog()
	if err := m.hostFault(); err != nil {
		return StepResult{}, err
	}
	m.last = result
	result.Log, result.Progressed, result.LastWrite = m.report.Log, m.report.Progressed, m.report.LastWrite
	result.FirstBoot = !m.record.Joined
	return result, nil
}

func (m *machine) run(ctx context.Context, injected string) StepResult {
	if m.last.Wait == WaitReboot {
		return m.last
	}
	if m.requested != (interruption{}) {
		return m.interrupt()
	}
	if m.last.Wait == WaitHalted {
		return m.last
	}
	s := steps[slices.IndexFunc(steps, func(s step) bool { return s.name == m.last.Next })]
	if injected != "" {
		return s.fail(m, ctx, errors.New(injected))
	}
	result, err := s.run(m, ctx)
	if err != nil && m.hostFault() == nil {
		return s.fail(m, ctx, err)
	}
	return result
}

func (m *machine) hostFault() error {
	if err := errors.Join(m.disk.fault, m.apiLost); err != nil {
		return exit.Environment.Errorf("node %s: %w", m.spec.Name, err)
	}
	return nil
}

func (m *machine) logf(format string, args ...any) {
	m.report.Log = append(m.report.Log, fmt.Sprintf(format, args...))
}

func (m *machine) eventf(reason, format string, args ...any) {
	m.logf("Event(%s): %s", reason, fmt.Sprintf(format, args...))
}

func (m *machine) saveLog() {
	if len(m.report.Log) == 0 {
		return
	}
	var text []byte
	for _, line := range m.report.Log {
		text = m.now.UTC().AppendFormat(text, time.RFC3339)
		text = append(append(append(text, ' '), line...), '\n')
	}
	m.disk.keep(m.disk.Append(logPath, text))
}

// halt ends a boot that cannot go on, as a failed unit does that all else needs.
func (m *machine) halt(_ context.Context, err error) StepResult {
	m.logf("Boot stopped at %s: %v", m.last.Next, err)
	return StepResult{Next: FirstStep, Wait: WaitHalted}
}

func (m *machine) tryAgain(_ context.Context, err error) StepResult {
	m.logf("Will retry %s: %v", m.last.Next, err)
	return m.backOff(m.last.Next)
}

func (m *machine) backOff(next string) StepResult {
	delay := min(time.Second<<min(m.failures, 6), time.Minute)
	m.failures++
	return StepResult{Next: next, Wait: WaitRetry, After: delay}
}

// waitFor runs the same step again at an event, or after delay. Only the first
// attempt holds the clock: a later one is part of a failure that may be for ever.
func (m *machine) waitFor(delay time.Duration) StepResult {
	if m.failures > 0 {
		return StepResult{Next: m.last.Next, Wait: WaitRetry, After: delay}
	}
	return StepResult{Next: m.last.Next, Wait: WaitDeadline, After: delay}
}
