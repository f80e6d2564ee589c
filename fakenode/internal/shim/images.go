package shim

import (
	"encoding/json"
	"fmt"
	"net/url"
	"path"
	"strings"

	"github.com/mcosim/mcosim/fakenode/internal/shim/wire"
	"github.com/mcosim/mcosim/internal/machine"
)

// podman's storage has an empty file for each image and each container.
const (
	imageStore     = "/var/lib/containers/storage/images/"
	containerStore = "/var/lib/containers/storage/containers/"
)

const (
	inBackground = "nice -- ionice -c 3 "
	// inUnit is how a daemon runs podman to replace an OS that cannot boot containers.
	inUnit = "systemd-run --unit machine-config-daemon-update-rpmostree-via-container -p * --collect --wait -- "
)

// imageCommands are about container images. Every image can be pulled, and holds the repository of extensions.
var imageCommands = []command{
	{"skopeo --version", prints("skopeo version 1.22.2\n")},
	{"podman version -f {{.APIVersion}}", func(m Machine, _ []string, _ string) (wire.Reply, error) {
		return wire.Reply{Stdout: map[bool]string{false: "4.2.0\n", true: "5.4.0\n"}[m.Booted().OS.BootsContainers]}, nil
	}},
	{"podman images --format=json --filter *", func(m Machine, args []string, _ string) (wire.Reply, error) {
		found := []map[string][]string{}
		if image := strings.TrimPrefix(args[0], "reference="); stored(m, imageStore, image) {
			found = append(found, map[string][]string{"RepoDigests": {image}})
		}
		data, err := json.Marshal(found)
		return wire.Reply{Stdout: string(data)}, err
	}},
	{"podman images -q --filter *", func(m Machine, args []string, _ string) (wire.Reply, error) {
		if stored(m, imageStore, strings.TrimPrefix(args[0], "reference=")) {
			return wire.Reply{Stdout: "0123456789ab\n"}, nil
		}
		return wire.Reply{}, nil
	}},
	{"podman pull -q *", pull},
	{"podman pull -q --authfile * *", pull},
	{"podman inspect --type=image *", prints(`[{"Labels": {"com.coreos.ostree-commit": "0123456789abcdef"}}]`)},
	{"podman rmi *", removeFrom(imageStore)},

	{"podman create --net=none --annotation=org.openshift.machineconfigoperator.pivot=true --name * *",
		func(m Machine, args []string, _ string) (wire.Reply, error) {
			return wire.Reply{Stdout: args[0] + "\n"}, m.WriteFile(containerStore+url.PathEscape(args[0]), machine.Text(nil))
		}},
	{inBackground + "podman pull -q *", pull},
	{inBackground + "podman pull -q --authfile * *", pull},
	{inBackground + "podman cp * *", func(m Machine, args []string, _ string) (wire.Reply, error) {
		if !stored(m, containerStore, strings.TrimSuffix(args[0], ":/")) {
			return failure(fmt.Errorf("no such container: %s", args[0]))
		}
		return unpackRepo(m, args[1]+"/usr/share/rpm-ostree/extensions")
	}},
	{"podman kill *", func(Machine, []string, string) (wire.Reply, error) {
		return wire.Reply{Code: 125}, nil // no container was ever started
	}},
	{"podman rm -f *", removeFrom(containerStore)},
	{inBackground + "oc image extract --path * *", extract},
	{inBackground + "oc image extract --path * --registry-config * *", extract},
	// The host has no SELinux.
	{"chcon -R -t var_run_t *", inert},

	{inUnit + "podman pull --authfile * *", pull},
	{inUnit + "podman pull --authfile * --signature-policy * *", pull},
	{inUnit + "podman run --env-file * --privileged --pid=host --net=host --rm -v /:/run/host * rpm-ostree ex deploy-from-self /run/host",
		func(m Machine, args []string, _ string) (wire.Reply, error) { return failure(m.Rebase(args[2], m.OS)) }},
}

func stored(m Machine, store, name string) bool {
	_, exists := m.ReadFile(store + url.PathEscape(name))
	return exists
}

func pull(m Machine, args []string, _ string) (wire.Reply, error) {
	return failure(m.WriteFile(imageStore+url.PathEscape(args[len(args)-1]), machine.Text(nil)))
}

func removeFrom(store string) action {
	return func(m Machine, args []string, _ string) (wire.Reply, error) {
		m.RemoveFile(store + url.PathEscape(args[0]))
		return wire.Reply{}, nil
	}
}

// extract unpacks an OS image of the old kind, which has the extensions in it.
func extract(m Machine, args []string, _ string) (wire.Reply, error) {
	return unpackRepo(m, strings.TrimPrefix(args[0], "/:")+"/extensions")
}

func unpackRepo(m Machine, dir string) (wire.Reply, error) {
	return failure(m.WriteFile(path.Join(dir, "repodata/repomd.xml"), machine.Text(nil)))
}
