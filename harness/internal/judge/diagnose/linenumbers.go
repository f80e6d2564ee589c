package diagnose

import (
	"fmt"
	"slices"
	"strings"
)

// differingLines names by number the lines that each side alone has.
func differingLines(a, b string) []string {
	linesA, linesB := slices.Collect(strings.Lines(a)), slices.Collect(strings.Lines(b))
	edits, reordered := diffItems(linesA, linesB)
	if reordered || len(edits) == 0 {
		return differingSpan(a, b)
	}
	var runs []string
	for _, sign := range []string{"-", "+"} {
		own := slices.DeleteFunc(slices.Clone(edits), func(e edit) bool { return e.sign != sign })
		for start, end := 0, 0; end < len(own); end++ {
			if end+1 == len(own) || own[end+1].index != own[end].index+1 {
				runs, start = append(runs, lineRange(sign, own[start].index+1, own[end].index+1)), end+1
			}
		}
	}
	return runs
}

// differingSpan names the lines from the first difference to the last. It takes no memory.
func differingSpan(a, b string) (spans []string) {
	start, tail := 0, 0
	for start < min(len(a), len(b)) && a[start] == b[start] {
		start++
	}
	start = strings.LastIndexByte(a[:start], '\n') + 1
	for start+tail < min(len(a), len(b)) && a[len(a)-1-tail] == b[len(b)-1-tail] {
		tail++
	}
	first := strings.Count(a[:start], "\n") + 1
	for i, text := range []string{a, b} {
		if own := text[start : len(text)-tail]; own != "" {
			spans = append(spans, lineRange("-+"[i:i+1], first, first+strings.Count(strings.TrimSuffix(own, "\n"), "\n")))
		}
	}
	return spans
}

func lineRange(sign string, first, last int) string {
	if first == last {
		return fmt.Sprintf("%sline %d", sign, first)
	}
	return fmt.Sprintf("%slines %d to %d", sign, first, last)
}
