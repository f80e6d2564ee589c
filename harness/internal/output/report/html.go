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
// verdicts, and for each case its causes, its timeline and its scenario.
func HTML(w io.Writer, report result.Report) error {
	report = mask.Strings(report)
	page, err := template.New("page").Funcs(template.FuncMap{
		"status": statusOf, "outcome": describeOutcome, "groups": diagnose.Groups, "lines": diffLines, "once": withoutRepeats,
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
	// Runs has, for each event, its virtual and real seconds, 1 for an error, and the indexes of its actor, type and message.
	Runs [][][6]float64 `json:"runs"`
	// Sources has the index of each case's scenario text.
	Sources []float64 `json:"sources"`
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
		events := make([][6]float64, len(r.Timeline))
		for i, event := range r.Timeline {
			events[i] = [6]float64{event.Seconds, event.RealSeconds, 0, intern(event.Actor), intern(string(event.Type)), intern(event.Message)}
			if event.IsError {
				events[i][2] = 1
			}
		}
		packed.Runs, packed.Sources = append(packed.Runs, events), append(packed.Sources, intern(r.Source))
	}
	return packed
}
