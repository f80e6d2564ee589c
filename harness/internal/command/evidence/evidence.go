// Package evidence reads what people collect from a broken cluster: single
// objects, pasted text, a must-gather, Prow's gather-extra, a bootstrap log bundle or an
// Insights archive, as a folder, tar, tar.gz or zip. Archives are streamed and never
// extracted, and only the files that bear on MachineConfigs are parsed.
package evidence

import (
	"cmp"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	configv1 "github.com/openshift/api/config/v1"
	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"

	"github.com/mcosim/mcosim/harness/internal/output/artifacts"
	"github.com/mcosim/mcosim/harness/internal/record"
	"github.com/mcosim/mcosim/internal/exit"
	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/sim/installer"
)

// Evidence is all that was found. It holds secrets: mask whatever is shown of it.
type Evidence struct {
	// Cluster is the objects that the API server had.
	Cluster mco.Objects
	// Bootstrap is what the bootstrap host read and, if that was kept, what it made.
	Bootstrap record.Bootstrap
	// Manifests has the bootstrap host's inputs again, each with its file.
	Manifests []installer.Manifest
	// Configs is the MachineConfigs that came as files of their own, in order.
	Configs []Config
	Logs    []DaemonLog
	Diffs   []Diff
	Reports []Report
	// Unjoined names the Machines that have no Node.
	Unjoined []string
	// Audit is empty but for the artifacts of a run.
	Audit artifacts.Audit
	// Removed names the files whose contents OpenShift's CI has removed.
	Removed []string
	// Unreadable names the files that were needed and could not be read whole, with the reason.
	Unreadable []string
	// Notes says what was left out.
	Notes []string
	// EndsEarly has the configs whose file stops before the last fields of a
	// rendered spec, as one that was cut short does.
	EndsEarly map[*mcfgv1.MachineConfig]bool

	// failedRelease is the release in the last message of a failure, and namedRelease that in any other message.
	failedRelease, namedRelease string
}

// Config is a MachineConfig from outside the API server.
type Config struct {
	*mcfgv1.MachineConfig
	File string
	// Given says that the user supplied the file, as opposed to a gathering tool.
	Given bool
}

// Read reads files, folders and archives. A named file that is no manifest is pasted text. A named
// manifest must parse; one inside a folder or an archive is read up to its damage, or listed as unreadable.
func Read(paths ...string) (*Evidence, error) {
	c := newCollector()
	for _, path := range paths {
		before := c.used
		if err := c.read(path); err != nil {
			return nil, exit.BadInput.Wrap(err)
		}
		if c.used == before && len(c.Removed) == 0 {
			return nil, exit.BadInput.Errorf("%s: found no MachineConfig, pool or node; want MachineConfig files, a must-gather or a log bundle", path)
		}
	}
	if c.mixed != nil {
		return nil, exit.BadInput.Wrap(c.mixed)
	}
	return c.finish(), nil
}

func (c *collector) finish() *Evidence {
	e := &c.Evidence
	for _, ref := range sortedRefs(c.cluster) {
		e.Cluster = append(e.Cluster, c.cluster[ref].object)
	}
	for _, report := range reportsOf(e.Cluster) {
		c.addReport(report)
	}
	for _, file := range slices.Sorted(maps.Keys(c.bootstrap)) {
		// Bootkube copies openshift/ over manifests/, and then edits some files there.
		if path.Dir(file) == "openshift" && c.bootstrap["manifests/"+path.Base(file)] != nil {
			continue
		}
		for _, object := range c.bootstrap[file] {
			e.Manifests = append(e.Manifests, installer.Manifest{File: file, Object: object})
			e.Bootstrap.Inputs = append(e.Bootstrap.Inputs, object)
			if ref := mco.RefOf(object); e.Bootstrap.Files[ref] == "" || !strings.HasPrefix(file, "mco-bootstrap/") {
				e.Bootstrap.Files[ref] = file
			}
		}
	}
	for i, log := range e.Logs {
		e.Logs[i].Node = cmp.Or(log.Node, c.podNodes[log.pod])
	}
	slices.SortStableFunc(e.Logs, func(a, b DaemonLog) int { return strings.Compare(a.file, b.file) })
	return e
}

func sortedRefs(objects map[mco.Ref]found) []mco.Ref {
	return slices.SortedFunc(maps.Keys(objects), func(a, b mco.Ref) int { return strings.Compare(a.String(), b.String()) })
}

var renderedName = regexp.MustCompile(`^rendered-(.+)-[0-9a-f]+$`)

// PoolOf returns the pool in the name of a rendered config, or "".
func PoolOf(config string) string {
	if match := renderedName.FindStringSubmatch(config); match != nil {
		return match[1]
	}
	return ""
}

// objects returns both sides' objects, the cluster's first.
func (e *Evidence) objects() mco.Objects {
	objects := slices.Concat(e.Cluster, e.Bootstrap.Inputs)
	for _, config := range e.Configs {
		objects = append(objects, config.MachineConfig)
	}
	return objects
}

// Release returns the minor release, such as "4.12", or "" if nothing tells.
func (e *Evidence) Release() string {
	objects := e.objects()
	var versions []string
	for _, version := range mco.All[*configv1.ClusterVersion](objects) {
		versions = append(versions, version.Status.Desired.Version)
	}
	if operator := mco.Find[*configv1.ClusterOperator](objects, mco.ClusterOperatorName); operator != nil {
		for _, version := range operator.Status.Versions {
			versions = append(versions, version.Version)
		}
	}
	for _, key := range []string{mco.ReleaseImageVersion, mco.GeneratedByVersion} {
		for _, object := range objects {
			versions = append(versions, object.GetAnnotations()[key])
		}
	}
	for _, version := range versions {
		if minor := mco.MinorRelease(version); minor != "" {
			return minor
		}
	}
	return cmp.Or(e.failedRelease, e.namedRelease)
}

// Platform returns the platform in lower case, or "" if nothing tells.
func (e *Evidence) Platform() string {
	objects := e.objects()
	infrastructures := mco.All[*configv1.Infrastructure](objects)
	for _, config := range mco.All[*mcfgv1.ControllerConfig](objects) {
		infrastructures = append(infrastructures, config.Spec.Infra)
	}
	for _, infra := range infrastructures {
		if infra == nil {
			continue
		}
		platform := infra.Status.Platform //nolint:staticcheck // 4.1 has no other field
		if status := infra.Status.PlatformStatus; status != nil && status.Type != "" {
			platform = status.Type
		}
		if platform != "" {
			return strings.ToLower(string(platform))
		}
	}
	return ""
}
