package upstream

import (
	"context"
	"path"
	"time"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/mcosim/mcosim/internal/machine"
	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/internal/synclog"
)

// bundleWait returns how much longer a daemon that is otherwise at rest may take for its first delivery of CA bundles.
// Most daemons start with a disk that has them, and those are not waited for.
func (p *Process) bundleWait(ctx context.Context, now time.Time) time.Duration {
	if p.running.bundlesDue.IsZero() {
		p.running.bundlesDue = now.Add(synclog.BundleDelay)
	}
	if !now.Before(p.running.bundlesDue) || len(p.machine.Delivered()) == 0 {
		return 0
	}
	source := &mcfgv1.ControllerConfig{}
	if err := p.api.Get(ctx, client.ObjectKey{Name: mco.ControllerConfigName}, source); err == nil && p.hasBundles(&source.Spec) {
		// The daemon must notice later changes itself. Its late delivery would hide that it had not.
		p.running.bundlesDue = now
	}
	return p.running.bundlesDue.Sub(now)
}

// hasBundles reports whether the disk has each bundle of the ControllerConfig, and none of another registry.
func (p *Process) hasBundles(spec *mcfgv1.ControllerConfigSpec) bool {
	wanted := machine.RegistryCAs(spec)
	for name := range p.machine.ReadFolder(machine.RegistryCAFolder) {
		if _, listed := wanted[name]; !listed && path.Base(name) == "ca.crt" {
			return false
		}
	}
	return len(machine.AuditBundles(spec, p.machine.Delivered(), p.machine.ReadFile)) == 0
}
