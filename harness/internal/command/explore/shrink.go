package explore

import "slices"

// shrink returns a trial that still fails, from which no piece can be dropped
// and in which none can be made simpler.
func shrink(t trial, fails func(trial) bool) trial {
	// There are few day-0 inputs, so most of these verdicts are remembered ones.
	for _, p := range t {
		if alone := (trial{p}); len(t) > 1 && !p.isDay2() && p.order == 0 && fails(alone) {
			t = alone
			break
		}
	}
	for {
		t = dropPieces(t, fails)
		simpler, found := simplifyPiece(t, fails)
		if !found {
			return t
		}
		t = simpler
	}
}

// dropPieces removes halves, then quarters and so on, from the end: that is where the costly steps are.
func dropPieces(t trial, fails func(trial) bool) trial {
	for size := (len(t) + 1) / 2; size > 0; {
		before := len(t)
		for end := len(t); end > 0; end -= size {
			if rest := slices.Concat(t[:max(end-size, 0)], t[end:]); fails(rest) {
				t = rest
			}
		}
		if size > 1 || len(t) == before {
			size /= 2
		}
	}
	return t
}

func simplifyPiece(t trial, fails func(trial) bool) (trial, bool) {
	for i, p := range t {
		for _, simpler := range p.simpler {
			candidate := slices.Clone(t)
			if candidate[i] = simpler; fails(candidate) {
				return candidate, true
			}
		}
	}
	return nil, false
}
