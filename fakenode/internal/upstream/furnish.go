package upstream

import (
	"errors"
	"path"
	"strings"

	"github.com/mcosim/mcosim/fakenode/internal/host"
	"github.com/mcosim/mcosim/fakenode/internal/shim"
	"github.com/mcosim/mcosim/fakenode/internal/shim/wire"
	"github.com/mcosim/mcosim/internal/machine"
)

// furnish writes what the daemon expects of an OS and a kernel.
func (r *Root) furnish(h *host.Host) error {
	script := machine.File{Contents: []byte("#!" + machine.ShimBinary + "\n"), Mode: 0o755}
	text := func(text string) machine.File { return machine.Text([]byte(text)) }
	files := map[string]machine.File{
		wire.Proof: text(r.proof),
		nmstatectl: script,

		"/proc/cmdline":                   text(strings.Join(h.Booted().Args, " ") + "\n"),
		"/proc/self/exe":                  {},
		"/proc/sys/kernel/random/boot_id": text(h.BootID() + "\n"),
		"/proc/sys/crypto/fips_enabled":   text(map[bool]string{false: "0\n", true: "1\n"}[h.FIPS()]),
	}
	for _, name := range shim.Names() {
		files[path.Join(shimDir, name)] = script
	}
	err := r.keepOwners(h)
	for name, file := range files {
		err = errors.Join(err, h.WriteFile(name, file))
	}
	// In a cluster, a pod of the image registry makes the folder for the CAs of registries.
	for _, dir := range []string{"/tmp", machine.RegistryCAFolder, path.Dir(shim.BusSocket), machine.UnitDir + "/multi-user.target.wants"} {
		err = errors.Join(err, r.mkdirAll(dir, 0o755))
	}
	return err
}
