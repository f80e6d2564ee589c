package check

import (
	"context"
	"fmt"
	"slices"
	"strings"

	configv1 "github.com/openshift/api/config/v1"
	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/mcosim/mcosim/harness/internal/result"
	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/sim/installer"
	"github.com/mcosim/mcosim/sim/release"
)

// maxRounds bounds the search. More than one is needed where one input hides another.
const maxRounds = 8

// workaround changes the inputs behind the causes until the model sees a match,
// and returns the changes. It returns none that it has not seen to work.
func workaround(ctx context.Context, original *Install, p *release.Profile, played outcome) []string {
	config := *original.Config
	install := &Install{Config: &config, ConfigFile: original.ConfigFile, Manifests: slices.Clone(original.Manifests)}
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
				steps = append(steps, install.remedy(input, played)...)
			}
		}
		if len(steps) == before {
			break
		}
		var err error
		if played, err = play(ctx, install, p, inMemory); err != nil {
			break
		}
		if played.matches() {
			return steps
		}
	}
	return nil
}

// remedy makes one change to the install and describes it, if it knows of one.
func (install *Install) remedy(input result.Input, played outcome) []string {
	if input.Kind == "Proxy" {
		return install.alignProxy(played)
	}
	at := install.index(input)
	if at < 0 {
		return nil
	}
	m := install.Manifests[at]
	what := describeManifest(m)
	if _, isBundle := m.Object.(*corev1.ConfigMap); isBundle && installer.FixedFile(m.Object) != "" {
		install.Manifests[at].File = installer.FixedFile(m.Object)
		return []string{fmt.Sprintf("Move %s to %s, where bootstrap looks for it.", what, install.Manifests[at].File)}
	}
	install.Manifests = slices.Delete(install.Manifests, at, at+1)
	if _, isConfig := m.Object.(*mcfgv1.MachineConfig); isConfig && install.index(input) >= 0 {
		return []string{fmt.Sprintf("Remove or rename %s: another manifest has the same name.", what)}
	}
	return []string{fmt.Sprintf("Leave %s out of the install and apply it once the cluster is up.", what)}
}

// alignProxy gives bootstrap the Proxy status that the cluster arrives at.
func (install *Install) alignProxy(played outcome) []string {
	first, second := mco.Find[*configv1.Proxy](played.Bootstrap.Inputs, mco.Singleton), mco.Find[*configv1.Proxy](played.Final.Objects, mco.Singleton)
	if first == nil || second == nil || first.Status == second.Status {
		return nil
	}
	if proxy, i := find[*configv1.Proxy](install.Manifests); proxy != nil {
		proxy = mco.Copy(proxy)
		proxy.Status = second.Status
		install.Manifests[i].Object = proxy
		return []string{fmt.Sprintf("In %s, give status the proxies of spec, and set status.noProxy to %q.", install.Manifests[i].File, second.Status.NoProxy)}
	}
	if install.Config.Proxy == nil {
		return nil
	}
	entries := func(p *configv1.Proxy) sets.Set[string] { return sets.New(strings.Split(p.Status.NoProxy, ",")...) }
	missing := strings.Join(sets.List(entries(first).SymmetricDifference(entries(second))), ",")
	proxy := *install.Config.Proxy
	proxy.NoProxy += "," + missing
	install.Config.Proxy = &proxy
	return []string{fmt.Sprintf("Add %s to proxy.noProxy in %s, so that both sides list it.", missing, install.ConfigFile)}
}
