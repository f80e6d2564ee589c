package upstream

import (
	"context"
	"crypto/tls"
	"errors"
	"io/fs"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	configv1 "github.com/openshift/api/config/v1"

	"github.com/mcosim/mcosim/harness/internal/infra/owner"
	"github.com/mcosim/mcosim/harness/internal/infra/registry"
	"github.com/mcosim/mcosim/harness/internal/infra/sandbox"
	"github.com/mcosim/mcosim/internal/exit"
	"github.com/mcosim/mcosim/internal/loopback"
	"github.com/mcosim/mcosim/internal/manifest"
	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/internal/release"
)

const (
	kubeconfigFile = "kubeconfig"
	// exampleProxy is reachable even if a cluster gets its proxy only on day 2.
	exampleProxy = "http://proxy.example.com:3128"
)

// workspace is the working folder of one real program, and all that it can reach.
// The program gets none of the user's environment. Its paths are relative, so
// that its messages do not change with the temporary folder.
type workspace struct {
	*owner.Owner
	// versionEnv tells the release to a program that has no manifest.
	env, versionEnv []string
	// registryPort is empty unless the program can reach a registry.
	registryPort string
	// isolated makes the folder the root of a sandbox, which has a network of its own.
	isolated bool
	stops    []func()
}

func newWorkspace(p *release.Profile, isolated bool) (*workspace, error) {
	o, err := owner.Claim()
	if err != nil {
		return nil, err
	}
	home := o.Dir() + "/work"
	if isolated {
		home = "/"
	}
	// Rendering makes much garbage and keeps little, so a lazier collector saves time.
	// A program mostly waits, and a second thread would only spin.
	w := &workspace{Owner: o, isolated: isolated, env: []string{"HOME=" + home, "TMPDIR=" + home, "GOGC=400", "GOMAXPROCS=1"}}
	w.versionEnv = []string{"RELEASE_VERSION=" + p.Payload.Version}
	if err := os.MkdirAll(w.path(outboundDir), 0o700); err != nil {
		return nil, errors.Join(err, w.Close())
	}
	return w, nil
}

func (w *workspace) path(name string) string { return filepath.Join(w.Dir(), "work", name) }

func (w *workspace) write(files ...manifest.File) error {
	for _, file := range files {
		if err := errors.Join(os.MkdirAll(filepath.Dir(w.path(file.Name)), 0o700), os.WriteFile(w.path(file.Name), file.Data, 0o600)); err != nil {
			return exit.Environment.Wrap(err)
		}
	}
	return nil
}

// read returns the files under a folder, named from there.
func (w *workspace) read(dir string) (files []manifest.File, err error) {
	root := os.DirFS(w.path(dir))
	err = fs.WalkDir(root, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := fs.ReadFile(root, name)
		files = append(files, manifest.File{Name: name, Data: data})
		return err
	})
	return files, err
}

// reachAPIServer writes kubeconfigFile, and lets the program connect.
func (w *workspace) reachAPIServer(kubeconfig []byte) error {
	config, err := loopback.Config(kubeconfig)
	if err != nil {
		return err
	}
	return errors.Join(w.write(manifest.File{Name: kubeconfigFile, Data: kubeconfig}), w.reach(strings.TrimPrefix(config.Host, "https://")))
}

func (w *workspace) reach(address string) error {
	if !w.isolated {
		return nil
	}
	listener, err := loopback.Expose(w.path(outboundDir), strings.TrimSuffix(address, "/"))
	if err == nil {
		w.stops = append(w.stops, func() { _ = listener.Close() })
	}
	return err
}

// reachRegistry leads the program's requests for images to r, which may be nil.
func (w *workspace) reachRegistry(r *registry.Registry, signer *tls.Certificate, objects mco.Objects) error {
	if r == nil {
		return nil
	}
	address, stop := r.Listen(signer)
	w.stops = append(w.stops, stop)
	w.env = append(w.env, "HTTPS_PROXY=http://"+address, "SSL_CERT_FILE=/registry.crt")
	_, w.registryPort, _ = strings.Cut(address, ":")
	return errors.Join(w.reach(address), w.write(manifest.File{Name: "registry.crt", Data: r.Certificate}), w.reachProxies(objects))
}

// reachProxies leads the name and the port of the cluster's proxy to the registry, since a program prefers that way.
func (w *workspace) reachProxies(objects mco.Objects) error {
	if w.registryPort == "" {
		return nil
	}
	proxies, hosts := []string{exampleProxy}, "127.0.0.1 localhost"
	if proxy := mco.Find[*configv1.Proxy](objects, mco.Singleton); proxy != nil {
		proxies = append(proxies, proxy.Spec.HTTPProxy, proxy.Spec.HTTPSProxy)
	}
	for _, proxy := range proxies {
		parsed, err := url.Parse(proxy)
		if err != nil || parsed.Port() == "" {
			continue
		}
		hosts += " " + parsed.Hostname()
		if err := os.Symlink(w.registryPort, w.path(outboundDir+"/"+parsed.Port())); err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	return w.write(manifest.File{Name: "etc/hosts", Data: []byte(hosts + "\n")})
}

// command returns the command that runs a build's binary here.
func (w *workspace) command(ctx context.Context, b *build, c mco.Container) (*exec.Cmd, error) {
	args, env := c.Args, slices.Concat(w.env, c.Env)
	if !w.isolated {
		return &exec.Cmd{Path: b.binary, Args: append([]string{b.binary}, args...), Dir: w.path(""), Env: env}, nil
	}
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	mounts := map[string]string{"/" + relayName: self, b.binary: b.binary, os.DevNull: os.DevNull}
	if b.templates != "" {
		mounts[b.templates], mounts[fixedTemplates] = b.templates, b.templates
	}
	for _, program := range []string{self, b.binary} {
		libraries, err := sandbox.Libraries(ctx, program)
		if err != nil {
			return nil, exit.Environment.Errorf("%s: %w", program, err)
		}
		for _, library := range libraries {
			mounts[library] = library
		}
	}
	return sandbox.Command(sandbox.Spec{Root: w.path(""), Mounts: mounts, Command: append([]string{"/" + relayName, b.binary}, args...), Env: env})
}

// Close ends the program and removes the folder.
func (w *workspace) Close() error {
	err := w.Owner.Close()
	for _, stop := range w.stops {
		stop()
	}
	return err
}
