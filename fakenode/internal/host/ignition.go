package host

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"slices"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	"k8s.io/utils/ptr"

	"github.com/mcosim/mcosim/internal/machine"
	"github.com/mcosim/mcosim/internal/mco"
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

// runIgnition writes files, units and keys. It applies neither the OS image nor kernel arguments.
func (b *Boot) runIgnition(context.Context) (machine.StepResult, error) {
	served, err := machine.LayoutOf(b.served)
	b.served = nil
	if err != nil {
		return machine.StepResult{}, fmt.Errorf("failed to fetch config: %w", err)
	}
	if !slices.Contains(b.host.spec.Image.Ignition.Versions, served.Version) {
		return machine.StepResult{}, fmt.Errorf("failed to fetch config: unsupported config version %q", served.Version)
	}
	for _, entries := range [][]machine.LayoutEntry{served.Entries, served.Links} {
		for _, entry := range entries {
			if err := b.ignite(entry); err != nil {
				return machine.StepResult{}, fmt.Errorf("failed to create files: error creating file %q: %w", "/sysroot"+entry.Path, err)
			}
		}
	}
	if len(served.SSHKeys) > 0 {
		if err := b.host.WriteFile(machine.SSHKeysPathOn(b.host.spec.Image.OS), machine.File{Contents: served.SSHKeys, Mode: 0o600}); err != nil {
			return machine.StepResult{}, err
		}
	}
	var encapsulated mcfgv1.MachineConfig
	if file, ok := b.host.ReadFile(mco.EncapsulatedPath); ok && json.Unmarshal(file.Contents, &encapsulated) == nil {
		b.host.state.FIPS = encapsulated.Spec.FIPS
	}
	b.host.state.Enabled = slices.Clone(served.Enabled)
	// A first-boot unit that cannot resume runs in this boot or never.
	b.host.state.Ignited, b.host.state.FirstBootPending = true, b.programs.FirstBoot.Release.Node.FirstBoot.Resumes
	b.host.saveState()
	b.host.Logf("Ignition finished successfully")
	return machine.Then(machine.StepFirstBoot), nil
}

func (b *Boot) ignite(entry machine.LayoutEntry) error {
	program := b.host.spec.Image.Ignition
	file := machine.File{Contents: entry.Contents, Mode: entry.Mode}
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
