package suite

import (
	"context"
	"encoding/json"
	"errors"

	utilruntime "k8s.io/apimachinery/pkg/util/runtime"

	"github.com/mcosim/mcosim/harness/internal/output/report"
	"github.com/mcosim/mcosim/harness/internal/run"
	"github.com/mcosim/mcosim/harness/internal/scenario"
	"github.com/mcosim/mcosim/internal/exit"
	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/internal/prose"
	"github.com/mcosim/mcosim/internal/release"
)

// Install says which cluster to bring up.
type Install struct {
	Selection
	// Scenario is nil for a plain, healthy install. Of several variants, the last that applies is played.
	Scenario *scenario.Scenario
	// Masters and Workers replace the install's numbers, unless they are nil.
	Masters, Workers *int
}

// Up opens a harness and plays an install on it, which leaves the cluster ready for Stand.
func Up(ctx context.Context, options Options, install Install) (*Harness, error) {
	options.Keep = true
	c, err := install.choose(&options)
	if err != nil {
		return nil, err
	}
	h, err := Open(ctx, options)
	if err != nil {
		return nil, err
	}
	if install.Scenario == nil {
		// Only images with true digests can be pulled. A scenario keeps the names that its other runs have.
		c.Values = append(c.Values, encode(object{"payload": object{"images": h.standing.images}}))
	}
	r, err := h.Run(ctx, c)
	if err == nil && (install.Scenario != nil || !r.Passed) {
		err = report.Text(h.options.Progress, r, false)
	}
	if err == nil && install.Scenario == nil && !r.Passed {
		err = exit.Finding.Errorf("the install did not end healthy")
	}
	if err != nil {
		return nil, errors.Join(err, h.Close())
	}
	return h, nil
}

// choose returns the case, and refuses bad input before anything is started.
func (i Install) choose(options *Options) (c scenario.Case, err error) {
	if i.Platform == AllPlatforms {
		return c, prose.Unknown("platform", i.Platform, mco.Platforms())
	}
	if i.Scenario == nil {
		releases := release.Names()
		i.Scenario, err = scenario.Parse("up", encode(object{
			"apiVersion": scenario.APIVersion, "kind": "Scenario", "name": "up", "release": releases[len(releases)-1],
			"variants": object{"plain": object{"expect": []string{"healthy"}}},
		}))
		if err != nil {
			return c, err
		}
	}
	cases, err := i.Cases([]*scenario.Scenario{i.Scenario})
	if err == nil {
		cases, _, err = options.Split(cases)
	}
	if err != nil {
		return c, err
	}
	c = cases[len(cases)-1]
	if i.Masters != nil || i.Workers != nil {
		c.Smallest = nil
	}
	if i.Masters != nil {
		c.Config = append(c.Config, encode(object{"controlPlane": object{"replicas": i.Masters}}))
	}
	if i.Workers != nil {
		c.Config = append(c.Config, encode(object{"compute": []object{{"name": mco.Worker, "replicas": i.Workers}}}))
	}
	_, err = run.PlanOf(options.Resolve(c).Case)
	return c, err
}

type object = map[string]any

func encode(value object) scenario.Raw {
	data, err := json.Marshal(value)
	utilruntime.Must(err)
	return data
}
