// Package doctor finds out what works on this host, and the cure for what does not.
package doctor

import (
	"context"
	"io"
	"slices"
	"strings"

	"github.com/mcosim/mcosim/harness/internal/infra/owner"
	"github.com/mcosim/mcosim/harness/internal/output/term"
)

// Status is how a check came out.
type Status string

// The outcomes of a check.
const (
	OK Status = "ok"
	// Warning is for what only some runs need, or what mcosim can get by itself.
	Warning Status = "warning"
	// Failed means that a run with the default settings cannot work.
	Failed Status = "failed"
)

// Check is one thing that was tried.
type Check struct {
	Name   string `json:"name"`
	Status Status `json:"status"`
	Detail string `json:"detail"`
	// Cure is set unless the status is OK.
	Cure string `json:"cure,omitempty"`
}

// Report is the outcome of all checks.
type Report struct {
	// Usable says that no check has failed.
	Usable bool    `json:"usable"`
	Checks []Check `json:"checks"`
}

// Examine runs the checks. It really starts a control plane and a node in each
// engine, but downloads nothing. An empty kindImage stands for the default.
func Examine(ctx context.Context, kindImage string) Report {
	var checks []Check
	if o, err := owner.Claim(); err != nil {
		checks = []Check{fromError("temporary folder", Failed, err), checkBinaries(ctx)}
	} else {
		defer o.Close()
		checks = examine(ctx, o, kindImage)
	}
	failed := slices.ContainsFunc(checks, func(c Check) bool { return c.Status == Failed })
	return Report{Usable: !failed, Checks: checks}
}

// fromError splits an error whose last line is its cure.
func fromError(name string, status Status, err error) Check {
	text := err.Error()
	if cut := strings.LastIndex(text, "\n"); cut >= 0 {
		return Check{name, status, text[:cut], text[cut+1:]}
	}
	return Check{name, status, text, "Run mcosim doctor again"}
}

// Print writes the report for a person.
func (r Report) Print(w io.Writer, color bool) error {
	marks := map[Status]term.Span{OK: term.Green("✓"), Warning: term.Yellow("!"), Failed: term.Red("✗")}
	printer := term.Printer{Color: color}
	for _, check := range r.Checks {
		first, rest, more := strings.Cut(check.Detail, "\n")
		printer.Line("", marks[check.Status], term.Plain(" "), term.Bold(check.Name), term.Plain(": "+first))
		if more {
			for line := range strings.SplitSeq(rest, "\n") {
				printer.Line("    ", term.Faint(strings.TrimSpace(line)))
			}
		}
		if check.Cure != "" {
			printer.Line("    ", term.Plain(check.Cure))
		}
	}
	return printer.Flush(w)
}
