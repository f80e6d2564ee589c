package check

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	configv1 "github.com/openshift/api/config/v1"
	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/mcosim/mcosim/harness/internal/result"
	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/internal/release"
	"github.com/mcosim/mcosim/sim/installer"
)

// maxRounds bounds the search. More than one is needed where one input hides another.
const maxRounds = 8

// workaround changes the inputs behind the causes until the model sees a match,
// and returns the changes. It returns none that it has not seen to work.
func workaround(ctx context.Context, original *Install, p *release.Profile, played outcome) []string {
	install := original.clone()
	var steps []string
	for range maxRounds {
		before := len(steps)
		done := map[result.Input]bool{}
		for _, cause := range played.causes {
			if cause.Input == nil {
				continue
			}
			if input := (result.Input{Kind: cause.Input.Kind, Name: cause.Input.Name}); !done[input] {
				done[input] = true
				steps = append(steps, install.remedy(input, p, played)...)
			}
		}
		if len(steps) == before {
			break
		}
		var err error
		if played, err = play(ctx, install, p, inMemory); err != nil {
			break
		}
		if played.ending == healthy {
			return steps
		}
	}
	return nil
}

// remedy makes one change to the install and describes it, if it knows of one.
func (install *Install) remedy(input result.Input, p *release.Profile, played outcome) []string {
	if input.Kind == "Proxy" {
		return install.alignProxy(played)
	}
	at := install.index(input)
	if at < 0 {
		return nil
	}
	m := install.Manifests[at]
	what := describeManifest(m)
	if m.Later {
		install.Manifests[at].File, install.Manifests[at].Later = fmt.Sprintf("%s-%d.yaml", m.File, at), false
		return []string{fmt.Sprintf("Give %s a file of its own: cluster-bootstrap creates only a file's first document.", what)}
	}
	if _, isBundle := m.Object.(*corev1.ConfigMap); isBundle && installer.FixedFile(m.Object) != "" {
		install.Manifests[at].File = installer.FixedFile(m.Object)
		return []string{fmt.Sprintf("Move %s to %s, where bootstrap looks for it.", what, install.Manifests[at].File)}
	}
	install.Manifests = slices.Delete(install.Manifests, at, at+1)
	if _, isConfig := m.Object.(*mcfgv1.MachineConfig); isConfig && install.index(input) >= 0 {
		return []string{fmt.Sprintf("Remove or rename %s: another manifest has the same name.", what)}
	}
	if isOverwritten(m, played.Final.Objects) {
		return []string{fmt.Sprintf("Rename %s: the controller generates a config of that name.", what)}
	}
	if gate, ok := m.Object.(*configv1.FeatureGate); ok && p.Installer.AlwaysWritesFeatureGate {
		install.Config.FeatureSet = gate.Spec.FeatureSet
		return []string{fmt.Sprintf("Remove %s and set featureSet in the install-config: the installer writes a FeatureGate too.", what)}
	}
	return []string{fmt.Sprintf("Leave %s out of the install and apply it once the cluster is up.", what)}
}

// alignProxy has the user list the noProxy entries that only one side adds. It never takes one
// away, so it does no harm even where the model has one side's rules wrong.
func (install *Install) alignProxy(played outcome) []string {
	first, second := mco.Find[*configv1.Proxy](played.Bootstrap.Inputs, mco.Singleton), mco.Find[*configv1.Proxy](played.Final.Objects, mco.Singleton)
	if first == nil || second == nil {
		return nil
	}
	proxy, i := find[*configv1.Proxy](install.Manifests)
	if proxy != nil && install.Manifests[i].Beside && path.Base(install.Manifests[i].File) != path.Base(installer.FixedFile(proxy)) {
		what := describeManifest(install.Manifests[i])
		install.Manifests = slices.Delete(install.Manifests, i, i+1)
		return []string{fmt.Sprintf("Remove %s and set proxy in the install-config: bootstrap reads only the installer's Proxy.", what)}
	}
	if first.Status == second.Status {
		return nil
	}
	atBootstrap, inCluster := entriesOf(first.Status.NoProxy), entriesOf(second.Status.NoProxy)
	if proxy != nil {
		proxy = mco.Copy(proxy)
		proxy.Status = second.Status
		proxy.Status.NoProxy = joined(atBootstrap.Union(inCluster))
		advice := fmt.Sprintf("In %s, give status the proxies of spec, and set status.noProxy to %q.", install.Manifests[i].File, proxy.Status.NoProxy)
		if missing := joined(atBootstrap.Difference(inCluster)); missing != "" {
			proxy.Spec.NoProxy += "," + missing
			advice += fmt.Sprintf(" Add %s to spec.noProxy.", missing)
		}
		install.Manifests[i].Object = proxy
		return []string{advice}
	}
	if install.Config.Proxy == nil {
		return nil
	}
	missing, settings := joined(atBootstrap.SymmetricDifference(inCluster)), *install.Config.Proxy
	settings.NoProxy += "," + missing
	install.Config.Proxy = &settings
	return []string{fmt.Sprintf("Add %s to proxy.noProxy in %s, so that both sides list it.", missing, install.ConfigFile)}
}

func entriesOf(noProxy string) sets.Set[string] {
	return sets.New(strings.Split(noProxy, ",")...).Delete("")
}

func joined(entries sets.Set[string]) string { return strings.Join(sets.List(entries), ",") }
