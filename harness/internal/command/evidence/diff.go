package evidence

import (
	"regexp"
	"strconv"
	"strings"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
)

// A Diff is what a daemon wrote, from 4.19, when it could not find the config that its node was served.
type Diff struct {
	// Bootstrap and Cluster name the two configs.
	Bootstrap, Cluster string
	// Specs has, for each of the two, the fields that differ, but for the Ignition config.
	Specs [2]mcfgv1.MachineConfigSpec
	// IgnitionDiffers is false also where the first side is the first-boot stub, which has no files.
	IgnitionDiffers bool
}

var (
	diffHeader = regexp.MustCompile(`Bootstrap generated MC (\S+) vs In-cluster generated MC (\S+) diffs:`)
	// A line of go-cmp has a sign, and a tab for each level.
	diffLine  = regexp.MustCompile(`^([-+ ]) (\t+)(?:(\w+):)?(.*)`)
	goLiteral = regexp.MustCompile("\"(?:[^\"\\\\]|\\\\.)*\"|`[^`]*`|\\btrue\\b|\\.\\.\\. // \\d+ identical bytes")
)

// parseDiff reads the file bootstrapconfigdiff, whose last part is go-cmp's comparison of the two specs.
func parseDiff(text string) (diff Diff, found bool) {
	header := diffHeader.FindStringSubmatch(text)
	if header == nil {
		return diff, false
	}
	diff.Bootstrap, diff.Cluster = header[1], header[2]
	_, raw, _ := strings.Cut(text, "Raw diff:")
	field, values := "", [2]map[string][]string{{}, {}}
	for line := range strings.Lines(raw) {
		match := diffLine.FindStringSubmatch(line)
		if match == nil {
			continue
		}
		if len(match[2]) == 1 {
			field = match[3]
		}
		for side, other := range []string{"+", "-"} {
			if match[1] != other {
				values[side][field] = append(values[side][field], literalsIn(match[4])...)
			}
		}
	}
	var ignition [2]string
	for side, own := range values {
		joined := func(field string) string { return strings.Join(own[field], "") }
		ignition[side] = joined("Config")
		diff.Specs[side] = mcfgv1.MachineConfigSpec{
			OSImageURL: joined("OSImageURL"), BaseOSExtensionsContainerImage: joined("BaseOSExtensionsContainerImage"),
			KernelArguments: own["KernelArguments"], Extensions: own["Extensions"],
			FIPS: joined("FIPS") == "true", KernelType: joined("KernelType"),
		}
	}
	isStub := !strings.Contains(ignition[0], `"path"`) && !strings.Contains(ignition[0], elision)
	diff.IgnitionDiffers = ignition[0] != ignition[1] && !isStub
	return diff, true
}

// elision stands for bytes that both sides have.
const elision = "…"

func literalsIn(line string) []string {
	literals := goLiteral.FindAllString(line, -1)
	for i, literal := range literals {
		if value, err := strconv.Unquote(literal); err == nil {
			literals[i] = value
		} else if strings.HasPrefix(literal, "...") {
			literals[i] = elision
		}
	}
	return literals
}
