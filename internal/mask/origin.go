package mask

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/coreos/ignition/v2/config/shared/parse"
	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"

	"github.com/mcosim/mcosim/internal/mco"
)

// Origins tells the files and units whose contents are withheld from those that are shown.
// The zero value withholds all but the files that only the operator writes.
type Origins struct {
	// scenario says that all input is a scenario's, so only private files are withheld.
	scenario bool
	// generated has the paths that known MachineConfigs write. It is false for any path that a user's config writes.
	generated map[string]bool
	// numbers has the number of each text that was given a stand-in. It is nil if fingerprints are wanted.
	numbers map[string]int
	// depth counts the files and documents around the text that is being masked.
	depth int
}

// Scenario is for a run of a scenario, which is source code.
func Scenario() Origins { return Origins{scenario: true} }

// OriginsOf is for evidence and install folders. The configs in own are known to be
// a user's. Those in others may be the operator's, and a rendered one tells nothing.
func OriginsOf(own, others []*mcfgv1.MachineConfig) Origins {
	o := Origins{generated: map[string]bool{}}
	for i, config := range slices.Concat(own, others) {
		if i >= len(own) && strings.HasPrefix(config.Name, "rendered-") {
			continue
		}
		for _, path := range pathsIn(config) {
			soFar, seen := o.generated[path]
			o.generated[path] = (soFar || !seen) && i >= len(own) && isGenerated(config, path)
		}
	}
	return o
}

// generatedName matches the names that the controllers give. Before 4.6 the pool's UID, which is empty at bootstrap, stood for the word.
var generatedName = regexp.MustCompile(`^0[01]-(?:master|worker|arbiter)(?:-kubelet|-container-runtime)?$|^9\d-.+-(?:generated|[0-9a-f-]{36}|)-[a-z]+(?:-\d+)?$`)

// isGenerated wants more than a controller's name or its stamp, since users copy either.
func isGenerated(config *mcfgv1.MachineConfig, path string) bool {
	_, stamped := config.Annotations[mco.GeneratedByControllerVersion]
	return generatedName.MatchString(config.Name) && (stamped || len(config.OwnerReferences) > 0 || operatorsAlone.MatchString(path))
}

// pathsIn lists the files, units and drop-ins to which a config gives contents.
func pathsIn(config *mcfgv1.MachineConfig) (paths []string) {
	var parts struct {
		Storage struct{ Files []struct{ Path string } }
		Systemd struct {
			Units []struct {
				Name     string
				Contents *json.RawMessage
				Dropins  []struct{ Name string }
			}
		}
	}
	_ = json.Unmarshal(config.Spec.Config.Raw, &parts) // a member of the wrong type is skipped, and is withheld as such
	for _, file := range parts.Storage.Files {
		paths = append(paths, file.Path)
	}
	for _, unit := range parts.Systemd.Units {
		if unit.Contents != nil {
			paths = append(paths, unitPath(unit.Name, ""))
		}
		for _, dropin := range unit.Dropins {
			paths = append(paths, unitPath(unit.Name, dropin.Name))
		}
	}
	return paths
}

func unitPath(unit, dropin string) string {
	if dropin != "" {
		unit += ".d/" + dropin
	}
	return "/etc/systemd/system/" + unit
}

var (
	// operatorsAlone are the files in which the operator writes a cluster's settings, and which users leave to it.
	operatorsAlone = regexp.MustCompile(`^/(?:var/lib/kubelet/config\.json|etc/(?:mco/proxy\.env|node-sizing-enabled\.env` +
		`|kubernetes/(?:kubelet\.conf|cloud\.conf|(?:kubelet-)?ca\.crt` +
		`|static-pod-resources/(?:etcd-member/(?:root-|metric-)?ca\.crt|configmaps/cloud-config/ca-bundle\.pem))` +
		`|pki/ca-trust/source/anchors/openshift-config-user-ca-bundle\.crt|crio/crio\.conf\.d/01-ctrcfg-\w+` +
		`|systemd/system/(?:machine-config-daemon-(?:firstboot|pull)\.service` +
		`|(?:crio|kubelet|pivot|rpm-ostreed|machine-config-daemon-host)\.service\.d/10-(?:mco-)?default-env\.conf)))$`)
	// strictlyWritten are the files to which the operator of some releases gives a strict or an unset mode.
	strictlyWritten = regexp.MustCompile(`^/(?:var/lib/kubelet/config\.json|etc/(?:kubernetes/kubelet\.conf|mco/proxy\.env` +
		`|kubernetes/[\w-]*ca\.crt|pki/ca-trust/source/anchors/openshift-config-user-ca-bundle\.crt` +
		`|containers/(?:registries\.conf|storage\.conf|policy\.json)|crio/crio\.conf(?:\.d/(?:00-default|01-ctrcfg-\w+))?))$`)
)

// private reports whether a file's author keeps others on the machine from reading it.
func private(path string, mode fs.FileMode) bool {
	return mode&0o004 == 0 && mode&fs.ModeSymlink == 0 && !strictlyWritten.MatchString(path)
}

func (o Origins) mayBeUsers(path string) bool {
	generated, known := o.generated[path]
	if !known {
		generated = operatorsAlone.MatchString(path)
	}
	return !generated && !o.scenario
}

// WithholdsFile reports whether the contents of an entry of storage.files are withheld.
func (o Origins) WithholdsFile(entry map[string]any) bool {
	path, _ := member(entry, "path").(string)
	mode := float64(0o644)
	if written := member(entry, "mode"); written != nil {
		mode, _ = strconv.ParseFloat(jsonText(written), 64) // a mode that is no number counts as 0
	}
	// The operator never appends. The member is a switch in spec 2, and a list in spec 3.
	appends := !o.scenario && !slices.Contains([]string{"null", "false", "[]"}, jsonText(member(entry, "append")))
	return appends || o.mayBeUsers(path) || private(path, fs.FileMode(mode)&fs.ModePerm)
}

// WithholdsUnit reports whether the contents of a unit, or of its drop-in if one is named, are withheld.
func (o Origins) WithholdsUnit(unit, dropin string) bool { return o.mayBeUsers(unitPath(unit, dropin)) }

// WithStandIns returns origins that replace each withheld line by a numbered stand-in. Unlike
// fingerprints, two stand-ins are equal only if the originals are. The result is for one goroutine.
func (o Origins) WithStandIns() Origins {
	o.numbers = map[string]int{}
	return o
}

// withhold replaces all of text.
func (o Origins) withhold(text string) string {
	if o.numbers == nil || text == "" {
		return value(text)
	}
	if o.numbers[text] == 0 {
		o.numbers[text] = len(o.numbers) + 1
	}
	return fmt.Sprintf("stand-in-%d", o.numbers[text])
}

// maxStandIns keeps a scenario readable. A longer file gets one stand-in.
const maxStandIns = 200

// withholdLines replaces the contents of a file, and starts each replacement with prefix.
func (o Origins) withholdLines(contents, prefix string) string {
	parts := []string{contents}
	if o.numbers != nil && isText([]byte(contents)) && strings.Count(contents, "\n") <= maxStandIns {
		parts = strings.SplitAfter(contents, "\n")
	}
	for i, part := range parts {
		if core := strings.TrimSpace(part); core != "" {
			parts[i] = strings.Replace(part, core, prefix+o.withhold(core), 1)
		}
	}
	return strings.Join(parts, "")
}

// withholdUnit replaces the contents of a unit by comments, or by an unclosed section if Ignition refuses the original.
func (o Origins) withholdUnit(contents string) string {
	if _, err := parse.ParseUnitContents(&contents); err != nil {
		return "[" + o.withhold(contents)
	}
	return o.withholdLines(contents, "# ")
}
