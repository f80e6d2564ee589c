package host

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"path"
	"slices"
	"syscall"

	"github.com/coreos/ignition/v2/config/v3_5/types"
	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	"k8s.io/utils/ptr"

	"github.com/mcosim/mcosim/internal/machine"
	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/internal/release"
)

const maxIgnitionSize = 256 << 20

func (b *Boot) fetchIgnition(ctx context.Context) (machine.StepResult, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, b.host.spec.ConfigURL, nil)
	if err != nil {
		return machine.StepResult{}, err
	}
	if versions := b.host.spec.Image.Ignition.Versions; len(versions) > 0 {
		request.Header.Set("Accept", "application/vnd.coreos.ignition+json;version="+versions[len(versions)-1]+", */*;q=0.1")
	}
	// The log names only the path: the server's port would differ from run to run.
	response, err := b.hardware.HTTP.RoundTrip(request)
	if err != nil {
		return machine.StepResult{}, fmt.Errorf("GET %s: %w", request.URL.Path, err)
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return machine.StepResult{}, fmt.Errorf("GET %s: %s", request.URL.Path, http.StatusText(response.StatusCode))
	}
	if b.served, err = io.ReadAll(io.LimitReader(response.Body, maxIgnitionSize)); err != nil {
		return machine.StepResult{}, fmt.Errorf("GET %s: %w", request.URL.Path, err)
	}
	b.failures = 0
	b.host.Logf("GET %s: OK", request.URL.Path)
	return machine.Then(machine.StepIgnition), nil
}

// runIgnition applies the served config, but nothing of the MachineConfig around it.
func (b *Boot) runIgnition(context.Context) (machine.StepResult, error) {
	served, err := machine.LayoutOf(b.served)
	b.served = nil
	if err != nil {
		return machine.StepResult{}, fmt.Errorf("failed to fetch config: %w", err)
	}
	if !slices.Contains(b.host.spec.Image.Ignition.Versions, served.Version) {
		return machine.StepResult{}, fmt.Errorf("failed to fetch config: unsupported config version %q", served.Version)
	}
	if err := b.host.addAccounts(served.Passwd); err != nil {
		return machine.StepResult{}, fmt.Errorf("failed to create users/groups: %w", err)
	}
	for _, entry := range slices.Concat(served.Folders, served.Entries, served.Extras, keysAndPreset(served, b.host.spec.Image.OS)) {
		if err := b.ignite(entry); err != nil {
			return machine.StepResult{}, fmt.Errorf("failed to create files: error creating file %q: %w", "/sysroot"+entry.Path, err)
		}
	}
	if err := b.host.presetAll(served); err != nil {
		return machine.StepResult{}, err
	}
	b.host.startServices()
	// A real machine reboots for these before it leaves the initramfs.
	b.host.state.Booted.Args = served.IgnitionArgs(b.host.state.Booted.Args)
	var encapsulated mcfgv1.MachineConfig
	if file, ok := b.host.ReadFile(mco.EncapsulatedPath); ok && json.Unmarshal(file.Contents, &encapsulated) == nil {
		b.host.state.FIPS = encapsulated.Spec.FIPS
	}
	// A first-boot unit that cannot resume runs in this boot or never.
	b.host.state.Ignited, b.host.state.FirstBootPending = true, b.programs.FirstBoot.Release.Node.FirstBoot.Resumes
	b.host.saveState()
	b.host.Logf("Ignition finished successfully")
	return machine.Then(machine.StepFirstBoot), nil
}

// keysAndPreset returns the files that Ignition makes of the core user's keys and of the units' states.
func keysAndPreset(served *machine.Layout, os release.OS) (entries []machine.LayoutEntry) {
	if keys := machine.SSHKeysPathOn(os); len(served.SSHKeys) > 0 {
		user, group := types.NodeUser{ID: &machine.CoreOwner.UID}, types.NodeGroup{ID: &machine.CoreOwner.GID}
		entries = []machine.LayoutEntry{
			{Path: path.Dir(machine.SSHKeysPath), Mode: 0o700, Folder: true, User: user, Group: group},
			{Path: path.Dir(keys), Mode: 0o700, Folder: true, User: user, Group: group},
			{Path: keys, Contents: served.SSHKeys, Mode: 0o600, User: user, Group: group},
		}
	}
	var preset []byte
	for _, unit := range served.Units {
		if unit.Enabled != nil {
			preset = fmt.Appendf(preset, "%s %s\n", map[bool]string{true: "enable", false: "disable"}[*unit.Enabled], unit.Name)
		}
	}
	return append(entries, machine.LayoutEntry{Path: machine.PresetDir + "/20-ignition.preset", Contents: preset, Mode: 0o644})
}

func (b *Boot) ignite(entry machine.LayoutEntry) error {
	owner, err := entry.OwnerOn(b.host.ReadFile)
	if err := cmp.Or(entry.BadHash, err); err != nil {
		return err
	}
	if entry.Folder && machine.InOSImage(clean(entry.Path)) {
		return refuse(entry.Path, syscall.EROFS)
	}
	if entry.Folder {
		return b.host.disk.MakeFolder(entry.Path, entry.Mode, owner)
	}
	program := b.host.spec.Image.Ignition
	file := machine.File{Contents: entry.Contents, Mode: entry.Mode, Owner: owner}
	if entry.HardLink {
		var exists bool
		if file, exists = b.host.ReadFile(string(entry.Contents)); !exists {
			return fmt.Errorf("link %s: %w", entry.Contents, syscall.ENOENT)
		}
	}
	if entry.ModeUnset {
		file.Mode = fs.FileMode(program.DefaultMode & 0o7777)
	}
	if shipped, ok := b.host.spec.Image.Files[entry.Path]; ok && !ptr.Deref(entry.Overwrite, program.Overwrites) {
		if len(entry.Stored) > 0 || entry.Mode == fs.ModeSymlink {
			return errors.New("A file exists there already and overwrite is false") //nolint:staticcheck // Ignition's words
		}
		file.Contents = append([]byte(shipped), entry.Contents...)
	}
	return b.host.disk.write(entry.Path, file)
}
