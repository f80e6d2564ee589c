package evidence

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/mcosim/mcosim/harness/internal/output/artifacts"
	"github.com/mcosim/mcosim/internal/mco"
)

// A role is what a file is to the evidence.
type role int

const (
	unneeded role = iota
	clusterObjects
	bootstrapInputs
	bootstrapOutputs
	nodeConfig
	daemonPod
	daemonLog
	daemonDiff
	machineObjects
	machineAudit
	// given is a file that the user named, or put into a folder of no known layout.
	given
)

// A location is a file's role and what its path says besides.
type location struct {
	role role
	// detail is the plural of the kind that it holds, the path of a bootstrap
	// input as the installer wrote it, or the name of a daemon's pod.
	detail string
	// listed says that only the file's own name gave it the role, as in Prow's gather-extra.
	listed bool
}

const (
	// namespaces has those whose ConfigMaps are inputs.
	namespaces  = `(?:` + mco.Namespace + `|` + mco.ConfigNamespace + `|` + mco.ManagedConfigNamespace + `|` + mco.SystemNamespace + `)`
	daemonPods  = `namespaces/` + mco.Namespace + `/pods/(machine-config-daemon-[^/]+)/`
	listOrItem  = `(?:/[^/]+)?\.(?i:ya?ml|json)$`
	anyManifest = `[^/]+\.(?i:ya?ml|json)`
)

var layouts = []struct {
	// hint is a part of every match, which spares most paths the pattern.
	hint    string
	pattern *regexp.Regexp
	role    role
}{
	{"cluster-scoped-resources/", regexp.MustCompile(`cluster-scoped-resources/(?:core|(?:machineconfiguration|config|operator)\.openshift\.io)/(\w+)` + listOrItem), clusterObjects},
	{"/core/configmaps", regexp.MustCompile(`namespaces/` + namespaces + `/core/(configmaps)` + listOrItem), clusterObjects},
	{"/machine.openshift.io/machines", regexp.MustCompile(`namespaces/openshift-machine-api/machine\.openshift\.io/(machines)` + listOrItem), machineObjects},
	{"rendered-assets/", regexp.MustCompile(`rendered-assets/openshift/((?:manifests|openshift|mco-bootstrap)/(?:.+/)?` + anyManifest + `)$`), bootstrapInputs},
	{"machines.json", regexp.MustCompile(`(?:^|/)(machines)\.json$`), machineObjects},
	{"resources/", regexp.MustCompile(`(?:^|/)resources/(\w+)\.json$`), clusterObjects},
	{"config/", regexp.MustCompile(`(?:^|/)config/(machineconfigs|machineconfigpools|node|clusteroperator)/[^/]+\.json$`), clusterObjects},
	{"machine-configs/", regexp.MustCompile(`bootstrap/machine-configs/` + anyManifest + `$()`), bootstrapOutputs},
	{"mcs-machine-config-content", regexp.MustCompile(`mcs-machine-config-content[^/]*\.(?i:ya?ml|json)$()`), nodeConfig},
	{"/currentconfig", regexp.MustCompile(`machine_config_ondisk/[^/]+/currentconfig$()`), nodeConfig},
	{"bootstrapconfigdiff", regexp.MustCompile(`(?:^|/)bootstrapconfigdiff(?:\.txt)?$()`), daemonDiff},
	{artifacts.AuditFile, regexp.MustCompile(`\.json$()`), machineAudit},
	{"machine-config-daemon-", regexp.MustCompile(daemonPods + `[^/]+\.yaml$`), daemonPod},
	{"pods.json", regexp.MustCompile(`(?:^|/)(pods)\.json$`), daemonPod},
	{"machine-config-daemon-", regexp.MustCompile(daemonPods + `machine-config-daemon/machine-config-daemon/logs/current(?:\.insecure)?\.log$`), daemonLog},
	{"machine-config-daemon-", regexp.MustCompile(`control-plane/[^/]+/containers/(machine-config-daemon-[^/]+)\.log$`), daemonLog},
	{"machine-config-daemon-", regexp.MustCompile(`(?:^|/)` + mco.Namespace + `_(machine-config-daemon-[^/_]+)_machine-config-daemon\.log$`), daemonLog},
}

// flatList matches the output of `oc get PLURAL -o json`, as gather-extra names it.
var flatList = regexp.MustCompile(`(?:^|/)([a-z]+s|clusterversion)\.json$`)

// removedSuffix marks a file whose contents OpenShift's CI has removed.
const removedSuffix = ".redacted"

// locate tells a file's role from its slash-separated path.
func locate(name string) location {
	name = strings.TrimSuffix(strings.TrimSuffix(name, ".gz"), removedSuffix)
	if strings.HasPrefix(path.Base(name), ".") {
		return location{}
	}
	for _, layout := range layouts {
		if !strings.Contains(name, layout.hint) {
			continue
		}
		if match := layout.pattern.FindStringSubmatch(name); match != nil {
			if at := (location{role: layout.role, detail: match[1]}); at.role != clusterObjects || at.wanted(name) {
				return at
			}
		}
	}
	if strings.HasSuffix(name, ".json") {
		if match := flatList.FindStringSubmatch(name); match != nil {
			if at := (location{role: clusterObjects, detail: match[1], listed: true}); at.wanted(name) {
				return at
			}
		}
	}
	return location{}
}

// isGathered reports whether only a gathering tool puts a file here, so that the user did not choose its neighbours.
func (at location) isGathered() bool {
	return at.role == clusterObjects && !at.listed || at.role == bootstrapInputs || at.detail == "pods"
}

// isOptional reports whether a damaged file only earns a note, and does not rule out a match.
func (at location) isOptional() bool {
	return at.role == bootstrapInputs || at.role == daemonPod || at.detail == "configmaps"
}

// tellsState reports whether the file may show that something is degraded.
func (at location) tellsState() bool {
	return at.role == machineObjects || slices.Contains([]string{"nodes", "machineconfigpools", "clusteroperators"}, at.detail)
}

// wanted reports whether a file of cluster objects can hold any that matter.
func (at location) wanted(name string) bool {
	kind := at.kind()
	if kind == nil || kind.Namespaced && kind.Plural != "configmaps" {
		return false
	}
	// Each of some thirty operators has a file.
	return kind.Plural != "clusteroperators" || !strings.HasSuffix(path.Dir(name), at.detail) ||
		strings.HasPrefix(path.Base(name), mco.ClusterOperatorName+".")
}

// kind returns the kind that a file of cluster objects is named for, or nil.
// Of the two kinds called Node it picks the core one.
func (at location) kind() *mco.Kind {
	for _, kind := range mco.Kinds() {
		if (kind.Plural == at.detail || kind.Plural == at.detail+"s") && kind.Name() == kind.GVK.Kind {
			return kind
		}
	}
	return nil
}

var otherNamespace = regexp.MustCompile(`/namespaces/[^/]+/(?:pods|core|apps)$`)

// skipFolder reports whether nothing below a folder is needed.
func skipFolder(name string) bool {
	return otherNamespace.MatchString(name) && !neededNamespace.MatchString(name)
}

var neededNamespace = regexp.MustCompile(`/namespaces/` + namespaces + `/`)
