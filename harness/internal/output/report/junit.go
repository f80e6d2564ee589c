package report

import (
	"encoding/xml"
	"fmt"
	"io"
	"slices"

	"github.com/mcosim/mcosim/harness/internal/result"
	"github.com/mcosim/mcosim/internal/mask"
)

type junitCounts struct {
	Tests    int     `xml:"tests,attr"`
	Failures int     `xml:"failures,attr"`
	Skipped  int     `xml:"skipped,attr"`
	Time     seconds `xml:"time,attr"`
}

// seconds never takes the exponent form, which JUnit readers refuse.
type seconds float64

func (s seconds) MarshalText() ([]byte, error) { return fmt.Appendf(nil, "%.3f", float64(s)), nil }

type junitSuites struct {
	XMLName xml.Name `xml:"testsuites"`
	Name    string   `xml:"name,attr"`
	junitCounts
	Suites []*junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	Name string `xml:"name,attr"`
	junitCounts
	Cases []junitCase `xml:"testcase"`
}

type junitCase struct {
	Name      string        `xml:"name,attr"`
	Classname string        `xml:"classname,attr"`
	Time      seconds       `xml:"time,attr"`
	Failure   *junitMessage `xml:"failure"`
	Skipped   *junitMessage `xml:"skipped"`
	Output    string        `xml:"system-out,omitempty"`
}

type junitMessage struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// JUnit writes one test suite for each scenario. In a gate's report a regressed or
// unstable case is a failure, an open bug passes, and a case that was not played is skipped.
func JUnit(w io.Writer, report result.Report) error {
	report = mask.Strings(report)
	all := junitSuites{Name: "mcosim"}
	suites := map[string]*junitSuite{}
	add := func(id result.ID, test junitCase) {
		if suites[id.Scenario] == nil {
			suites[id.Scenario] = &junitSuite{Name: id.Scenario}
			all.Suites = append(all.Suites, suites[id.Scenario])
		}
		test.Name, test.Classname = id.String(), id.Scenario
		suite := suites[id.Scenario]
		suite.Cases = append(suite.Cases, test)
		suite.count(test)
		all.count(test)
	}
	for _, r := range report.Results {
		add(r.ID, junitResult(r, report.BugOf(r.Scenario)))
	}
	for _, skipped := range report.Skipped {
		if report.IsGate() {
			skipped.Reason = string(result.Unjudged) + ": " + skipped.Reason
		}
		add(skipped.ID, junitCase{Skipped: &junitMessage{Message: skipped.Reason}})
	}
	data, err := xml.MarshalIndent(all, "", "  ")
	if err == nil {
		_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, data)
	}
	return err
}

// junitResult also takes the gate's verdict on the case's scenario, or nil.
func junitResult(r result.Result, bug *result.Bug) junitCase {
	test := junitCase{Time: seconds(r.Seconds), Output: describeRun(r) + "\n"}
	text := describeVerdict(bug) + details(r)
	if r.Clean() {
		test.Output += text
		return test
	}
	test.Failure = &junitMessage{Message: describeOutcome(r), Text: text}
	if failures := slices.Concat(r.Failures, r.Unstable); len(failures) > 0 {
		test.Failure.Message = failures[0].Where + ": wanted " + failures[0].Wanted
	}
	if bug != nil {
		test.Failure.Message = string(bug.Verdict) + ": " + test.Failure.Message
	}
	return test
}

func (c *junitCounts) count(test junitCase) {
	c.Tests++
	c.Time += test.Time
	if test.Failure != nil {
		c.Failures++
	}
	if test.Skipped != nil {
		c.Skipped++
	}
}
