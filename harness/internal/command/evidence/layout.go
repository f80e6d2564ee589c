package evidence

import (
	"path"
	"regexp"
	"strings"

	"github.com/mcosim/mcosim/internal/manifest"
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
	// given is a file that the user named, or put into a folder of no known layout.
	given
)

// A location is a file's role and what its path says besides.
type location struct {
	role role
	// detail is the plural of the kind that it holds, the path of a bootstrap
	// input as the installer wrote it, or the name of a daemon's pod.
	detail string
}

const (
	// namespaces has those whose ConfigMaps are inputs.
	namespaces = `(?:` + mco.Namespace + `|` + mco.ConfigNamespace + `|` + mco.ManagedConfigNamespace + `|` + mco.SystemNamespace + `)`
	daemonPods = `namespaces/` + mco.Namespace + `/pods/(machine-config-daemon-[^/]+)/`
	listOrItem = `(?:/[^/]+)?\.\w+$`
)

var layouts = []struct {
	// hint is a part of every match, which spares most paths the pattern.
	hint    string
	pattern *regexp.Regexp
	role    role
}{
	{"cluster-scoped-resources/", regexp.MustCompile(`cluster-scoped-resources/(?:core|(?:machineconfiguration|config|operator)\.openshift\.io)/(\w+)` + listOrItem), clusterObjects},
	{"/core/configmaps", regexp.MustCompile(`namespaces/` + namespaces + `/core/(configmaps)` + listOrItem), clusterObjects},
	{"rendered-assets/", regexp.MustCompile(`rendered-assets/openshift/((?:manifests|openshift|mco-bootstrap)/.+)$`), bootstrapInputs},
	{"resources/", regexp.MustCompile(`(?:^|/)resources/(\w+)\.json$`), clusterObjects},
	{"config/", regexp.MustCompile(`(?:^|/)config/(machineconfigs|machineconfigpools|node|clusteroperator)/[^/]+\.json$`), clusterObjects},
	{"machine-configs/", regexp.MustCompile(`bootstrap/machine-configs/[^/]+$()`), bootstrapOutputs},
	{"mcs-machine-config-content", regexp.MustCompile(`mcs-machine-config-content[^/]*$()`), nodeConfig},
	{"/currentconfig", regexp.MustCompile(`machine_config_ondisk/[^/]+/currentconfig$()`), nodeConfig},
	{"machine-config-daemon-", regexp.MustCompile(daemonPods + `[^/]+\.yaml$`), daemonPod},
	{"machine-config-daemon-", regexp.MustCompile(daemonPods + `machine-config-daemon/machine-config-daemon/logs/current\.log$`), daemonLog},
	{"machine-config-daemon-", regexp.MustCompile(`control-plane/[^/]+/containers/(machine-config-daemon-[^/]+)\.log$`), daemonLog},
}

// locate tells a file's role from its slash-separated path.
func locate(name string) location {
	for _, layout := range layouts {
		if !strings.Contains(name, layout.hint) {
			continue
		}
		match := layout.pattern.FindStringSubmatch(name)
		if match == nil {
			continue
		}
		at := location{layout.role, match[1]}
		readable := manifest.HasExtension(name) || at.role == daemonLog || path.Base(name) == "currentconfig"
		if readable && (at.role != clusterObjects || at.wanted(name)) {
			return at
		}
	}
	return location{}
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
// Of the two called Node it is the machine.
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
