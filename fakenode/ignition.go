package fakenode

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"slices"

	"k8s.io/utils/ptr"

	"github.com/mcosim/mcosim/fakenode/internal/layout"
	"github.com/mcosim/mcosim/internal/mco"
)

const maxIgnitionSize = 256 << 20

func (m *machine) fetchIgnition(ctx context.Context) (StepResult, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, m.spec.ConfigURL, nil)
	if err != nil {
		return StepResult{}, err
	}
	if versions := m.spec.Image.Ignition.Versions; len(versions) > 0 {
		request.Header.Set("Accept", "application/vnd.coreos.ignition+json;version="+versions[len(versions)-1]+", */*;q=0.1")
	}
	// The log names only the path: the server's port would differ from run to run.
	response, err := m.host.HTTP.RoundTrip(request)
	if err != nil {
		return StepResult{}, fmt.Errorf("GET %s: %w", request.URL.Path, err)
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return StepResult{}, fmt.Errorf("GET %s: %s", request.URL.Path, http.StatusText(response.StatusCode))
	}
	if m.served, err = io.ReadAll(io.LimitReader(response.Body, maxIgnitionSize)); err != nil {
		return StepResult{}, fmt.Errorf("GET %s: %w", request.URL.Path, err)
	}
	m.failures = 0
	m.logf("GET %s: OK", request.URL.Path)
	return then(stepIgnition), nil
}

// runIgnition writes files, units and keys. It applies neither the OS image nor kernel arguments.
func (m *machine) runIgnition(context.Context) (StepResult, error) {
	served, err := layout.Of(m.served)
	m.served = nil
	if err != nil {
		return StepResult{}, fmt.Errorf("failed to fetch config: %w", err)
	}
	if !slices.Contains(m.spec.Image.Ignition.Versions, served.Version) {
		return StepResult{}, fmt.Errorf("failed to fetch config: unsupported config version %q", served.Version)
	}
	for _, entries := range [][]layout.Entry{served.Entries, served.Links} {
		for _, entry := range entries {
			if err := m.ignite(entry); err != nil {
				return StepResult{}, fmt.Errorf("failed to create files: error creating file %q: %w", "/sysroot"+entry.Path, err)
			}
		}
	}
	if err := m.putSSHKeys(served.SSHKeys); err != nil {
		return StepResult{}, err
	}
	if encapsulated, err := m.readConfig(mco.EncapsulatedPath); err == nil {
		m.record.FIPS = encapsulated.Spec.FIPS
	}
	m.record.Ignited = true
	// A first-boot unit that cannot resume runs in this boot or never.
	if unit, err := m.firstBootRelease(); err == nil && unit != nil {
		m.record.FirstBootOwed = unit.Node.FirstBoot.Resumes
	}
	m.saveRecord()
	m.logf("Ignition finished successfully")
	return then(stepFirstBoot), nil
}

func (m *machine) ignite(entry layout.Entry) error {
	program := m.spec.Image.Ignition
	file := File{Contents: entry.Contents, Mode: entry.Mode}
	if entry.ModeUnset {
		file.Mode = fs.FileMode(program.DefaultMode & 0o7777)
	}
	if shipped, ok := m.spec.Image.Files[entry.Path]; ok && !ptr.Deref(entry.Overwrite, program.Overwrites) {
		if len(entry.Stored) > 0 || entry.Mode == fs.ModeSymlink {
			return errors.New("A file exists there already and overwrite is false") //nolint:staticcheck // Ignition's words
		}
		file.Contents = append([]byte(shipped), entry.Contents...)
	}
	return m.disk.write(entry.Path, file)
}
