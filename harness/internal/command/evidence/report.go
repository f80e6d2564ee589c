package evidence

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"unicode"

	configv1 "github.com/openshift/api/config/v1"
	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"

	"github.com/mcosim/mcosim/internal/mco"
)

// maxMessage is where the daemon cuts a reason short.
const maxMessage = 2000

// A Report is a known message, with what the messages that relay it add.
type Report struct {
	Fault Fault
	// Text is the message, and none of the text around it.
	Text string
	// These are empty unless the message, or the log that it is in, names them.
	Node, Pool, Release, Path string
	// Config and Other are the names of configs, Want and Got those of OS images.
	Config, Other, Want, Got string
	// Reached is the config that a table shows a pool to have reached.
	Reached string
	// Args is a list of kernel arguments, and Arg one entry of a config's list.
	Args, Arg string
	// Fetch and Do are the next steps, with <pool> and <node> yet to be filled in.
	Fetch, Do string
	// Diff is the lines of the file that the daemon logged. They may be a user's, and secret.
	Diff string
	// Log is the daemon's log up to the message, or nil if the message was not pasted from a log.
	Log *DaemonLog
	// Pasted is false for a report from the status of an object.
	Pasted bool

	rank int
}

// ReportOf reads a node's reason, or a line of its log, and returns the most telling message in it.
func ReportOf(reason string) Report {
	reports := slices.DeleteFunc(reportsIn("Marking Degraded due to: "+flattened(reason), ""), func(r Report) bool { return r.Fault == "" })
	report := slices.MinFunc(reports, func(a, b Report) int { return a.rank - b.rank })
	if !report.Fault.OfDaemon() {
		report.Fault = UpdateFailure
	}
	report.Text = reason
	return report
}

// A relay is a message that passes on the text up to its limit.
type relay struct {
	match
	limit int
	// quoted says that the text is in quotes, and framed that it is a node's reason.
	quoted, framed bool
	// passedOn is set once a known message was found in the text.
	passedOn bool
}

// A scanner turns the messages of one statement into reports.
type scanner struct {
	text, diff string
	reports    []Report
	// relays has the messages around the present place, the outermost first.
	relays []relay
	// said is the text of the report so far, and at is where the last message ended.
	said strings.Builder
	at   int
}

// reportsIn returns the reports of a flattened statement, and those without a fault too.
func reportsIn(text, diff string) []Report {
	s := &scanner{text: text, diff: diff}
	matches := matchesIn(text)
	for i, m := range matches {
		next := len(text)
		if i+1 < len(matches) {
			next = matches[i+1].start
		}
		if m.fault == "" {
			s.reports = append(s.reports, Report{Node: m.values["node"], Release: m.values["release"]})
		} else {
			s.take(m, next)
		}
	}
	s.leave(0, len(text))
	return s.reports
}

// take reads one message. Next is where the following one starts.
func (s *scanner) take(m match, next int) {
	s.leave(s.depthAt(m), m.start)
	r := relay{match: m, framed: m.reach == framing, quoted: strings.HasSuffix(s.text[:m.start], `"`)}
	if len(s.relays) > 0 {
		parent := &s.relays[len(s.relays)-1]
		// The controller and the operator miss a config in the daemon's words.
		if m.fault == MissingConfig && !parent.framed && (parent.fault == RenderFailure || parent.fault == PoolFailure) {
			parent.limit = max(parent.limit, m.end)
			return
		}
		if !parent.passedOn {
			s.said.WriteString(s.text[s.at:m.start])
		}
		r.values = maps.Clone(parent.values)
		maps.Copy(r.values, m.values)
		parent.passedOn, r.quoted, r.framed = true, r.quoted || parent.quoted, r.framed || parent.framed
	}
	s.said.WriteString(m.said)
	if m.reach == framing {
		s.said.Reset()
	}
	if rest := strings.TrimLeft(s.text[m.end:], " \n"); strings.HasSuffix(m.said, ":") && strings.HasPrefix(rest, `"`) {
		r.end, r.quoted = len(s.text)-len(rest)+1, true
		if m.reach != framing {
			s.said.WriteString(" ")
		}
	}
	s.at, r.limit = r.end, r.end
	if m.reach != exact {
		r.limit += lengthOfMessage(s.text[r.end:], r.quoted)
	}
	if m.reach == relaying || m.reach == framing {
		s.relays = append(s.relays, r)
	} else {
		s.report(r, next)
	}
}

// depthAt returns how many of the relays are around a message.
func (s *scanner) depthAt(m match) int {
	depth := len(s.relays)
	// Where only a colon or a comma parts two messages, a line end between them is a wrap.
	gap := s.text[max(s.at-2, 0):m.start]
	joined := strings.ContainsAny(gap, ":,") && !strings.ContainsFunc(s.text[s.at:m.start], func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) })
	for !joined && depth > 0 && s.relays[depth-1].limit <= m.start {
		depth--
	}
	// One node's reason is never inside another's.
	for m.reach == framing && depth > 0 && s.relays[depth-1].framed {
		depth--
	}
	return depth
}

// leave ends the relays beyond a depth. A relay that passed on no known message is a report itself.
func (s *scanner) leave(depth, next int) {
	for _, r := range s.relays[depth:] {
		if !r.passedOn {
			s.report(r, next)
		}
	}
	s.relays = s.relays[:depth]
}

func (s *scanner) report(r relay, next int) {
	s.said.WriteString(s.text[r.end:max(r.end, min(r.limit, next))])
	v := r.values
	report := Report{
		Fault: r.fault, Text: cmp.Or(strings.Join(strings.Fields(s.said.String()), " "), r.said), Fetch: r.fetch, Do: r.do, rank: r.rank,
		Node: v["node"], Pool: cmp.Or(v["pool"], PoolOf(v["config"])), Release: v["release"], Path: v["path"],
		Config: v["config"], Other: v["other"], Want: v["want"], Got: v["got"], Args: v["args"], Arg: v["arg"],
	}
	if r.framed && !r.fault.OfDaemon() {
		report.Fault = UpdateFailure
	}
	if r.fault == FileContent && strings.HasPrefix(strings.TrimLeft(s.text[r.end:], " \n"), "(") {
		report.Diff = s.diff
	}
	s.reports = append(s.reports, report)
	s.said.Reset()
}

// lengthOfMessage returns how much of the text that follows a wording belongs to the message: all up to
// the quote that closes it, or else the rest of the line.
func lengthOfMessage(text string, quoted bool) int {
	text = text[:min(len(text), maxMessage)]
	// Ignition's report and go-cmp quote the config, and a bar ends a cell of a Markdown table.
	for _, boundary := range []string{"\n\n", "Report:", "(-want", " |"} {
		text, _, _ = strings.Cut(text, boundary)
	}
	line, _, _ := strings.Cut(text, "\n")
	if !quoted {
		text = line
	}
	depth := 0
	for i, char := range text {
		if char != '"' {
			continue
		}
		if i > 0 && strings.ContainsAny(text[i-1:i], " \n=:,([{") && i+1 < len(text) && !strings.ContainsAny(text[i+1:i+2], " \n,}") {
			depth++
		} else if depth--; depth < 0 {
			return i
		}
	}
	return len(line)
}

// reportsOf returns the messages in the status of the pools and the ClusterOperator.
func reportsOf(cluster mco.Objects) []Report {
	var texts []string
	for _, pool := range mco.All[*mcfgv1.MachineConfigPool](cluster) {
		for _, c := range pool.Status.Conditions {
			// Early releases have the message in the reason.
			texts = append(texts, c.Message, c.Reason)
		}
	}
	if operator := mco.Find[*configv1.ClusterOperator](cluster, mco.ClusterOperatorName); operator != nil {
		for _, c := range operator.Status.Conditions {
			texts = append(texts, c.Message)
		}
		texts = append(texts, string(operator.Status.Extension.Raw))
	}
	var reports []Report
	for _, text := range texts {
		for _, report := range reportsIn(flattened(text), "") {
			// The fields of an object tell its state better than its messages do.
			if !report.Fault.OfDaemon() && report.Fault != RenderFailure {
				report = Report{Release: report.Release}
			}
			reports = append(reports, report)
		}
	}
	return reports
}
