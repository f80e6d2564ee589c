package doctor

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/mcosim/mcosim/harness/internal/infra/binaries"
	"github.com/mcosim/mcosim/harness/internal/infra/controlplane"
	"github.com/mcosim/mcosim/harness/internal/infra/nodes"
	"github.com/mcosim/mcosim/harness/internal/infra/owner"
	"github.com/mcosim/mcosim/harness/internal/infra/sandbox"
)

func examine(ctx context.Context, o *owner.Owner, kindImage string) []Check {
	found := checkBinaries(ctx)
	checks := []Check{checkSpace(o.Dir()), found}
	if found.Status == OK {
		checks = append(checks, checkEnvtest(ctx, o))
	}
	checks = append(checks, checkSandbox(ctx),
		checkEngine(ctx, o, nodes.Podman), checkEngine(ctx, o, nodes.Docker), checkKind(ctx, o, kindImage), checkOpenFiles())
	return append(checks, checkInotify("/proc/sys/fs/inotify")...)
}

func checkSpace(dir string) Check {
	const name, needed = "temporary folder", controlplane.EnvtestMegabytes
	free, err := binaries.FreeMegabytes(dir)
	detail := fmt.Sprintf("%s has %d MB free", filepath.Dir(dir), free)
	if err != nil || free < needed {
		return Check{name, Failed, detail, fmt.Sprintf("Free %d MB there, or set TMPDIR to another folder", needed)}
	}
	return Check{Name: name, Status: OK, Detail: detail}
}

func checkBinaries(ctx context.Context) Check {
	const name = "binaries"
	dir, err := binaries.Find()
	if err != nil {
		return fromError(name, Failed, err)
	}
	if dir == "" {
		if err := checkCache(); err != nil {
			return Check{name, Failed, "kube-apiserver and etcd are missing, and the cache cannot take them: " + err.Error(),
				"Set MCOSIM_CACHE to a writable folder, or KUBEBUILDER_ASSETS to a folder that holds them"}
		}
		return Check{name, Warning, "kube-apiserver and etcd are not here yet", "Run mcosim setup, or let the first run get them"}
	}
	apiServer, apiServerErr := binaries.Version(ctx, dir, binaries.APIServer)
	etcd, etcdErr := binaries.Version(ctx, dir, binaries.Etcd)
	if err := errors.Join(apiServerErr, etcdErr); err != nil {
		return Check{name, Failed, err.Error(), "Replace the binaries in " + dir + ", or remove them and run mcosim setup"}
	}
	return Check{Name: name, Status: OK, Detail: fmt.Sprintf("kube-apiserver %s and etcd %s in %s", apiServer, etcd, dir)}
}

func checkCache() error {
	cache, err := binaries.CacheDir()
	if err == nil {
		err = os.MkdirAll(cache, 0o755)
	}
	if err != nil {
		return err
	}
	probe, err := os.MkdirTemp(cache, "doctor")
	return errors.Join(err, os.RemoveAll(probe))
}

func checkEnvtest(ctx context.Context, o *owner.Owner) Check {
	const name = "--backend envtest"
	start := time.Now()
	plane, err := controlplane.StartEnvtest(ctx, controlplane.Options{Owner: o})
	if err == nil {
		err = plane.Close()
	}
	if err != nil {
		return Check{name, Failed, err.Error(), "Point KUBEBUILDER_ASSETS at other binaries, or use --backend memory"}
	}
	return Check{Name: name, Status: OK, Detail: fmt.Sprintf("an API server started in %.1f s", time.Since(start).Seconds())}
}

func checkSandbox(ctx context.Context) Check {
	const name = "a real daemon with --nodes process"
	if err := sandbox.Check(ctx); err != nil {
		return fromError(name, Warning, err)
	}
	return Check{Name: name, Status: OK, Detail: "private namespaces work"}
}

func checkEngine(ctx context.Context, o *owner.Owner, engine string) Check {
	name := "--nodes " + engine
	runtime, err := nodes.Open(ctx, engine, "", o, nil)
	if err != nil {
		return fromError(name, Warning, err)
	}
	if err := runtime.Close(); err != nil {
		return Check{name, Warning, err.Error(), "Remove the containers and volumes labelled " + owner.Label + " by hand"}
	}
	return Check{Name: name, Status: OK, Detail: "a node ran in a container"}
}

func checkKind(ctx context.Context, o *owner.Owner, image string) Check {
	const name = "--backend kind"
	host, err := controlplane.FindKindHost(ctx, controlplane.Options{Owner: o, KindImage: image})
	switch {
	case err != nil:
		return fromError(name, Warning, err)
	case host.Pull:
		return Check{name, Warning, fmt.Sprintf("%s does not have %s yet", host.CLI.Name, host.Image),
			"Let the first run pull it or, without a registry, run hack/kind-node-image.sh and set MCOSIM_KIND_IMAGE"}
	}
	return Check{Name: name, Status: OK, Detail: fmt.Sprintf("%s has %s", host.CLI.Name, host.Image)}
}

func checkOpenFiles() Check {
	var files syscall.Rlimit
	_ = syscall.Getrlimit(syscall.RLIMIT_NOFILE, &files)
	return atLeast("open files", files.Cur, 4096, "Large clusters need more: raise the hard limit (ulimit -Hn) to %d")
}

// checkInotify checks the limits that kind most often runs into, where the host has them.
func checkInotify(dir string) []Check {
	var checks []Check
	for _, limit := range []struct {
		name   string
		needed uint64
	}{{"max_user_instances", 128}, {"max_user_watches", 65536}} {
		text, _ := os.ReadFile(filepath.Join(dir, limit.name))
		if value, err := strconv.ParseUint(strings.TrimSpace(string(text)), 10, 64); err == nil {
			name := "fs.inotify." + limit.name
			checks = append(checks, atLeast(name, value, limit.needed, "kind needs more: run sysctl "+name+"=%d"))
		}
	}
	return checks
}

func atLeast(name string, value, needed uint64, cure string) Check {
	check := Check{Name: name, Status: OK, Detail: strconv.FormatUint(value, 10)}
	if value < needed {
		check.Status, check.Cure = Warning, fmt.Sprintf(cure, needed)
	}
	return check
}
