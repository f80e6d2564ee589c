package diagnose

import (
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/mcosim/mcosim/harness/internal/result"
	"github.com/mcosim/mcosim/internal/mask"
)

const byteOrderMark = "\ufeff"

// Withheld is the remark in a diff that has line numbers in place of lines.
const Withheld = " the contents are withheld; --show-secrets shows them"

// Limits on the two versions of a file together. Comparing takes many times their size in memory.
const (
	maxComparedBytes = 8 << 20
	maxComparedLines = 400_000
)

// compareContents compares two versions of the file or unit at path. It judges
// the real contents and shows the masked ones.
func compareContents(path, a, b string, withheld bool) delta {
	if a == b {
		return delta{}
	}
	if isBinary(a) || isBinary(b) {
		return delta{change: result.Content, lines: []string{"-" + describeBinary(a), "+" + describeBinary(b)}}
	}
	if len(a)+len(b) > maxComparedBytes || strings.Count(a, "\n")+strings.Count(b, "\n") > maxComparedLines {
		return delta{change: result.Content, lines: append(differingSpan(a, b), " the file is too long for its lines to be shown")}
	}
	d := compareText(a, b)
	if withheld {
		d.masked = append(differingLines(a, b), Withheld)
		return d
	}
	if maskedA, maskedB := mask.File(path, a), mask.File(path, b); maskedA != a || maskedB != b {
		return d.shownAs(compareText(maskedA, maskedB))
	}
	return d
}

func isBinary(s string) bool { return !utf8.ValidString(s) || strings.ContainsRune(s, 0) }

func describeBinary(s string) string {
	if s == "" {
		return "nothing"
	}
	return fmt.Sprintf("%d bytes, not shown (%s)", len(s), mask.File("", "\x00"+s))
}

func compareText(a, b string) delta {
	switch {
	case a == b:
		return delta{}
	case strings.TrimPrefix(a, byteOrderMark) == strings.TrimPrefix(b, byteOrderMark):
		return delta{change: result.Encoding, lines: []string{" one side starts with a byte order mark"}}
	}
	if d := compareDocuments(a, b); d.differs() {
		return d
	}
	foldedA, foldedB := foldCertificates(a), foldCertificates(b)
	if foldedA == foldedB {
		return delta{change: result.Whitespace, lines: []string{" the same certificates, wrapped in another way"}}
	}
	if slices.Equal(strings.Fields(foldedA), strings.Fields(foldedB)) {
		return compareSpacing(foldedA, foldedB)
	}
	d := compareLines(splitLines(foldedA), splitLines(foldedB))
	if firstCertificate.FindString(foldedA) != firstCertificate.FindString(foldedB) {
		d.keys = append(d.keys, firstCertificateKey)
	}
	return d
}

func splitLines(s string) []string {
	if s == "" {
		return nil
	}
	return strings.Split(strings.TrimSuffix(s, "\n"), "\n")
}

// compareSpacing quotes the lines that differ, to make the space in them visible.
func compareSpacing(a, b string) delta {
	d := delta{change: result.Whitespace}
	linesA, linesB := trimCommon(slices.Collect(strings.Lines(a)), slices.Collect(strings.Lines(b)))
	edits, _ := diffItems(linesA, linesB)
	for _, e := range edits {
		d.lines = append(d.lines, e.sign+strconv.Quote(e.item))
	}
	if len(edits) == 0 {
		d.remark("blank lines are in other places")
	}
	return d
}

func compareLines(a, b []string) delta {
	edits, reordered := diffItems(a, b)
	var d delta
	if len(edits) == 0 {
		d.mark(result.Order)
		a, b = trimCommon(a, b)
		for _, line := range a {
			d.show("-", "", line)
		}
		for _, line := range b {
			d.show("+", "", line)
		}
		return d
	}
	pairs := pairLists(edits)
	for i, e := range edits {
		list, paired := pairs[i]
		if paired {
			d.add(list)
			continue
		}
		d.mark(result.Content)
		d.show(e.sign, "", e.item)
		if match := assignment.FindStringSubmatch(e.item); match != nil {
			d.keys = append(d.keys, match[2])
		}
	}
	if reordered {
		d.remark("other lines are in another order too")
	}
	return d
}

// assignment splits a line at its last NAME=VALUE into the text before the
// value, the name, the value and the text after it.
var assignment = regexp.MustCompile(`^(.*?([\w.-]+) ?= ?["']?)([^"'=]*?)(["']?\s*\\?)$`)

// pairLists finds the lines that set the same comma-separated list on both
// sides. It maps the first line of each pair to the entries that differ, and
// the second to nothing.
func pairLists(edits []edit) map[int]delta {
	type half struct {
		index int
		value string
	}
	type setting struct{ sign, frame string }
	waiting, pairs := map[setting]half{}, map[int]delta{}
	for i, e := range edits {
		match := assignment.FindStringSubmatch(e.item)
		if match == nil {
			continue
		}
		frame, opposite := match[1]+"\n"+match[4], map[string]string{"-": "+", "+": "-"}[e.sign]
		other, found := waiting[setting{opposite, frame}]
		if !found || !strings.Contains(other.value+match[3], ",") {
			waiting[setting{e.sign, frame}] = half{i, match[3]}
			continue
		}
		delete(waiting, setting{opposite, frame})
		a, b := other.value, match[3]
		if e.sign == "-" {
			a, b = b, a
		}
		pairs[other.index], pairs[i] = compareCommaLists(match[2], a, b), delta{}
	}
	return pairs
}

func compareCommaLists(key, a, b string) delta {
	d := compareLists(key, strings.Split(a, ","), strings.Split(b, ","))
	if withoutSpace(a) == withoutSpace(b) {
		d.change = result.Whitespace
	}
	return d
}

func withoutSpace(s string) string { return strings.Join(strings.Fields(s), "") }

// firstCertificateKey is the clue that two bundles start with different certificates.
const firstCertificateKey = "first certificate"

var (
	certificate      = regexp.MustCompile(`-----BEGIN CERTIFICATE-----([^-]*)-----END CERTIFICATE-----`)
	firstCertificate = regexp.MustCompile(`certificate sha256:\w+`)
)

// foldCertificates puts a one-line description in the place of each PEM certificate.
func foldCertificates(s string) string {
	if !strings.Contains(s, "BEGIN CERTIFICATE") {
		return s
	}
	return certificate.ReplaceAllStringFunc(s, func(block string) string {
		body := withoutSpace(certificate.FindStringSubmatch(block)[1])
		der, err := base64.StdEncoding.DecodeString(body)
		if err != nil {
			der = []byte(body)
		}
		sum := sha256.Sum256(der)
		line := fmt.Sprintf("certificate sha256:%x", sum[:8])
		if parsed, err := x509.ParseCertificate(der); err == nil {
			line += fmt.Sprintf(" %q, expires %s", parsed.Subject.String(), parsed.NotAfter.Format("2006-01-02"))
		}
		return line
	})
}
