// Package artifacts saves the record of a run in the layout of a must-gather,
// masked, so that omc and mcosim explain can read it.
//
// It adds what a must-gather lacks: the bootstrap host's inputs where a log
// bundle has them, the configs that it made, and the timeline.
package artifacts

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"regexp"
	"slices"

	"github.com/mcosim/mcosim/harness/internal/output/term"
	"github.com/mcosim/mcosim/harness/internal/record"
	"github.com/mcosim/mcosim/internal/exit"
)

// The top level of the folder.
const (
	clusterScoped  = "cluster-scoped-resources"
	namespaces     = "namespaces"
	onDisk         = "machine_config_ondisk"
	renderedAssets = "rendered-assets"
	bootstrapHost  = "bootstrap"
	machinesFile   = "machines.txt"
	timelineFile   = "timeline.txt"
)

// A tree is file contents by slash-separated path.
type tree map[string][]byte

// printf appends lines to a text file. Each value is masked and kept on one line.
func (t tree) printf(name, format string, values ...any) {
	for i, value := range values {
		values[i] = term.Escape(fmt.Sprint(value))
	}
	t[name] = fmt.Appendf(t[name], format, values...)
}

// Write saves r in dir, in the place of any record that was saved there before.
func Write(dir string, r *record.Record) error {
	files := tree{timelineFile: nil}
	if err := errors.Join(files.addCluster(r.Final.Objects), files.addBootstrap(r.Bootstrap), files.addMachines(r.Final), files.addAudit(r)); err != nil {
		return err
	}
	files.addTimeline(r)
	if err := files.write(dir); err != nil {
		return exit.Environment.Errorf("saving the record in %s: %w", dir, err)
	}
	return nil
}

func (t tree) write(dir string) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	if err := removeEarlierRecord(root); err != nil {
		return err
	}
	// In reverse order the timeline goes first, and it marks the folder as ours.
	for _, name := range slices.Backward(slices.Sorted(maps.Keys(t))) {
		if err := root.MkdirAll(path.Dir(name), 0o755); err != nil {
			return err
		}
		if err := root.WriteFile(name, t[name], 0o644); err != nil {
			return err
		}
	}
	return nil
}

// removeEarlierRecord keeps one run's objects from passing for another's. It
// leaves a real must-gather alone.
func removeEarlierRecord(root *os.Root) error {
	_, err := root.Stat(timelineFile)
	ours := err == nil
	for _, name := range []string{clusterScoped, namespaces, onDisk, renderedAssets, bootstrapHost, machinesFile} {
		if _, err := root.Lstat(name); errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if !ours {
			return exit.BadInput.Errorf("it holds a %s that mcosim did not write; name another folder", name)
		}
		if err := root.RemoveAll(name); err != nil {
			return err
		}
	}
	return nil
}

var unsafeInName = regexp.MustCompile(`[^\w.:@+-]|^\.|^$`)

// fileName makes one path element of a name from a scenario.
func fileName(name string) string { return unsafeInName.ReplaceAllString(name, "_") }
