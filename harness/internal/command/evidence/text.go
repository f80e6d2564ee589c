package evidence

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/mcosim/mcosim/internal/manifest"
	"github.com/mcosim/mcosim/internal/mco"
)

var (
	// manifestStart matches text that opens with a field of an object, as no log and no `oc describe` does.
	manifestStart = regexp.MustCompile(`^(?:\s|#.*\n|---)*(?:\{\s*)?"?(?:apiVersion|kind|metadata|spec|items)"?\s*:`)
	configKind    = regexp.MustCompile(`(?m)(?:^(?:  )?kind: |"kind": ?")MachineConfig"?(?:$|,)`)
)

// textOf decodes a file as far as it can: a log may hold bytes that are not UTF-8.
func textOf(data []byte) string {
	text, err := manifest.Text(data)
	if err != nil {
		text = bytes.ToValidUTF8(data, []byte("\uFFFD"))
	}
	// Web pages and go-cmp both write no-break spaces.
	return strings.ReplaceAll(string(text), "\u00a0", " ")
}

// holdsConfig reports whether text is a MachineConfig, whose words are a user's files and no messages.
func holdsConfig(text string) bool {
	// A pool lists its sources with their kind.
	return manifestStart.MatchString(text) && configKind.MatchString(text) && !strings.Contains(text, "MachineConfigPool")
}

// readText takes the known messages of pasted text, and reports whether it has any.
func (c *collector) readText(name, text string) bool {
	if holdsConfig(text) {
		return false
	}
	before := len(c.Reports) + len(c.Diffs)
	logs, seen := map[string]*DaemonLog{}, map[Report]bool{}
	var order []*DaemonLog
	eachStatement(text, func(s *statement) {
		log := logs[s.source]
		if log == nil {
			log = &DaemonLog{Node: s.host, file: name}
			logs[s.source], order = log, append(order, log)
		}
		words, relayed := s.flattened(), false
		for _, report := range append(reportsIn(words, strings.TrimSuffix(s.diff.String(), "\n")), rowsIn(words)...) {
			switch {
			case report.Fault == "" && report.Node != "" && report.Node != log.Node:
				*log = DaemonLog{Node: report.Node, file: name}
			case report.Node != "":
				relayed = true
			case report.Fault.OfDaemon():
				report.Node = log.Node
			}
			if report.Pasted = true; !seen[report] {
				seen[report] = true
				if s.source != "" && !relayed {
					report.Log = new(*log)
				}
				c.addReport(report)
			}
		}
		// What a pool relays of one node says nothing of another.
		if !relayed {
			log.add(strings.Join(strings.Fields(words), " "))
		}
	})
	for _, log := range order {
		c.Logs = append(c.Logs, *log)
	}
	if diff, found := parseDiff(text); found {
		c.Diffs = append(c.Diffs, diff)
	}
	return len(c.Reports)+len(c.Diffs) > before
}

// addReport keeps a report of a fault, and the release that any report names.
func (c *collector) addReport(report Report) {
	if report.Fault != "" {
		c.Reports = append(c.Reports, report)
	}
	// A version that a line end has cut short may look like another release.
	if strings.Count(report.Release, ".") < 2 {
		return
	}
	if release := mco.MinorRelease(report.Release); report.Fault != "" {
		c.failedRelease = cmp.Or(release, c.failedRelease)
	} else {
		c.namedRelease = cmp.Or(release, c.namedRelease)
	}
}

// readOther reads a named file that gave no object. Problem is why, if the parser or a decoder said.
func (c *collector) readOther(name string, data []byte, documents []manifest.Document, problem error) error {
	text := textOf(data)
	isManifest := manifestStart.MatchString(text) || len(documents) > 0 && documents[0].GVK.Kind != ""
	if isManifest && problem != nil && manifest.HasExtension(name) {
		return problem
	}
	switch known := c.readText(name, text); {
	case known && isManifest && problem != nil:
		c.Unreadable = append(c.Unreadable, problem.Error())
	case known:
	case problem != nil && (isManifest || manifest.HasExtension(name) && !errors.Is(problem, manifest.ErrNotManifest)):
		return problem
	case isManifest && len(documents) > 0:
		gvk := documents[0].GVK
		return fmt.Errorf("%s: want a MachineConfig, a pool, a node or the ClusterOperator, but the kind is %q and the apiVersion %q",
			documents[0].Where(), gvk.Kind, gvk.GroupVersion())
	case strings.TrimSpace(text) == "" || strings.Contains(text, "\x00"):
		return fmt.Errorf("%s: is empty, or is neither text nor an archive", name)
	default:
		c.Unreadable = append(c.Unreadable, name+" is text with no message of a failure that mcosim knows")
	}
	c.used++
	return nil
}
