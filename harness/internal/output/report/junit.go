package report

import (
	"encoding/xml"
	"fmt"
	"io"

	"github.com/mcosim/mcosim/harness/internal/output/term"
	"github.com/mcosim/mcosim/harness/internal/result"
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

// JUnit writes one test suite for each scenario.
func JUnit(w io.Writer, report result.Report) error {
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
		add(r.ID, junitResult(r))
	}
	for _, skipped := range report.Skipped {
		add(skipped.ID, junitCase{Skipped: &junitMessage{Message: skipped.Reason}})
	}
	data, err := xml.MarshalIndent(all, "", "  ")
	if err == nil {
		_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, data)
	}
	return err
}

func junitResult(r result.Result) junitCase {
	test := junitCase{Time: seconds(r.Seconds), Output: describeRun(r) + "\n"}
	if r.Passed {
		test.Output += details(r)
		return test
	}
	test.Failure = &junitMessage{Message: string(r.Outcome), Text: details(r)}
	if len(r.Failures) > 0 {
		test.Failure.Message = r.Failures[0].Where + ": wanted " + r.Failures[0].Wanted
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

// details is what Text writes below a case's line.
func details(r result.Result) string {
	var out term.Printer
	printDetails(&out, "", r)
	return out.String()
}

func describeRun(r result.Result) string {
	return fmt.Sprintf("%s; release %s, subject %s, backend %s, nodes %s, seed %d", describeOutcome(r), r.Release, r.Subject, r.Backend, r.Nodes, r.Seed)
}
