package scaffold

import (
	"context"
	"errors"
	"path"
	"reflect"
	"slices"
	"strings"

	configv1 "github.com/openshift/api/config/v1"
	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	operatorv1 "github.com/openshift/api/operator/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/mcosim/mcosim/harness/internal/command/check"
	"github.com/mcosim/mcosim/harness/internal/command/evidence"
	"github.com/mcosim/mcosim/harness/internal/command/explain"
	"github.com/mcosim/mcosim/internal/exit"
	"github.com/mcosim/mcosim/internal/mask"
	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/sim/installer"
)

// source is what a scenario is built from.
type source struct {
	*check.Install
	// evidence and seen are nil for an installer directory.
	evidence *evidence.Evidence
	seen     *explain.Explanation
	// guessed says that the cluster's objects stand in for the manifests.
	guessed bool
	// origins gives a line of the user's the same stand-in wherever it occurs.
	origins mask.Origins
}

// findOrigins counts every manifest as the user's, whatever it is named.
func (src *source) findOrigins() {
	var manifests mco.Objects
	for _, m := range src.Manifests {
		manifests = append(manifests, m.Object)
	}
	var others []*mcfgv1.MachineConfig
	if found := src.evidence; found != nil {
		others = slices.Concat(mco.All[*mcfgv1.MachineConfig](slices.Concat(found.Cluster, found.Bootstrap.Inputs)), found.Bootstrap.Sources)
		for _, config := range found.Configs {
			others = append(others, config.MachineConfig)
		}
	}
	src.origins = mask.OriginsOf(mco.All[*mcfgv1.MachineConfig](manifests), others).WithStandIns()
}

func read(ctx context.Context, request Request) (*source, error) {
	found, err := evidence.Read(request.From...)
	if err == nil && showsAnInstall(found) {
		return fromEvidence(found, explain.Signatures(ctx, request.Known))
	}
	first := request.From[0]
	if len(request.From) > 1 || isArchive(first) || errors.Is(err, evidence.ErrMixed) {
		if err == nil {
			err = exit.BadInput.Errorf("%s: found neither a cluster's objects nor a bootstrap host's; want a must-gather or a log bundle", strings.Join(request.From, ", "))
		}
		return nil, err
	}
	install, err := check.Load(first)
	return &source{Install: install}, err
}

func isArchive(name string) bool {
	return slices.Contains([]string{".gz", ".tgz", ".tar", ".zip", ".xz"}, strings.ToLower(path.Ext(name)))
}

func showsAnInstall(found *evidence.Evidence) bool {
	isRendered := func(config *mcfgv1.MachineConfig) bool { return evidence.PoolOf(config.Name) != "" }
	return len(found.Bootstrap.Inputs)+len(mco.All[*corev1.Node](found.Cluster))+len(found.Diffs)+len(found.Reports) > 0 ||
		slices.ContainsFunc(found.Configs, func(config evidence.Config) bool { return isRendered(config.MachineConfig) }) ||
		slices.ContainsFunc(mco.All[*mcfgv1.MachineConfig](found.Cluster), isRendered)
}

func fromEvidence(found *evidence.Evidence, signatures []explain.Signature) (*source, error) {
	seen, err := explain.Evidence(found, signatures)
	if err != nil {
		return nil, err
	}
	manifests := bootstrapManifests(found)
	guessed := len(manifests) == 0
	if guessed {
		manifests = clusterManifests(found.Cluster)
	}
	files, err := installer.Files(manifests)
	if err != nil {
		return nil, err
	}
	install, err := check.LoadFiles(files)
	if err != nil {
		return nil, err
	}
	if guessed {
		install.Assumed = append(install.Assumed, "the evidence has no day-0 manifests, so the cluster's objects stand in; move those that came later to steps")
		if proxy := mco.Find[*configv1.Proxy](found.Cluster, mco.Singleton); proxy != nil && install.Config.Proxy == nil && proxy.Spec.HTTPProxy+proxy.Spec.HTTPSProxy != "" {
			install.Config.Proxy = &installer.Proxy{HTTPProxy: proxy.Spec.HTTPProxy, HTTPSProxy: proxy.Spec.HTTPSProxy, NoProxy: proxy.Spec.NoProxy}
		}
	}
	return &source{Install: install, evidence: found, seen: seen, guessed: guessed}, nil
}

// bootstrapManifests leaves out what the operator made on the bootstrap host.
func bootstrapManifests(found *evidence.Evidence) []installer.Manifest {
	var manifests []installer.Manifest
	for _, m := range found.Manifests {
		if folder := path.Dir(m.File); folder != "manifests" && folder != "openshift" {
			m.File = installer.FixedFile(m.Object)
		}
		// A run's artifacts have the built-in pool in the file of the user's.
		_, isPool := m.Object.(*mcfgv1.MachineConfigPool)
		repeats := isPool && slices.ContainsFunc(manifests, func(earlier installer.Manifest) bool {
			return earlier.File == m.File && mco.RefOf(earlier.Object) == mco.RefOf(m.Object)
		})
		if m.File != "" && !repeats {
			manifests = append(manifests, m)
		}
	}
	return manifests
}

// clusterManifests picks the objects that a user or the installer wrote.
func clusterManifests(cluster mco.Objects) []installer.Manifest {
	var manifests []installer.Manifest
	for _, object := range cluster {
		if !isAuthored(object) {
			continue
		}
		object = mco.Copy(object)
		file := installer.FixedFile(object)
		if file == "" {
			file = "manifests/" + strings.ToLower(mco.KindOf(object).Name()+"-"+object.GetName()) + ".yaml"
			if status := reflect.ValueOf(object).Elem().FieldByName("Status"); status.IsValid() {
				status.SetZero()
			}
		}
		if _, isGate := object.(*configv1.FeatureGate); isGate {
			file = "openshift/99_feature-gate.yaml"
		}
		manifests = append(manifests, installer.Manifest{File: file, Object: object})
	}
	return manifests
}

func isAuthored(object client.Object) bool {
	switch typed := object.(type) {
	case *mcfgv1.MachineConfig:
		_, generated := typed.Annotations[mco.GeneratedByControllerVersion]
		return !generated && len(typed.OwnerReferences) == 0 && evidence.PoolOf(typed.Name) == ""
	case *mcfgv1.MachineConfigPool:
		return typed.Name != mco.Master && typed.Name != mco.Worker
	case *corev1.ConfigMap:
		_, stored := installer.StoredConfig(typed)
		return stored
	case *configv1.Infrastructure:
		return true
	case *mcfgv1.ControllerConfig, *configv1.ClusterOperator, *configv1.ClusterVersion, *configv1.Proxy, *operatorv1.MachineConfiguration:
		return false
	}
	// The payload creates empty objects, in the cluster only.
	return mco.KindOf(object).Custom() && !hasEmptySpec(object)
}

func hasEmptySpec(object client.Object) bool {
	spec := reflect.ValueOf(object).Elem().FieldByName("Spec")
	return spec.IsValid() && spec.IsZero()
}
