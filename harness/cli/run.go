package cli

import (
	"cmp"
	"context"
	"errors"
	"io"
	"log"
	"slices"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"github.com/mcosim/mcosim/harness/internal/component/upstream"
	"github.com/mcosim/mcosim/harness/internal/infra/nodes"
	"github.com/mcosim/mcosim/harness/internal/output/report"
	"github.com/mcosim/mcosim/harness/internal/result"
	"github.com/mcosim/mcosim/harness/internal/scenario"
	"github.com/mcosim/mcosim/harness/internal/suite"
	"github.com/mcosim/mcosim/internal/exit"
	"github.com/mcosim/mcosim/internal/mco"
)

type runCommand struct {
	*app
	all       bool
	jobs      int
	selection suite.Selection
	options   suite.Options
	shard     result.Shard
	reports   *reportFlags
	mco       *upstream.Options
}

func (a *app) runCommand() *cobra.Command {
	r := &runCommand{app: a}
	command := &cobra.Command{
		Use:   "run NAME|FILE|FOLDER...",
		Short: "Run scenarios and check their expectations",
		Example: `  mcosim run featuregate-day0
  mcosim run featuregate-day0 --variant bug --keep
  mcosim run my-bug.yaml my-scenarios/ --backend memory
  mcosim run parity --mco ~/src/machine-config-operator
  mcosim run --all --platform all --nodes process --junit junit.xml --html report.html`,
		ValidArgsFunction: cobra.FixedCompletions(a.catalog.Names(), cobra.ShellCompDirectiveDefault),
		RunE:              a.action(r.run),
	}
	flags := command.Flags()
	flags.BoolVar(&r.all, "all", false, "run every shipped scenario")
	flags.StringVar(&r.selection.Variant, "variant", "", "run only this variant")
	flags.StringVar(&r.selection.Platform, "platform", "", strings.Join(mco.Platforms(), ", ")+", or all (default: the one in the bug's report)")
	addReleaseFlag(command, &r.selection.Release, "replace each variant's release, keeping its values (with --mco, default: the binary's)")
	flags.StringVar(&r.options.Backend, "backend", suite.Envtest, "the API: "+strings.Join(suite.Backends(), ", "))
	flags.StringVar(&r.options.Nodes, "nodes", nodes.Auto, "where nodes run: "+strings.Join(nodes.Names(), ", "))
	flags.StringVar(&r.options.KindImage, "kind-image", "", "kind's node image (default: $MCOSIM_KIND_IMAGE, or kind's own)")
	flags.Uint64Var(&r.options.Seed, "seed", 0, "shuffle work that is due at the same moment; 0 keeps a fixed order")
	flags.DurationVar(&r.options.Timeout, "timeout", 0, timeoutUsage)
	flags.BoolVar(&r.options.Keep, "keep", false, "hold the last case's cluster up until Ctrl-C")
	flags.StringVar(&r.options.Artifacts, "artifacts", "", "write each case to this `folder`, in must-gather layout")
	flags.Var(&r.shard, "shard", "run only this share of the cases")
	addJobsFlag(command, &r.jobs)
	r.mco = addMCOFlags(command)
	r.reports = addReportFlags(command)
	a.addShowSecretsFlag(command, secretsInDiffs)

	cobra.CheckErr(command.RegisterFlagCompletionFunc("variant", r.completeVariant))
	complete(command, "platform", append(mco.Platforms(), suite.AllPlatforms))
	complete(command, "backend", suite.Backends())
	complete(command, "nodes", nodes.Names())
	return command
}

func (r *runCommand) completeVariant(_ *cobra.Command, names []string, _ string) ([]string, cobra.ShellCompDirective) {
	scenarios, _ := r.catalog.Load(names...) // a completion has nowhere to report mistakes
	var variants []string
	for _, s := range scenarios {
		variants = append(variants, s.VariantNames()...)
	}
	return slices.Compact(slices.Sorted(slices.Values(variants))), cobra.ShellCompDirectiveNoFileComp
}

func (r *runCommand) run(ctx context.Context, names []string) (err error) {
	if err := r.reports.removeEarlier(); err != nil {
		return err
	}
	if r.options.Keep && r.jobs > 1 {
		return exit.BadInput.Errorf("--keep holds one cluster, so it cannot go with --jobs")
	}
	r.options.Progress, r.options.Stages = r.stderr, log.New(r.stderr, "", 0)
	r.options.Timelines = r.reports.html != ""
	r.mco.Release, r.mco.Nodes, r.mco.OnKind = r.selection.Release, r.options.Nodes, r.options.Backend == suite.Kind
	selected, err := r.choose(names)
	if err != nil {
		return err
	}
	if r.options.Components, err = r.openBuild(ctx, *r.mco); err != nil {
		return errors.Join(err, r.options.RemoveRecords(selected...))
	}
	cases, skipped, err := r.options.Split(selected)
	outcome := result.Report{Results: []result.Result{}, Skipped: result.Share(r.shard, skipped), Shard: r.shard.String()}
	if outcome.Shard != "" {
		outcome.Selection = r.options.Digest(cases, skipped)
	}
	if err != nil {
		if len(skipped) > 0 && r.reports.output.isJSON() {
			return errors.Join(err, report.JSON(r.stdout, outcome))
		}
		return err
	}
	if cases = result.Share(r.shard, cases); len(cases) == 0 {
		return r.conclude(outcome, r.reports)
	}

	if err := r.options.RemoveRecords(cases...); err != nil {
		return err
	}
	r.cleansUp.Store(r.options.Backend != suite.Memory)
	harness, err := suite.Open(ctx, r.options)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, harness.Close()) }()
	lines := r.linesFor(r.reports)
	if outcome.Results, outcome.Aborted, err = r.play(ctx, harness, cases, lines); err != nil {
		return err
	}
	if err := r.conclude(outcome, r.reports); err != nil || !r.options.Keep {
		return err
	}
	return hold(ctx, harness, "", lines)
}

// play prints each result as it comes, and returns them in the order of the cases.
func (r *runCommand) play(ctx context.Context, h *suite.Harness, cases []scenario.Case, lines io.Writer) ([]result.Result, *result.Abort, error) {
	results := make([]result.Result, len(cases))
	var printing sync.Mutex
	err := h.Each(ctx, cmp.Or(r.jobs, r.options.DefaultJobs()), len(cases), func(h *suite.Harness, i int) (err error) {
		if results[i], err = h.Run(ctx, cases[i]); err != nil {
			return err
		}
		r.reveal(results[i].Causes)
		printing.Lock()
		defer printing.Unlock()
		return report.Text(lines, results[i], colorful(lines))
	})
	results = slices.DeleteFunc(results, func(r result.Result) bool { return r.Scenario == "" })
	if err == nil || ctx.Err() != nil {
		return results, nil, err
	}
	return results, &result.Abort{Message: err.Error(), ExitCode: exit.CodeOf(err), NotRun: len(cases) - len(results)}, nil
}

func (r *runCommand) choose(names []string) ([]scenario.Case, error) {
	if r.all == (len(names) > 0) {
		return nil, exit.BadInput.Errorf("name the scenarios to run, or pass --all; 'mcosim list' shows them")
	}
	if r.all {
		names = r.catalog.Names()
	}
	scenarios, err := r.catalog.Load(names...)
	if err != nil {
		return nil, err
	}
	return r.selection.Cases(scenarios)
}
