package binaries

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"sigs.k8s.io/controller-runtime/pkg/envtest"

	"github.com/mcosim/mcosim/harness/internal/infra/binaries/readonly"
	"github.com/mcosim/mcosim/harness/internal/infra/owner"
)

const (
	condaVersion   = "1.34.3"
	envtestVersion = "1.34.1"
	// moduleVersion is the version of k8s.io/kubernetes in pins/go.mod.txt.
	moduleVersion = "v1.37.2"
)

func init() { readonly.Undo() }

// Version runs one of the binaries in dir, and returns the version it reports.
func Version(ctx context.Context, dir, name string) (string, error) {
	var out strings.Builder
	cmd := exec.Command(filepath.Join(dir, name), "--version")
	cmd.Stdout, cmd.Env = &out, Environ()
	err := owner.Run(ctx, cmd)
	first, _, _ := strings.Cut(out.String(), "\n")
	return first[strings.LastIndex(first, " ")+1:], err
}

// Environ returns the whole environment that the binaries should run in. The
// user's own could point them at a proxy or, through ETCD_ variables, at data.
func Environ() []string {
	// etcd 3.4 refuses to run on Arm unless it is told to.
	return []string{"ETCD_UNSUPPORTED_ARCH=" + runtime.GOARCH}
}

// fromPath links to binaries that are on PATH, but not in one folder.
func fromPath() source {
	return source{"PATH", 0, func(_ context.Context, work string, _ io.Writer) (string, error) {
		for _, name := range []string{APIServer, Etcd} {
			path, err := exec.LookPath(name)
			if err != nil {
				return "", fmt.Errorf("no %s", name)
			}
			if err := os.Symlink(path, filepath.Join(work, name)); err != nil {
				return "", err
			}
		}
		return work, nil
	}}
}

func fromConda() source {
	return source{"micromamba", 1000, func(ctx context.Context, work string, progress io.Writer) (string, error) {
		micromamba, err := exec.LookPath("micromamba")
		if err != nil {
			return "", errors.New("not on PATH")
		}
		fmt.Fprintf(progress, "  installing Kubernetes %s from conda-forge with micromamba\n", condaVersion)
		prefix := filepath.Join(work, "env")
		cmd := exec.Command(micromamba, "create", "--yes", "--quiet",
			"--root-prefix", filepath.Join(work, "mamba"), "--prefix", prefix,
			"--override-channels", "--channel", "conda-forge",
			"kubernetes-server="+condaVersion, "kubernetes-client="+condaVersion, "etcd")
		// Left alone, it would keep packages and a list of environments in the user's home.
		cmd.Env = append(os.Environ(), "CONDA_PKGS_DIRS="+filepath.Join(work, "packages"), "MAMBA_REGISTER_ENVS=false")
		return filepath.Join(prefix, "bin"), owner.Run(ctx, cmd)
	}}
}

// fromEnvtest downloads the archive that an index of envtest releases names,
// and checks its hash. The empty URL stands for envtest's own index.
func fromEnvtest(indexURL string) source {
	return source{"envtest's download", 200, func(ctx context.Context, work string, progress io.Writer) (string, error) {
		fmt.Fprintf(progress, "  downloading envtest's Kubernetes %s\n", envtestVersion)
		env := &envtest.Environment{
			UseExistingCluster:           new(false),
			DownloadBinaryAssets:         true,
			DownloadBinaryAssetsVersion:  envtestVersion,
			DownloadBinaryAssetsIndexURL: indexURL,
			BinaryAssetsDirectory:        work,
		}
		// envtest downloads only on its way to starting servers that we would not
		// own. An etcd that just prints its version ends the attempt there.
		env.ControlPlane.Etcd = &envtest.Etcd{DataDir: work}
		env.ControlPlane.Etcd.Configure().Enable("version")
		ended := make(chan error, 1)
		go func() {
			_, err := env.Start()
			ended <- err
		}()
		select {
		case <-ctx.Done():
			return "", context.Cause(ctx)
		case err := <-ended:
			if downloaded := env.ControlPlane.Etcd.Path; downloaded != "" {
				return filepath.Dir(downloaded), nil
			}
			return "", err
		}
	}}
}

// The pins are a Go module of their own, since Kubernetes cannot be built
// without replace lines. Under their real names they could not be embedded.
//
//go:embed pins/go.mod.txt pins/go.sum.txt
var pins embed.FS

func fromGoModules() source {
	return source{"a build from Go modules", 1000, func(ctx context.Context, work string, progress io.Writer) (string, error) {
		goTool, err := exec.LookPath("go")
		if err != nil {
			return "", errors.New("go is not on PATH")
		}
		for _, name := range []string{"go.mod", "go.sum"} {
			data, err := pins.ReadFile("pins/" + name + ".txt")
			if err := errors.Join(err, os.WriteFile(filepath.Join(work, name), data, 0o644)); err != nil {
				return "", err
			}
		}
		for _, binary := range []struct{ name, pkg, takes string }{
			{Etcd, "go.etcd.io/etcd/server/v3", "a minute or two"},
			{APIServer, "k8s.io/kubernetes/cmd/kube-apiserver", "up to ten minutes"},
		} {
			fmt.Fprintf(progress, "  building %s from its Go module, which takes %s\n", binary.name, binary.takes)
			cmd := exec.Command(goTool, "build", "-mod=readonly", "-buildvcs=false", "-o", binary.name,
				"-ldflags=-s -w -X k8s.io/component-base/version.gitVersion="+moduleVersion, binary.pkg)
			cmd.Dir = work
			cmd.Env = append(os.Environ(), "CGO_ENABLED=0", "GOWORK=off", "GOFLAGS=", "GOOS=", "GOARCH=", "GOTMPDIR="+work)
			if err := owner.Run(ctx, cmd); err != nil {
				return "", err
			}
		}
		return work, nil
	}}
}
