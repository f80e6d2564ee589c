package shim

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"path"
	"strings"

	"github.com/mcosim/mcosim/fakenode/internal/shim/wire"
	"github.com/mcosim/mcosim/internal/ostree"
)

const (
	containerPrefix = "ostree-unverified-registry:"
	pivotPrefix     = "pivot://"
)

var rpmOSTreeCommands = []command{
	{"rpm-ostree status", prints("State: idle\n")},
	{"rpm-ostree status --json", status},
	{"rpm-ostree --version", version},
	{"rpm-ostree kargs", editKargs},
	{"rpm-ostree kargs ...", editKargs},
	{"rpm-ostree rebase --experimental *", func(m Machine, args []string, _ string) (wire.Reply, error) {
		return rebase(m, args[0], containerPrefix)
	}},
	{"rpm-ostree rebase --experimental * --custom-origin-url * --custom-origin-description *",
		func(m Machine, args []string, _ string) (wire.Reply, error) { return rebase(m, args[1], pivotPrefix) }},
	{"rpm-ostree update", changePackages("")},
	{"rpm-ostree update ...", changePackages("")},
	{"rpm-ostree override remove ...", changePackages("remove")},
	{"rpm-ostree override reset ...", changePackages("reset")},
	{"rpm -q ...", func(m Machine, args []string, _ string) (reply wire.Reply, err error) {
		for _, name := range args {
			switch {
			case strings.HasPrefix(name, "-"):
				return reply, errUnknown
			case m.Booted().Packages.Has(name):
				reply.Stdout += name + "\n"
			default:
				reply.Stdout, reply.Code = reply.Stdout+"package "+name+" is not installed\n", reply.Code+1
			}
		}
		return reply, nil
	}},
	{"rpm-ostree cleanup -p", func(m Machine, _ []string, _ string) (wire.Reply, error) {
		m.Stage(nil)
		return wire.Reply{}, nil
	}},
	// The host keeps no deployment to roll back to.
	{"rpm-ostree cleanup -r", inert},
	{"ostree --repo=/sysroot/ostree/repo config set core.per-object-fsync true", inert},
}

// deployment names its image in the old way and the new, since each daemon reads one.
type deployment struct {
	Booted       bool     `json:"booted"`
	Staged       bool     `json:"staged"`
	Checksum     string   `json:"checksum"`
	Container    string   `json:"container-image-reference"`
	CustomOrigin []string `json:"custom-origin"`
	Layered      []string `json:"requested-packages"`
	Removed      []string `json:"requested-base-removals"`
}

func status(m Machine, _ []string, _ string) (wire.Reply, error) {
	describe := func(d ostree.Deployment, booted bool) deployment {
		return deployment{
			booted, !booted, fmt.Sprintf("%x", sha256.Sum256([]byte(d.Image))), containerPrefix + d.Image, []string{pivotPrefix + d.Image},
			d.Packages.Layered, d.Packages.Removed,
		}
	}
	var deployments []deployment
	if staged := m.Staged(); staged != nil {
		deployments = append(deployments, describe(*staged, false))
	}
	data, err := json.Marshal(map[string][]deployment{"deployments": append(deployments, describe(m.Booted(), true))})
	return wire.Reply{Stdout: string(data)}, err
}

func version(m Machine, _ []string, _ string) (wire.Reply, error) {
	features := "[]"
	if m.Booted().OS.BootsContainers {
		features = "[container]"
	}
	return wire.Reply{Stdout: "rpm-ostree:\n Version: '2025.6'\n Features: " + features + "\n"}, nil
}

func editKargs(m Machine, flags []string, _ string) (wire.Reply, error) {
	var change ostree.ArgsChange
	lists := map[string]*[]string{"--delete": &change.Delete, "--delete-if-present": &change.DeleteIfPresent, "--append": &change.Append}
	for _, flag := range flags {
		name, arg, hasValue := strings.Cut(flag, "=")
		if lists[name] == nil || !hasValue {
			return wire.Reply{}, errUnknown
		}
		*lists[name] = append(*lists[name], arg)
	}
	next, err := m.Kargs(change)
	if err != nil || len(flags) > 0 {
		return failure(err)
	}
	return wire.Reply{Stdout: strings.Join(next, " ") + "\n"}, nil
}

func rebase(m Machine, origin, prefix string) (wire.Reply, error) {
	image, known := strings.CutPrefix(origin, prefix)
	if !known {
		return wire.Reply{}, errUnknown
	}
	return failure(m.Rebase(image, m.OS))
}

// changePackages is update or, with a verb, override. Only override takes packages without a flag.
func changePackages(verb string) action {
	return func(m Machine, args []string, _ string) (wire.Reply, error) {
		var change ostree.PackageChange
		flags := map[string]*[]string{"--install": &change.Install, "--uninstall": &change.Uninstall}
		for ; len(args) > 0; args = args[1:] {
			list := map[string]*[]string{"remove": &change.Remove, "reset": &change.Reset}[verb]
			if flags[args[0]] != nil && len(args) > 1 {
				list, args = flags[args[0]], args[1:]
			}
			if list == nil || strings.HasPrefix(args[0], "-") {
				return wire.Reply{}, errUnknown
			}
			*list = append(*list, args[0])
		}
		if len(change.Install) > 0 && !hasExtensionsRepo(m) {
			return failure(fmt.Errorf("Packages not found: %s", strings.Join(change.Install, ", "))) //nolint:staticcheck // rpm-ostree's words
		}
		return failure(m.ChangePackages(change))
	}
}

// hasExtensionsRepo reports whether a repository is configured that an image was unpacked into. It has every package.
func hasExtensionsRepo(m Machine) bool {
	for _, repo := range m.ReadFolder("/etc/yum.repos.d") {
		for line := range strings.Lines(string(repo.Contents)) {
			if dir, isURL := strings.CutPrefix(strings.TrimSpace(line), "baseurl="); isURL && len(m.ReadFolder(path.Join(dir, "repodata"))) > 0 {
				return true
			}
		}
	}
	return false
}
