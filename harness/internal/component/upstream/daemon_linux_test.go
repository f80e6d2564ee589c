package upstream_test

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/mcosim/mcosim/harness/internal/component"
	"github.com/mcosim/mcosim/harness/internal/component/upstream"
	"github.com/mcosim/mcosim/harness/internal/dev/testhost"
	"github.com/mcosim/mcosim/harness/internal/infra/nodes"
	"github.com/mcosim/mcosim/harness/internal/result"
	"github.com/mcosim/mcosim/harness/internal/scenario"
	"github.com/mcosim/mcosim/internal/exit"
	"github.com/mcosim/mcosim/internal/loopback"
	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/internal/must"
	"github.com/mcosim/mcosim/internal/reexec"
)

// This test binary stands in for a daemon that knows only how to add kernel
// arguments. It tests the points and the evidence of rest, and says nothing of upstream's code.
func init() {
	reexec.Handle("machine-config-daemon", func([]string) int {
		err := enterHost()
		if err == nil {
			err = standInDaemon(context.Background())
		}
		fmt.Println(err)
		return 1
	})
}

// enterHost takes the pod's service account along to the node's disk.
func enterHost() error {
	if _, err := os.Stat(mco.KubeconfigPath); err == nil {
		return errors.New("it has started on the disk, and not in a container")
	}
	return cmp.Or(exec.Command("mount", "--rbind", "/run/secrets", "/rootfs/run/secrets").Run(), syscall.Chroot("/rootfs"), os.Chdir("/"))
}

func standInDaemon(ctx context.Context) error {
	name := os.Getenv("NODE_NAME")
	kubeconfig, _ := os.ReadFile(mco.KubeconfigPath)
	config, err := loopback.Config(kubeconfig)
	if err != nil {
		return err
	}
	config.BearerToken, config.BearerTokenFile = "", "/var/run/secrets/kubernetes.io/serviceaccount/token"
	api, err := client.NewWithWatch(config, client.Options{Scheme: mco.Scheme(), Mapper: mco.RESTMapper()})
	if err != nil {
		return err
	}
	events, err := api.Watch(ctx, &corev1.NodeList{})
	if err != nil {
		return err
	}
	for range events.ResultChan() {
		fmt.Printf("Updating Node %s\nStarted syncing node %[1]q\n", name)
		err := syncArguments(ctx, api, name)
		if fmt.Printf("Finished syncing node %q\n", name); err != nil {
			fmt.Printf("Error syncing node %s (retries 0): %v\n", name, err)
			return err
		}
	}
	return nil
}

func syncArguments(ctx context.Context, api client.Client, name string) error {
	node, desired := &corev1.Node{}, &mcfgv1.MachineConfig{}
	if err := api.Get(ctx, client.ObjectKey{Name: name}, node); err != nil {
		return err
	}
	updated := node.DeepCopy()
	if seed, _ := os.ReadFile(mco.NodeAnnotationsPath); node.Annotations[mco.DesiredConfig] == "" {
		_ = json.Unmarshal(seed, &updated.Annotations)
	}
	if err := api.Get(ctx, client.ObjectKey{Name: updated.Annotations[mco.DesiredConfig]}, desired); err != nil {
		return err
	}
	booted, _ := os.ReadFile("/proc/cmdline")
	for _, arg := range desired.Spec.KernelArguments {
		if !bytes.Contains(booted, []byte(arg)) {
			return addArgument(arg)
		}
	}
	updated.Annotations[mco.CurrentConfig] = desired.Name
	fmt.Printf("In desired state %s\nNode %s is already synced\n", desired.Name, name)
	return api.Patch(ctx, updated, client.MergeFrom(node))
}

func addArgument(arg string) error {
	logger := func(message string) *exec.Cmd {
		cmd := exec.Command("logger")
		cmd.Stdin = strings.NewReader(fmt.Sprintf("machine-config-daemon[%d]: %q", os.Getpid(), message))
		return cmd
	}
	for _, cmd := range []*exec.Cmd{
		logger("Update prepared"), logger("drain complete"), exec.Command("rpm-ostree", "kargs", "--append="+arg), logger("Rebooting node"),
		logger("initiating reboot"), exec.Command("systemd-run", "--unit", "machine-config-daemon-reboot", "--description", "why", "systemctl reboot"),
	} {
		if err := cmd.Run(); err != nil {
			return err
		}
	}
	select {} // until the shutdown
}

const standInScenario = `apiVersion: mcosim/v1
kind: Scenario
name: stand-in
release: "4.11"
values: {node: {firstBoot: {command: pivot}}}
install: {config: {controlPlane: {replicas: 1}, compute: [{name: worker, replicas: 0}]}}
variants:
  clean:
    steps:
      - &add
        apply:
          - apiVersion: machineconfiguration.openshift.io/v1
            kind: MachineConfig
            metadata: {name: nosmt, labels: {machineconfiguration.openshift.io/role: master}}
            spec: {kernelArguments: [nosmt]}
    expect: [healthy, nodes: {reboots: 1, log: '^\$ rpm-ostree kargs --append=nosmt$'}]
  restarted:
    steps: [{at: {before: store-config}, restart: master-0}, *add]
    expect: [nodes: {reboots: 1, diverged: nosmt is doubled}]
  restarted-earlier:
    steps: [{at: {before: kernel-args}, restart: master-0}, {at: {after: drain}, powerOff: master-0}, *add]
    expect: [healthy]
  failed:
    steps: [fail: {node: master-0, step: kernel-args, error: no room}, *add]
    expect: [healthy, nodes: {log: "rpm-ostree: error: no room"}, nodes: {log: the daemon has exited}]
  unseen:
    steps: [{at: {before: validate}, restart: master-0}]
    expect: [healthy]
  unfailable:
    steps: [fail: {node: master-0, step: write-files}]
    expect: [healthy]
`

func TestPointsAndFaultsReachAStandInDaemon(t *testing.T) {
	t.Parallel()
	testhost.RequireSandbox(t)
	self, err := os.Executable()
	must.Do(t, err)
	dir := t.TempDir()
	must.Do(t, os.Symlink(self, filepath.Join(dir, "machine-config-daemon")))
	_, err = upstream.Open(t.Context(), upstream.Options{Path: dir, Release: "4.12", Nodes: nodes.Process})
	wantError(t, err, exit.Environment, "in 4.12 it asks a registry", "--real")
	components, err := upstream.Open(t.Context(), upstream.Options{Path: dir, Release: "4.11", Nodes: nodes.Process})
	must.Do(t, err)
	s, err := scenario.Parse("stand-in.yaml", []byte(standInScenario))
	must.Do(t, err)
	for variant, skipped := range map[string]string{
		"clean": "", "restarted": "", "restarted-earlier": "", "failed": "", "unseen": "the step validate", "unfailable": "fails the step write-files",
	} {
		t.Run(variant, func(t *testing.T) {
			t.Parallel()
			c := s.Case(variant, "")
			if reason := cmp.Or(component.Resolve(c, components, "").Skip, &result.Skipped{}).Reason; (reason == "") != (skipped == "") || !strings.Contains(reason, skipped) {
				t.Fatalf("the reason to skip is %q, want %q", reason, skipped)
			} else if reason != "" {
				return
			}
			r, err := openHarness(t, components).Run(t.Context(), c)
			if err != nil || !r.Passed || r.Components.Daemon != result.Real {
				t.Errorf("got %+v, %v", r.Failures, err)
			}
		})
	}
}
