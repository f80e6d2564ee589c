package host

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/mcosim/mcosim/internal/machine"
	"github.com/mcosim/mcosim/internal/mco"
)

const daemonStartTime = 30 * time.Second

// ErrUnsupported marks a process that wants something which the host cannot give. That is no fault of the process.
var ErrUnsupported = errors.New("the fake host cannot go on")

// ErrExited marks a daemon that has ended by itself. The kubelet starts it again.
var ErrExited = errors.New("the daemon has exited")

func (b *Boot) stopProcess() {
	if process, ok := b.process.(RealTime); ok {
		process.Kill()
	}
	b.process = nil
}

// startFirstBoot is the first-boot unit.
func (b *Boot) startFirstBoot(ctx context.Context) (machine.StepResult, error) {
	b.process = b.launcher.FirstBoot(b.host, b.programs.FirstBoot)
	return b.stepFirstBoot(ctx, nil), nil
}

func (b *Boot) stepFirstBoot(ctx context.Context, injected error) machine.StepResult {
	result, err := b.process.Step(ctx, b.last.Next, injected)
	if errors.Is(err, ErrUnsupported) {
		b.fatal = err
	}
	if err != nil {
		return b.halt(fmt.Errorf("machine-config-daemon-firstboot.service failed: %w", err))
	}
	return result
}

// startDaemon is the kubelet starting the daemon's pod, once its DaemonSet exists.
func (b *Boot) startDaemon(ctx context.Context) (machine.StepResult, error) {
	b.stopProcess()
	b.pod = nil
	pod, err := b.wantedPod(ctx)
	if err != nil || pod == nil || b.programs.Daemon == nil {
		return machine.Idle(machine.StepAwaitDaemon), err
	}
	b.host.TakeEdited()
	b.host.Logf(machine.DaemonStarts+"%s", b.programs.Daemon.Release.Payload.Version)
	b.process, b.pod = b.launcher.Daemon(b.host, b.programs.Daemon, b.api), pod
	return machine.StepResult{Next: machine.StepStartupCheck, Wait: machine.WaitBusy, After: daemonStartTime}, nil
}

// wantedPod returns nil if the daemon has no DaemonSet.
func (b *Boot) wantedPod(ctx context.Context) (*corev1.PodTemplateSpec, error) {
	var set appsv1.DaemonSet
	if err := b.called(b.api.Get(ctx, client.ObjectKey{Namespace: mco.Namespace, Name: mco.DaemonName}, &set)); err != nil {
		return nil, client.IgnoreNotFound(err)
	}
	return &set.Spec.Template, nil
}

// stepDaemon replaces an outdated pod only between syncs, since a daemon ignores SIGTERM during an update.
func (b *Boot) stepDaemon(ctx context.Context, injected error) machine.StepResult {
	outdated := func() bool {
		pod, err := b.wantedPod(ctx)
		return err == nil && !mco.Equal(pod, b.pod)
	}
	if next := b.last.Next; injected == nil && (next == machine.StepSync || next == machine.StepStartupCheck) && outdated() {
		return machine.Then(machine.StepAwaitDaemon)
	}
	result, err := b.process.Step(ctx, b.last.Next, injected)
	switch {
	case errors.Is(err, ErrExited):
		b.host.LogErrorf("%v", err)
		return b.failures.Retry(machine.StepAwaitDaemon)
	case result.Underway && !result.Working && !b.host.shuttingDown && outdated():
		return machine.Then(machine.StepAwaitDaemon)
	}
	b.fatal = cmp.Or(b.fatal, err)
	return result
}
