package record

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"time"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/mcosim/mcosim/internal/mco"
)

// Targets returns the configs that a pool had been pointed at up to a state, oldest first.
func (r *Record) Targets(pool string, state State) []string {
	var targets []string
	last := ""
	for _, entry := range r.Timeline[:state.Entries] {
		p, ok := entry.After.(*mcfgv1.MachineConfigPool)
		if ok && p.Name == pool && p.Spec.Configuration.Name != "" && p.Spec.Configuration.Name != last {
			last = p.Spec.Configuration.Name
			targets = append(targets, last)
		}
	}
	return targets
}

// EverHad reports whether the cluster had had a MachineConfig of this name at any time up to a state.
func (r *Record) EverHad(config string, state State) bool {
	if config == r.InPassing {
		return false
	}
	return mco.Find[*mcfgv1.MachineConfig](state.Objects, config) != nil || slices.ContainsFunc(r.Timeline[:state.Entries], func(e Entry) bool {
		created, ok := e.After.(*mcfgv1.MachineConfig)
		return ok && created.Name == config
	})
}

// RenderedInPassing returns the config that bootstrap served the masters, if their pool got
// that target and another one right after it. The virtual clock holds until a real controller
// has finished, so all the renders of an install bear the same time.
func (r *Record) RenderedInPassing() string {
	var first time.Duration
	var targets []string
	for _, entry := range r.Timeline {
		if targets != nil && (entry.At > first || entry.Type == Step) {
			break
		}
		if pool, ok := entry.After.(*mcfgv1.MachineConfigPool); ok && pool.Name == mco.Master && pool.Spec.Configuration.Name != "" {
			first, targets = entry.At, append(targets, pool.Spec.Configuration.Name)
		}
	}
	if served := r.Bootstrap.Rendered[mco.Master]; served != nil && slices.Contains(targets, served.Name) && targets[len(targets)-1] != served.Name {
		return served.Name
	}
	return ""
}

// WithoutPlaceholders returns text with the placeholders of Expand removed.
func WithoutPlaceholders(text string) string { return placeholder.ReplaceAllString(text, "") }

var placeholder = regexp.MustCompile(`\$\((?:pool\.([\w.-]+)\.(target|previous|bootstrap)|node\.([\w.-]+)\.(current|desired))\)`)

// Expand fills in the names of rendered configs, which a scenario cannot know:
// $(pool.NAME.target), $(pool.NAME.previous), $(pool.NAME.bootstrap),
// $(node.NAME.current) and $(node.NAME.desired). All other text stays as it is.
func (r *Record) Expand(text string, state State) (expanded string, err error) {
	expanded = placeholder.ReplaceAllStringFunc(text, func(match string) string {
		parts := placeholder.FindStringSubmatch(match)
		name := r.configName(cmp.Or(parts[1], parts[3]), cmp.Or(parts[2], parts[4]), state)
		if name == "" {
			err = fmt.Errorf("%s has no value yet", match)
		}
		return name
	})
	return expanded, err
}

func (r *Record) configName(owner, which string, state State) string {
	if rendered := r.Bootstrap.Rendered[owner]; rendered != nil && which == "bootstrap" {
		return rendered.Name
	}
	if fromEnd, ofPool := map[string]int{"target": 1, "previous": 2}[which]; ofPool {
		if targets := r.Targets(owner, state); len(targets) >= fromEnd {
			return targets[len(targets)-fromEnd]
		}
		return ""
	}
	if node := mco.Find[*corev1.Node](state.Objects, owner); node != nil {
		return node.Annotations[mco.Prefix+which+"Config"]
	}
	return ""
}
