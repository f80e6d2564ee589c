package host

import (
	"cmp"
	"context"
	"fmt"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/mcosim/mcosim/internal/machine"
	"github.com/mcosim/mcosim/internal/mco"
)

const daemonStartTime = 30 * time.Second

// startFirstBoot is the first-boot unit.
func (b *Boot) startFirstBoot(ctx context.Context) (machine.StepResult, error) {
	b.process = b.launcher.FirstBoot(b.host, b.programs.FirstBoot)
	return b.stepFirstBoot(ctx, nil), nil
}

func (b *Boot) stepFirstBoot(ctx context.Context, injected error) machine.StepResult {
	result, err := b.process.Step(ctx, b.last.Next, injected)
	if err != nil {
		return b.halt(fmt.Errorf("machine-config-daemon-firstboot.service failed: %w", err))
	}
	return result
}

// startDaemon is the kubelet starting the daemon's pod, once its DaemonSet exists.
func (b *Boot) startDaemon(ctx context.Context) (machine.StepResult, error) {
	b.process, b.pod = nil, nil
	pod, err := b.wantedPod(ctx)
	if err != nil || pod == nil || b.programs.Daemon == nil {
		return machine.Idle(machine.StepAwaitDaemon), err
	}
	b.host.TakeEdited()
	b.host.Logf("Starting machine-config-daemon %s", b.programs.Daemon.Release.Payload.Version)
	b.process, b.pod, b.failures = b.launcher.Daemon(b.host, b.programs.Daemon, b.api), pod, 0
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
	if next := b.last.Next; injected == nil && (next == machine.StepSync || next == machine.StepStartupCheck) {
		if pod, err := b.wantedPod(ctx); err == nil && !mco.Equal(pod, b.pod) {
			return machine.Then(machine.StepAwaitDaemon)
		}
	}
	result, err := b.process.Step(ctx, b.last.Next, injected)
	b.fatal = cmp.Or(b.fatal, err)
	return result
}
