package evidence

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/mcosim/mcosim/internal/mco"
)

// The rows of `oc get` are told by their cells, since pastes lose the heading and the alignment.
var (
	rowStart    = `(?m)(?:^|")[ *]*(?:[a-z.]+/)?`
	condition   = `\s+(` + breakable("True") + `|` + breakable("False") + `|Unknown)`
	poolRow     = regexp.MustCompile(rowStart + `([\w.-]+)(?:\s+(rendered-(?:\n?[\w.-])+?))?` + condition + condition + condition + `(?:\s+(\d+)\s+\d+\s+\d+\s+(\d+)\b)?`)
	operatorRow = regexp.MustCompile(rowStart + mco.ClusterOperatorName + `(?:\s+(\d\S*))?` + condition + condition + condition)
	nodeRow     = regexp.MustCompile(rowStart + `([\w.-]+)\s+(NotReady|Unknown|\w+,SchedulingDisabled)\s+(?:[a-z,-]+|<none>)\s+\d`)
)

// rowsIn returns a report for each pool, node or machine-config operator that a table shows to be unwell.
func rowsIn(text string) (reports []Report) {
	if !strings.Contains(text, "True") && !strings.Contains(text, "False") && !strings.Contains(text, "Ready") {
		return nil
	}
	text = strings.ReplaceAll(text, "|", " ")
	cells := func(row *regexp.Regexp) [][]string {
		rows := row.FindAllStringSubmatch(text, -1)
		for _, row := range rows {
			for i := range row {
				row[i] = squeezed(row[i])
			}
		}
		return rows
	}
	for _, row := range cells(poolRow) {
		reports = append(reports, poolReport(row))
	}
	for _, row := range cells(nodeRow) {
		reports = append(reports, Report{Fault: UnavailableNode, Node: row[1], Text: "STATUS is " + row[2], Fetch: fetchNode})
	}
	for _, row := range cells(operatorRow) {
		reports = append(reports, Report{Release: row[1]})
		if state := fmt.Sprintf("AVAILABLE %s, PROGRESSING %s, DEGRADED %s", row[2], row[3], row[4]); row[2] != "True" || row[3] != "False" || row[4] != "False" {
			reports = append(reports, Report{Fault: OperatorFailure, Text: mco.ClusterOperatorName + " has " + state, Fetch: fetchOperator})
		}
	}
	return reports
}

// poolReport has no fault if the pool is well, or if the row is that of another table.
func poolReport(row []string) Report {
	name, config, updated, updating, degraded, machines, degradedMachines := row[1], row[2], row[3], row[4], row[5], row[6], row[7]
	isPool := config != "" || machines != "" || name == mco.Master || name == mco.Worker
	if !isPool || updated == "True" && degraded != "True" {
		return Report{}
	}
	report := Report{Fault: PoolFailure, Pool: name, Reached: config, Fetch: fetchPool}
	report.Text = fmt.Sprintf("UPDATED %s, UPDATING %s, DEGRADED %s", updated, updating, degraded)
	if machines != "" {
		report.Text += fmt.Sprintf(", with %s of %s machines degraded", degradedMachines, machines)
	}
	if config == "" && degraded == "True" && degradedMachines != "0" {
		report.Fault, report.Text = UnfinishedInstall, "no CONFIG, "+report.Text
	}
	return report
}
