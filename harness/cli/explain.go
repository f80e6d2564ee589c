package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/mcosim/mcosim/harness/internal/command/explain"
)

func (a *app) explainCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "explain PATH...",
		Short: "Say why two configs differ, or why a cluster is degraded",
		Long: `Explain takes two MachineConfig files, or a must-gather, a log bundle or Prow's gather-extra
as a folder or an archive, with or without a node's /etc/mcs-machine-config-content.json.
It gives every cause: the path, the decoded lines, the MachineConfig and the input behind
it. Secrets are masked, and the lines of your own files and units are withheld.

It also says what it can from a pool, the ClusterOperator, a node's bootstrapconfigdiff,
or any pasted text: logs, messages, oc describe and the tables of oc get. Each known message
is a finding, and the answer ends with what to fetch or do. A PATH of - is standard input.

Exit codes: 0 no difference; 1 drift; 4 something is missing or redacted, or the cluster
is unwell for another reason.`,
		Example: `  mcosim explain mcs-machine-config-content.json rendered-master.yaml
  mcosim explain must-gather.tar.gz
  mcosim explain log-bundle.tar.gz mcs-machine-config-content.json -o json
  oc describe machineconfigpool master | mcosim explain -`,
		Args: cobra.MinimumNArgs(1),
	}
	output := addOutputFlag(command, formatText, formatJSON)
	a.addShowSecretsFlag(command, secretsInDiffs)
	command.RunE = a.action(func(ctx context.Context, paths []string) error {
		scenarios, err := a.catalog.All()
		if err != nil {
			return err
		}
		explanation, err := explain.Paths(paths, explain.Signatures(ctx, scenarios))
		if err != nil {
			return err
		}
		a.reveal(explanation.Causes)
		for _, finding := range explanation.Findings {
			a.reveal(finding.Causes)
		}
		a.code = explanation.Verdict.Code()
		return show(a, output, explanation, explanation.Text)
	})
	return command
}
