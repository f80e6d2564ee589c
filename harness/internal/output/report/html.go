package report

import (
	"crypto/sha256"
	_ "embed" // the page
	"encoding/base64"
	"html/template"
	"io"
	"slices"
	"strings"

	"github.com/mcosim/mcosim/harness/internal/judge/diagnose"
	"github.com/mcosim/mcosim/harness/internal/result"
	"github.com/mcosim/mcosim/internal/mask"
)

var (
	//go:embed page/page.html
	pageTemplate string
	//go:embed page/page.css
	pageStyle string
	//go:embed page/page.js
	pageScript string
)

// HTML writes one page that needs nothing else: the matrix, with a gate's
// verdicts, and for each case its causes and its timeline.
func HTML(w io.Writer, report result.Report) error {
	report = mask.Strings(report)
	page, err := template.New("page").Funcs(template.FuncMap{
		"status": statusOf, "outcome": describeOutcome, "groups": diagnose.Groups, "lines": diffLines,
		"change": diagnose.DescribeChange, "input": diagnose.DescribeInput,
	}).Parse(pageTemplate)
	if err != nil {
		return err
	}
	scriptHash := sha256.Sum256([]byte(pageScript))
	return page.Execute(w, struct {
		result.Report
		Totals     totals
		Matrix     matrix
		First      int
		Timelines  timelines
		Style      template.CSS
		Script     template.JS
		ScriptHash string
	}{
		report, totalsOf(report), newMatrix(report), firstShown(report.Results), packTimelines(report.Results),
		template.CSS(pageStyle), template.JS(pageScript), base64.StdEncoding.EncodeToString(scriptHash[:]),
	})
}

// firstShown returns the index of the case that the page opens with: a failure, or else a drift.
func firstShown(results []result.Result) int {
	if failed := slices.IndexFunc(results, func(r result.Result) bool { return !r.Passed }); failed >= 0 {
		return failed
	}
	return max(0, slices.IndexFunc(results, func(r result.Result) bool { return len(r.Causes) > 0 }))
}

type diffLine struct{ Class, Text string }

func diffLines(diff string) []diffLine {
	var lines []diffLine
	for line := range strings.Lines(diff) {
		class := "remark"
		switch line[0] {
		case '-':
			class = "first"
		case '+':
			class = "second"
		}
		lines = append(lines, diffLine{class, strings.TrimSuffix(line[1:], "\n")})
	}
	return lines
}

// timelines has every case's events. Cases repeat each other's words, so each
// string is stored once, and the script draws only the case that is shown.
type timelines struct {
	Strings []string `json:"strings"`
	// Runs has, for each event, its seconds and the indexes of its actor, type and message.
	Runs [][][4]float64 `json:"runs"`
}

func packTimelines(results []result.Result) timelines {
	var packed timelines
	indexes := map[string]float64{}
	intern := func(s string) float64 {
		if _, seen := indexes[s]; !seen {
			indexes[s], packed.Strings = float64(len(packed.Strings)), append(packed.Strings, s)
		}
		return indexes[s]
	}
	for _, r := range results {
		events := make([][4]float64, len(r.Timeline))
		for i, event := range r.Timeline {
			events[i] = [4]float64{event.Seconds, intern(event.Actor), intern(string(event.Type)), intern(event.Message)}
		}
		packed.Runs = append(packed.Runs, events)
	}
	return packed
}
