package suite

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/mcosim/mcosim/harness/internal/infra/binaries"
	"github.com/mcosim/mcosim/harness/internal/output/artifacts"
	"github.com/mcosim/mcosim/harness/internal/record"
	"github.com/mcosim/mcosim/harness/internal/result"
	"github.com/mcosim/mcosim/harness/internal/scenario"
	"github.com/mcosim/mcosim/internal/exit"
)

// keepRecord writes the record out if it is wanted, and returns its folder.
func (h *Harness) keepRecord(id result.ID, passed bool, rec *record.Record) (string, error) {
	if h.options.Artifacts == "" && (passed || h.options.NoRecords) {
		return "", nil
	}
	if root := cmp.Or(h.options.Artifacts, h.options.Failures); root != "" {
		return writeRecord(root, id, rec)
	}
	dir, err := binaries.CacheDir()
	if err == nil {
		dir, err = writeRecord(filepath.Join(dir, "records"), id, rec)
	}
	if err != nil {
		// Nobody asked for this record, so losing it must not cost the verdict.
		fmt.Fprintf(h.options.Progress, "The record was not kept: %v\n", err)
		return "", nil
	}
	return dir, nil
}

// writeRecord replaces an earlier record of the same case.
func writeRecord(root string, id result.ID, rec *record.Record) (string, error) {
	dir := recordDir(root, id)
	return dir, artifacts.Write(dir, rec)
}

// RemoveRecords deletes what an earlier run kept of these cases, so that it cannot pass for this run's.
func (o *Options) RemoveRecords(cases ...scenario.Case) (err error) {
	if root := cmp.Or(o.Artifacts, o.Failures); root != "" {
		for _, c := range cases {
			err = errors.Join(err, artifacts.Remove(recordDir(root, c.ID)))
		}
	}
	return exit.Environment.Wrap(err)
}

func recordDir(root string, id result.ID) string {
	return filepath.Join(root, id.Scenario+"_"+id.Variant+"_"+id.Platform)
}
