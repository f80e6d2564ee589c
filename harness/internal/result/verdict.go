package result

import "github.com/mcosim/mcosim/internal/exit"

// Verdict is the answer of check and explain.
type Verdict string

// The verdicts.
const (
	Match Verdict = "match"
	Drift Verdict = "drift"
	// Unknown means that no drift was seen, but neither was everything that matters.
	Unknown Verdict = "unknown"
)

// Code returns the exit code for the verdict.
func (v Verdict) Code() exit.Code {
	switch v {
	case Match:
		return exit.OK
	case Drift:
		return exit.Finding
	}
	return exit.CannotTell
}
