package render

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"

	v32 "github.com/coreos/ignition/v2/config/v3_2/types"
	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"

	"github.com/mcosim/mcosim/harness/internal/command/evidence"
	"github.com/mcosim/mcosim/harness/internal/judge/diagnose"
	"github.com/mcosim/mcosim/internal/ignition"
	"github.com/mcosim/mcosim/internal/mask"
	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/internal/release"
)

// target returns the name of the config that the pool among the inputs has, or "".
func (in *inputs) target(name string) string {
	if pool := mco.Find[*mcfgv1.MachineConfigPool](in.objects, name); pool != nil {
		return cmp.Or(pool.Spec.Configuration.Name, pool.Status.Configuration.Name)
	}
	return ""
}

// rendered returns the pool's target, or else its newest config, or else the newest of any pool, or nil.
func (in *inputs) rendered(pool string) *mcfgv1.MachineConfig {
	configs := slices.DeleteFunc(mco.All[*mcfgv1.MachineConfig](in.objects), func(c *mcfgv1.MachineConfig) bool { return evidence.PoolOf(c.Name) == "" })
	if len(configs) == 0 {
		return nil
	}
	rank := func(c *mcfgv1.MachineConfig) int {
		switch {
		case c.Name == in.target(pool):
			return 0
		case evidence.PoolOf(c.Name) == pool:
			return 1
		}
		return 2
	}
	return slices.MinFunc(configs, func(a, b *mcfgv1.MachineConfig) int {
		return cmp.Or(cmp.Compare(rank(a), rank(b)), b.CreationTimestamp.Compare(a.CreationTimestamp.Time))
	})
}

// VerifiedReleases are those whose names have been compared with a real renderer's.
func VerifiedReleases() []string { return []string{"4.6", "4.12", "4.20"} }

// confirms reports whether the inputs show that a cluster has given this very name.
func (in *inputs) confirms(pool, name string) bool {
	return name == in.target(pool) || mco.Find[*mcfgv1.MachineConfig](in.objects, name) != nil
}

// doubts lists the reasons why the merged config's name cannot be a cluster's.
func (in *inputs) doubts(request Request, merged *Result) []string {
	var doubts []string
	if spec := merged.Config.Spec; spec.OSImageURL == "" {
		doubts = append(doubts, "there is no OS image; pass --os-image, or add the ControllerConfig or a rendered config")
	} else if spec.BaseOSExtensionsContainerImage == "" && slices.Contains(request.Profile.Render.Merge.Fields, release.FieldExtensionsImage) {
		doubts = append(doubts, "there is no extensions image; pass --extensions-image")
	}
	if missing := in.missingSources(request.Pool, merged.Sources); len(missing) > 0 {
		doubts = append(doubts, "the inputs lack "+strings.Join(missing, ", "))
	}
	for _, name := range merged.Sources {
		source := mco.Find[*mcfgv1.MachineConfig](in.objects, name)
		if parts, _ := diagnose.Redacted(source); len(parts) > 0 || mask.Holds(string(source.Spec.Config.Raw)) {
			doubts = append(doubts, name+" is masked or redacted")
		}
		if part := writtenOtherwise(&request.Profile.Render.Merge, source); part != "" {
			doubts = append(doubts, fmt.Sprintf("%s has %s, which mcosim cannot encode as this release does", name, part))
		}
	}
	if rendered := in.rendered(request.Pool); rendered != nil {
		if own := mco.MinorRelease(rendered.Annotations[mco.ReleaseImageVersion]); own != "" && own != request.Profile.Name {
			doubts = append(doubts, fmt.Sprintf("%s is of release %s", rendered.Name, own))
		}
	}
	if target := in.target(request.Pool); target != "" {
		doubts = append(doubts, fmt.Sprintf("pool %s has %s", request.Pool, target))
	}
	return doubts
}

// writtenOtherwise names a part of the config that the release's libraries would not encode as today's do, or is empty.
func writtenOtherwise(rules *release.Merge, config *mcfgv1.MachineConfig) string {
	var spec v32.Config                               // newer types cannot tell an empty clevis from none
	_ = json.Unmarshal(config.Spec.Config.Raw, &spec) // a field of another spec does not stop it
	hashed, _ := json.Marshal(config.Spec)
	switch {
	case rules.Ignition != ignition.Spec2 && slices.ContainsFunc(spec.Storage.Raid, func(r v32.Raid) bool { return len(r.Devices) == 0 }):
		return "a RAID array with no devices"
	case rules.NewestIgnition == v32.MaxVersion.String() && slices.ContainsFunc(spec.Storage.Luks, func(l v32.Luks) bool { return reflect.DeepEqual(l.Clevis, &v32.Clevis{}) }):
		return "an empty clevis"
	case !rules.FoldsLongLines && (bytes.Contains(hashed, []byte(`\u2028`)) || bytes.Contains(hashed, []byte(`\u2029`))):
		return "a Unicode line separator"
	}
	return ""
}

// missingSources returns the configs that the pool lists, or that every cluster has, and that were not merged.
func (in *inputs) missingSources(name string, merged []string) []string {
	base := "00-" + mco.Worker
	if name == mco.Master || slices.Contains(merged, "00-"+name) {
		base = "00-" + name
	}
	wanted := []string{base}
	if pool := mco.Find[*mcfgv1.MachineConfigPool](in.objects, name); pool != nil {
		for _, source := range pool.Spec.Configuration.Source {
			wanted = append(wanted, source.Name)
		}
	}
	slices.Sort(wanted)
	return slices.DeleteFunc(slices.Compact(wanted), func(source string) bool { return slices.Contains(merged, source) })
}
