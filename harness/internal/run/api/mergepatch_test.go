package api

import (
	"encoding/json"
	"testing"

	jsonpatch "github.com/evanphx/json-patch/v5"
	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"

	"github.com/mcosim/mcosim/internal/must"
)

func TestMergePatchAgreesWithTheLibrary(t *testing.T) {
	const stored = `{"apiVersion": "machineconfiguration.openshift.io/v1", "kind": "MachineConfig",
		"metadata": {"name": "a", "generation": 9007199254740993, "labels": {"x": "1", "y": "2"}},
		"spec": {"kernelArguments": ["a", "b"], "config": {"ignition": {"version": "3.2.0"}, "storage": {"files": [{"mode": 420}]}}}}`
	for _, patch := range []string{
		`{}`,
		`{"metadata": {"labels": {"x": "", "y": null, "z": "3"}, "annotations": {"new": "1", "absent": null}}}`,
		`{"metadata": {"labels": null}, "spec": {"kernelArguments": ["c"], "fips": true}}`,
		`{"spec": {"config": {"ignition": {"version": "3.4.0"}, "storage": null}}}`,
		`{"spec": {"config": {"ignition": "text"}, "unknown": 1}}`,
		`{"spec": {"fips": "yes"}}`,
		`{"metadata": {"labels": {"x": 1}}}`,
		`[]`,
	} {
		var object, want mcfgv1.MachineConfig
		must.Do(t, json.Unmarshal([]byte(stored), &object))
		document, wantErr := jsonpatch.MergePatch([]byte(stored), []byte(patch))
		if wantErr == nil {
			wantErr = json.Unmarshal(document, &want)
		}
		got, err := patched(&object, []byte(patch))
		if (err != nil) != (wantErr != nil) {
			t.Errorf("%s: got the error %v, want %v", patch, err, wantErr)
		} else if err == nil && !jsonpatch.Equal(encode(t, got), encode(t, &want)) {
			t.Errorf("%s:\n got %s\nwant %s", patch, encode(t, got), encode(t, &want))
		}
	}
}

func encode[T any](t *testing.T, object T) []byte {
	data, err := json.Marshal(object)
	must.Do(t, err)
	return data
}
