package upstream_test

import (
	"context"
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
	release string
	// fixedTemplates takes --templates away from `bootstrap`, as in 4.6.
	fixedTemplates bool
	// stalled names a sub-controller that never says that it has started.
	stalled string
	// before is shell code that runs first, with the command line in "$@".
	before string
}

const (
	standInArgument = "stand-in"
	standInCommit   = "0123456789abcdef0123456789abcdef01234567"
	standInTemplate = "00-role/_base/files/example.yaml"
)

func TestMain(m *testing.M) {
	if filepath.Base(os.Args[0]) == standInServer {
		os.Exit(serveStandIn(os.Args[1:]))
	}
	if len(os.Args) < 6 || os.Args[1] != standInArgument {
		os.Exit(m.Run())
	}
	s := standIn{release: os.Args[2], fixedTemplates: os.Args[3] == "true", stalled: os.Args[4]}
	if err := s.main(os.Args[5], os.Args[6:]); err != nil {
		klog("F", "error running MCC[%s]: %v", strings.ToUpper(os.Args[5]), err)
		os.Exit(255)
	}
}

// install writes the stand-in's binary, a script, and a folder that looks like templates.
func (s standIn) install(t *testing.T) upstream.Options {
	t.Helper()
	self, err := os.Executable()
	must.Do(t, err)
	dir := t.TempDir()
	options := upstream.Options{Path: filepath.Join(dir, "machine-config-controller"), Templates: filepath.Join(dir, "templates")}
	// Answering these in the shell spares three starts of a large binary.
	help := `echo --templates --metrics-listen-address`
	if s.fixedTemplates {
		help = ":"
	}
	write(t, options.Path, fmt.Sprintf(`#!/bin/sh
%s
case "$*" in
version) echo "MachineConfigController v%s.0-stand-in-%s" ;;
*--help) %s ;;
*) exec '%s' %s %[2]s %[7]t '%s' "$@" ;;
esac
`, s.before, s.release, standInCommit, help, self, standInArgument, s.fixedTemplates, s.stalled))
	for _, role := range []string{mco.Master, mco.Worker} {
		write(t, filepath.Join(options.Templates, role, standInTemplate), "")
	}
	return options
}

func klog(severity, format string, args ...any) {
	fmt.Fprintf(os.Stderr, "%s0101 00:00:00.000000       1 standin_test.go:1] %s\n", severity, fmt.Sprintf(format, args...))
}

func (s standIn) main(command string, args []string) error {
	flags, templates := pflag.NewFlagSet(command, pflag.ExitOnError), "/etc/mcc/templates"
	if command == "start" || !s.fixedTemplates {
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
	p, err := release.Load(s.release, fmt.Appendf(nil, `{"payload": {"version": %q, "operatorVersion": "v%s.0-stand-in", "controllerVersion": %q}}`,
		os.Getenv("RELEASE_VERSION"), s.release, standInCommit))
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
	w := &worker{queued: map[string][]reconcile.Request{}}
	cache := api.NewCache(remote, clock.RealClock{}, func(before, after client.Object) { w.notify(ctx, before, after) })
	if _, err := cache.Follow(ctx, remote); err != nil {
		return err
	}
	if _, err := cache.Relist(ctx, remote); err != nil {
		return err
	}
	logf := func(format string, args ...any) { klog("I", format, args...) }
	env := mco.Env{Client: cache.Client(), Clock: clock.RealClock{}, Rand: rand.New(rand.NewPCG(0, 0)), Logf: logf}
	if w.controllers, err = operator.Controllers(env, p, render.Extras{}); err != nil {
		return err
	}
	for _, name := range []string{"Template", "KubeletConfig", "ContainerRuntimeConfig", "Render", "Node"} {
		if name != s.stalled {
			logf("Starting MachineConfigController-%sController", name)
		}
	}
	for _, object := range cache.Objects() {
		w.notify(ctx, nil, object)
	}
	for cache.Err() == nil {
		w.work(ctx)
		<-cache.Arrived()
		cache.Drain()
	}
	return cache.Err()
}

type worker struct {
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
		klog("I", "Started syncing %s %q", c.Name, request.Name)
		if _, err := c.Reconcile(ctx, request); err != nil && !slices.Contains(failed[c.Name], request) {
			failed[c.Name] = append(failed[c.Name], request)
		}
		klog("I", "Finished syncing %s %q", c.Name, request.Name)
	}
}
