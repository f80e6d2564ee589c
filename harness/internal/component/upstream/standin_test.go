package upstream_test

import (
	"cmp"
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/pflag"
	"k8s.io/utils/clock"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/mcosim/mcosim/harness/internal/component/upstream"
	"github.com/mcosim/mcosim/harness/internal/run/api"
	"github.com/mcosim/mcosim/internal/loopback"
	"github.com/mcosim/mcosim/internal/manifest"
	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/internal/must"
	"github.com/mcosim/mcosim/internal/release"
	"github.com/mcosim/mcosim/sim/bootstrap"
	"github.com/mcosim/mcosim/sim/operator"
	"github.com/mcosim/mcosim/sim/render"
)

// standIn is NOT a real controller. It is the model's own renderer and
// controllers, run by this test binary as a separate process behind the real
// command line. It tests the adapter, and says nothing of upstream's code.
type standIn struct {
	Release string
	// FixedTemplates takes --templates away from `bootstrap`, as in 4.6.
	FixedTemplates bool
	// Idle makes `start` do nothing, and Reworded is a text that its log lacks.
	Idle     bool
	Reworded string
	// before is shell code that runs first, with the command line in "$@".
	before string
}

const (
	standInCommit   = "0123456789abcdef0123456789abcdef01234567"
	standInTemplate = "00-role/_base/files/example.yaml"
	standInError    = "Failed to do something harmless"
	// standInSettings is among the templates, which even a sandbox has.
	standInSettings = "templates/stand-in.json"
)

func TestMain(m *testing.M) {
	switch filepath.Base(os.Args[0]) {
	case standInServer:
		os.Exit(serveStandIn(os.Args[1:]))
	case "machine-config-controller", "behind-the-script":
		var s standIn
		err := json.Unmarshal(must.Get(os.ReadFile(filepath.Join(filepath.Dir(os.Args[0]), standInSettings))), &s)
		if err = cmp.Or(err, s.main(os.Args[1], os.Args[2:])); err != nil {
			s.klog("F", "main", "error running MCC[%s]: %v", strings.ToUpper(os.Args[1]), err)
			os.Exit(255)
		}
	default:
		// These tests mostly wait for quiet periods, so many can share a core.
		_ = flag.Set("test.parallel", "8")
		os.Exit(m.Run())
	}
}

// install writes the stand-in's binary, and a folder that looks like templates.
func (s standIn) install(t *testing.T) upstream.Options {
	t.Helper()
	self, dir := must.Get(os.Executable()), t.TempDir()
	options := upstream.Options{Path: filepath.Join(dir, "machine-config-controller"), Templates: filepath.Join(dir, "templates")}
	write(t, filepath.Join(dir, standInSettings), string(must.Get(json.Marshal(s))))
	for _, role := range []string{mco.Master, mco.Worker} {
		write(t, filepath.Join(options.Templates, role, standInTemplate), "")
	}
	if s.FixedTemplates { // it runs in a sandbox, which has no shell
		must.Do(t, os.Symlink(self, options.Path))
		return options
	}
	// Answering these in the shell spares three starts of a large binary.
	must.Do(t, os.Symlink(self, filepath.Join(dir, "behind-the-script")))
	write(t, options.Path, fmt.Sprintf(`#!/bin/sh
%s
case "$*" in
version) echo "%s" ;;
*--help) echo --templates --metrics-listen-address ;;
*) exec '%s/behind-the-script' "$@" ;;
esac
`, s.before, s.version(), dir))
	return options
}

func (s standIn) version() string {
	return fmt.Sprintf("MachineConfigController v%s.0-stand-in-%s", s.Release, standInCommit)
}

func (s standIn) klog(severity, file, format string, args ...any) {
	if message := fmt.Sprintf(format, args...); s.Reworded == "" || !strings.Contains(message, s.Reworded) {
		fmt.Fprintf(os.Stderr, "%s0101 00:00:00.000000       1 %s.go:1] %s\n", severity, file, message)
	}
}

func (s standIn) main(command string, args []string) error {
	if command == "version" || slices.Contains(args, "--help") {
		fmt.Println(s.version())
		return nil
	}
	flags, templates := pflag.NewFlagSet(command, pflag.ExitOnError), "/etc/mcc/templates"
	if command == "start" || !s.FixedTemplates {
		flags.StringVar(&templates, "templates", templates, "")
	}
	in, out, kubeconfig := flags.String("manifest-dir", "", ""), flags.String("dest-dir", "", ""), flags.String("kubeconfig", "", "")
	pullSecret := flags.String("pull-secret", "", "")
	flags.String("resourcelock-namespace", "", "")
	flags.String("metrics-listen-address", "", "")
	flags.IntP("v", "v", 0, "")
	if err := flags.Parse(args); err != nil {
		return err
	}
	if _, err := os.Stat(filepath.Join(templates, mco.Master, standInTemplate)); err != nil {
		return err
	}
	p, err := release.Load(s.Release, fmt.Appendf(nil, `{"payload": {"version": %q, "operatorVersion": "v%s.0-stand-in", "controllerVersion": %q}}`,
		os.Getenv("RELEASE_VERSION"), s.Release, standInCommit))
	if err != nil {
		return err
	}
	if command == "start" {
		return s.start(context.Background(), p, *kubeconfig)
	}
	if _, err := os.Stat(*pullSecret); err != nil {
		return err
	}
	return renderFolder(p, *in, *out)
}

func renderFolder(p *release.Profile, in, out string) error {
	names, err := filepath.Glob(filepath.Join(in, "*"))
	if err != nil {
		return err
	}
	files := make([]manifest.File, len(names))
	for i, name := range names {
		files[i].Name = name
		if files[i].Data, err = os.ReadFile(name); err != nil {
			return err
		}
	}
	rendered, err := bootstrap.Render(p, render.Extras{}, files, rand.New(rand.NewPCG(0, 0)))
	if err != nil {
		return err
	}
	for i, pool := range rendered.Pools {
		for folder, object := range map[string]client.Object{"machine-pools": pool, "machine-configs": rendered.Rendered[i]} {
			data, err := manifest.Encode(object)
			if err == nil {
				err = os.MkdirAll(filepath.Join(out, folder), 0o700)
			}
			if err == nil {
				err = os.WriteFile(filepath.Join(out, folder, object.GetName()+".yaml"), data, 0o600)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// start runs the controllers with no delays, producers first, until it is killed.
func (s standIn) start(ctx context.Context, p *release.Profile, kubeconfigFile string) error {
	kubeconfig, err := os.ReadFile(kubeconfigFile)
	if err != nil {
		return err
	}
	config, err := loopback.Config(kubeconfig)
	if err != nil {
		return err
	}
	remote, err := api.Dial(config)
	if err != nil {
		return err
	}
	w := &worker{standIn: s, queued: map[string][]reconcile.Request{}}
	cache := api.NewCache(remote, clock.RealClock{}, func(before, after client.Object) { w.notify(ctx, before, after) })
	if _, err := cache.Follow(ctx, remote.Sources()...); err != nil {
		return err
	}
	if _, err := cache.Relist(ctx); err != nil {
		return err
	}
	logf := func(format string, args ...any) { s.klog("I", "main", format, args...) }
	env := mco.Env{Client: cache.Client(), Clock: clock.RealClock{}, Rand: rand.New(rand.NewPCG(0, 0)), Logf: logf}
	if w.controllers, err = operator.Controllers(env, p, render.Extras{}); err != nil {
		return err
	}
	for _, name := range []string{"Template", "KubeletConfig", "ContainerRuntimeConfig", "Render", "Node"} {
		logf("Starting MachineConfigController-%sController", name)
	}
	s.klog("E", "main", standInError)
	for _, object := range cache.Objects() {
		w.notify(ctx, nil, object)
	}
	for cache.Err() == nil {
		if !s.Idle {
			w.work(ctx)
		}
		<-cache.Arrived()
		cache.Drain()
	}
	return cache.Err()
}

type worker struct {
	standIn
	controllers []mco.Controller
	queued      map[string][]reconcile.Request
}

func (w *worker) notify(ctx context.Context, before, after client.Object) {
	for _, c := range w.controllers {
		for _, request := range c.Watch(ctx, before, after) {
			if !slices.Contains(w.queued[c.Name], request) {
				w.queued[c.Name] = append(w.queued[c.Name], request)
			}
		}
	}
}

// files has the first word of upstream's source file for each controller whose name differs from that.
var files = map[string]string{mco.RolloutController: "node", mco.FeatureGateProducer: "kubelet", mco.RegistriesProducer: "container"}

// work empties the queues, and leaves in them what failed, for the next change.
func (w *worker) work(ctx context.Context) {
	failed := map[string][]reconcile.Request{}
	for {
		i := slices.IndexFunc(w.controllers, func(c mco.Controller) bool { return len(w.queued[c.Name]) > 0 })
		if i < 0 {
			w.queued = failed
			return
		}
		c := w.controllers[i]
		request := w.queued[c.Name][0]
		w.queued[c.Name] = w.queued[c.Name][1:]
		file := cmp.Or(files[c.Name], c.Name)
		w.klog("I", file, "Started syncing %s %q", c.Name, request.Name)
		if _, err := c.Reconcile(ctx, request); err != nil && !slices.Contains(failed[c.Name], request) {
			failed[c.Name] = append(failed[c.Name], request)
		}
		w.klog("I", file, "Finished syncing %s %q", c.Name, request.Name)
	}
}
