package controlplane

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"sigs.k8s.io/kind/pkg/apis/config/defaults"
	"sigs.k8s.io/kind/pkg/apis/config/v1alpha4"
	"sigs.k8s.io/kind/pkg/cluster"
	kindexec "sigs.k8s.io/kind/pkg/exec"

	"github.com/mcosim/mcosim/harness/internal/infra/engine"
	"github.com/mcosim/mcosim/harness/internal/infra/owner"
	"github.com/mcosim/mcosim/internal/exit"
	"github.com/mcosim/mcosim/internal/reexec"
)

// kind's library takes no context, and its commands inherit the environment and
// would survive a kill. So it runs in a child: this executable, under this name.
const kindHelper = "mcosim-kind"

func init() { reexec.Handle(kindHelper, kindMain) }

func kindMain(args []string) int {
	err := createCluster(args[0], args[1], args[2], args[3])
	if failed := kindexec.RunErrorForError(err); failed != nil {
		fmt.Fprintf(os.Stderr, "%s\n", failed.Output)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
	}
	return int(exit.CodeOf(err))
}

// Namespaces appear on first use, as they seem to on the other backends.
const kubeadmPatch = `kind: ClusterConfiguration
apiServer:
  extraArgs:
    enable-admission-plugins: NodeRestriction,NamespaceAutoProvision
`

func createCluster(engineName, name, image, kubeconfig string) error {
	provider := cluster.ProviderWithDocker()
	if engineName == engine.Podman {
		provider = cluster.ProviderWithPodman()
	}
	return cluster.NewProvider(provider).Create(name,
		cluster.CreateWithV1Alpha4Config(&v1alpha4.Cluster{KubeadmConfigPatches: []string{kubeadmPatch}}),
		cluster.CreateWithNodeImage(image),
		cluster.CreateWithKubeconfigPath(kubeconfig))
}

// KindHost is the engine and the image that a kind cluster would be made with.
type KindHost struct {
	CLI   engine.CLI
	Image string
	// Pull says that the engine does not have the image yet.
	Pull bool
}

// FindKindHost chooses the engine that KIND_EXPERIMENTAL_PROVIDER names, else
// one that has the image, else one that works. An error ends with its cure.
func FindKindHost(ctx context.Context, options Options) (KindHost, error) {
	image := cmp.Or(options.KindImage, os.Getenv("MCOSIM_KIND_IMAGE"), defaults.Image)
	names := []string{engine.Docker, engine.Podman}
	if name := os.Getenv("KIND_EXPERIMENTAL_PROVIDER"); slices.Contains(names, name) {
		names = []string{name}
	}
	var working []KindHost
	var failures []error
	for _, name := range names {
		cli, err := workingCLI(ctx, name, options.Owner)
		if err != nil {
			failures = append(failures, err)
			continue
		}
		host := KindHost{CLI: cli, Image: image}
		host.Pull = owner.Run(ctx, cli.Command("image", "inspect", "--", image)) != nil
		if working = append(working, host); !host.Pull {
			return host, host.check()
		}
	}
	if len(working) == 0 {
		return KindHost{}, fmt.Errorf("%w\nInstall and start Docker or podman, or use --backend envtest", errors.Join(failures...))
	}
	return working[0], working[0].check()
}

func workingCLI(ctx context.Context, name string, o *owner.Owner) (cli engine.CLI, err error) {
	if name == engine.Podman {
		cli, err = engine.PodmanCLI(o)
	} else {
		cli, _, err = engine.DockerCLI()
	}
	if err != nil {
		return cli, err
	}
	return cli, owner.Run(ctx, cli.Command("ps", "--quiet"))
}

func (h KindHost) check() error {
	if err := checkCgroups(h.Image, "/sys/fs/cgroup"); err != nil {
		return err
	}
	if h.Pull && strings.HasPrefix(h.Image, "localhost/") {
		return fmt.Errorf("%s has no image %s\nBuild it with hack/kind-node-image.sh, or name another in MCOSIM_KIND_IMAGE", h.CLI.Name, h.Image)
	}
	if _, err := os.Stat("/lib/modules"); err != nil && runtime.GOOS == "linux" && h.CLI.Name == engine.Podman {
		return errors.New("kind mounts /lib/modules, which is missing\nRun mkdir /lib/modules; an empty folder will do")
	}
	return nil
}

// checkCgroups refuses the stock image on cgroup v1, where each controller has a folder of its own under root.
func checkCgroups(image, root string) error {
	if _, err := os.Stat(filepath.Join(root, "memory", "tasks")); err == nil && image == defaults.Image {
		return errors.New("this host has cgroup v1, on which the kubelet of kind's stock image does not start\n" +
			"Boot with systemd.unified_cgroup_hierarchy=1, or build an image with hack/kind-node-image.sh and name it in MCOSIM_KIND_IMAGE")
	}
	return nil
}

const (
	kindClusterLabel = "io.x-k8s.kind.cluster"
	kindNodeSuffix   = "-control-plane"
)

// A cluster cannot be given labels, so its name carries its owner's ID.
var kindNodeName = regexp.MustCompile(`(?m)^(mcosim-(.+)-\d+)` + kindNodeSuffix + `$`)

func (h KindHost) removalScript(name string) string {
	// With podman, kind labels a node's volume by the node's name.
	return h.CLI.RemovalScript(kindClusterLabel+"="+name) + h.CLI.RemovalScript(name+kindNodeSuffix)
}

// sweep does its best to remove the clusters of dead owners.
func (h KindHost) sweep(ctx context.Context, o *owner.Owner) {
	var names strings.Builder
	list := h.CLI.Command("ps", "--all", "--filter", "label="+kindClusterLabel, "--format", "{{.Names}}")
	list.Stdout = &names
	_ = owner.Run(ctx, list)
	for _, match := range kindNodeName.FindAllStringSubmatch(names.String(), -1) {
		if o.Dead(match[2]) {
			_ = owner.RunScript(ctx, h.removalScript(match[1]))
		}
	}
}

// create makes a cluster and writes its kubeconfig to a file.
func (h KindHost) create(ctx context.Context, name, kubeconfig string) error {
	cmd, err := reexec.Command(kindHelper, h.CLI.Name, name, h.Image, kubeconfig)
	if err != nil {
		return err
	}
	cmd.Env = slices.DeleteFunc(h.CLI.Command().Env, func(entry string) bool {
		// kind hands proxy variables on to its node. Only a pull needs them.
		key, _, _ := strings.Cut(strings.ToUpper(entry), "=")
		return !h.Pull && strings.HasSuffix(key, "_PROXY")
	})
	err = owner.Run(ctx, cmd)
	if err != nil && h.Pull {
		return fmt.Errorf("%w\nWithout a registry, build an image with hack/kind-node-image.sh and name it in MCOSIM_KIND_IMAGE", err)
	}
	return err
}
