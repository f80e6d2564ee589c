package upstream

import (
	"context"
	"maps"
	"slices"
	"strings"

	operatorv1 "github.com/openshift/api/operator/v1"

	"github.com/mcosim/mcosim/harness/internal/component"
	"github.com/mcosim/mcosim/harness/internal/infra/nodes"
	"github.com/mcosim/mcosim/harness/internal/infra/sandbox"
	"github.com/mcosim/mcosim/internal/exit"
	"github.com/mcosim/mcosim/internal/machine"
	"github.com/mcosim/mcosim/internal/release"
	"github.com/mcosim/mcosim/internal/synclog"
)

// daemon is a real machine-config-daemon. It is never run here, not even for
// its version: only a confined machine starts it.
type daemon struct {
	from    *folder
	binary  string
	profile *release.Profile
}

// registryDaemons are the releases whose daemon inspects each OS image by itself, and not through a command.
var registryDaemons = []string{"4.12", "4.13"}

func openDaemon(ctx context.Context, from *folder, set *component.Set) (err error) {
	if slices.Contains(registryDaemons, from.release) {
		return exit.Environment.Errorf("in %s it asks a registry about the OS image, and a node can reach none", from.release)
	}
	d := &daemon{from: from, binary: from.binaries[component.DaemonName]}
	if d.profile, err = release.Load(from.release); err != nil {
		return err
	}
	if _, err := sandbox.Loader(d.binary); err != nil {
		return exit.BadInput.Errorf("%s is not a Linux binary: %w", d.binary, err)
	}
	set.Daemon = d
	return nodes.CanConfine(ctx, from.Nodes, d.binary)
}

func (d *daemon) Describe() component.Description {
	faults := append(machine.HostSteps(), string(release.StepOSImage), string(release.StepKernelArgs), machine.StepReboot)
	points := slices.Concat(faults, []string{string(release.StepDrain), string(release.StepWriteFiles)})
	if machine.StoresConfigLast(d.profile.Node.Update) {
		points = append(points, string(release.StepStoreConfig))
	}
	return component.Description{
		Build:   d.from.describe(d.from.version()),
		Release: d.from.release,
		// What the first-boot unit runs, and whether it resumes, is up to the templates.
		Owns: []string{
			"node.firstBoot.steps", "node.firstBoot.countsRunningArgs", "node.firstBoot.replacesOldOS",
			"node.startup", "node.validation", "node.update", "node.kernelArgs", "node.certificates", "node.messages",
		},
		Points: points, Faults: faults, PointLines: synclog.JournalLines,
		Needs: component.Needs{Kinds: watchedKinds, NodeBinary: d.binary},
	}
}

func (d *daemon) Program(cluster *component.Cluster) *machine.Program {
	program := machine.ProgramOf(cluster.Profile)
	program.Binary = true
	if cluster.Workloads {
		return program // the operator's DaemonSet has the arguments
	}
	program.Args = []string{"start"}
	if !release.Before(d.from.release, "4.14") {
		program.Args = append(program.Args, "--payload-version="+cluster.Profile.Payload.Version)
	}
	return program
}

// Deploy writes the node disruption policies, without which a newer daemon does
// not update. The model's operator has none.
func (d *daemon) Deploy(ctx context.Context, cluster *component.Cluster) error {
	object, err := ensureSettings(ctx, cluster)
	if object == nil || err != nil {
		return err
	}
	object.Status.ObservedGeneration = object.Generation
	object.Status.NodeDisruptionPolicyStatus.ClusterPolicies = disruptionPolicies(cluster.Profile.Node.Update.WithoutReboot)
	return exit.Environment.Wrap(cluster.Client.Status().Update(ctx, object))
}

func disruptionPolicies(withoutReboot map[string]release.ChangeAction) (policies operatorv1.NodeDisruptionPolicyClusterStatus) {
	const crio = machine.CrioUnit
	restart := func(unit operatorv1.NodeDisruptionPolicyServiceName) operatorv1.NodeDisruptionPolicyStatusAction {
		return operatorv1.NodeDisruptionPolicyStatusAction{Type: operatorv1.RestartStatusAction, Restart: &operatorv1.RestartService{ServiceName: unit}}
	}
	actions := map[release.ChangeAction][]operatorv1.NodeDisruptionPolicyStatusAction{
		release.ActionNone:               {{Type: operatorv1.NoneStatusAction}},
		release.ActionReloadCrio:         {{Type: operatorv1.ReloadStatusAction, Reload: &operatorv1.ReloadService{ServiceName: crio}}},
		release.ActionRestartCrio:        {restart(machine.CATrustUnit), restart(crio)},
		release.ActionDrainAndReloadCrio: {{Type: operatorv1.SpecialStatusAction}},
	}
	for _, path := range slices.Sorted(maps.Keys(withoutReboot)) {
		policy := operatorv1.NodeDisruptionPolicyStatusFile{Path: strings.TrimSuffix(path, "/"), Actions: actions[withoutReboot[path]]}
		policies.Files = append(policies.Files, policy)
	}
	policies.SSHKey.Actions = actions[release.ActionNone]
	return policies
}
