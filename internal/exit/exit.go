// Package exit sorts errors by who has to act on them, which decides the
// process's exit code.
package exit

import (
	"errors"
	"fmt"
)

// Code is an exit code of mcosim.
type Code int

// The codes are part of the command-line contract.
const (
	OK          Code = 0
	Finding     Code = 1 // a failed expectation, drift or a difference
	BadInput    Code = 2
	Environment Code = 3
	CannotTell  Code = 4
)

type codedError struct {
	error
	code Code
}

func (e codedError) Unwrap() error { return e.error }

// Errorf is fmt.Errorf for an error that ends the process with this code,
// unless it wraps one that has a code already.
func (c Code) Errorf(format string, args ...any) error {
	return c.Wrap(fmt.Errorf(format, args...))
}

// Wrap gives err this code, unless it is nil or has one already.
func (c Code) Wrap(err error) error {
	if _, coded := errors.AsType[codedError](err); coded || err == nil {
		return err
	}
	return codedError{err, c}
}

// CodeOf returns the code of err. An error that nobody blamed on the input or
// on the subject under test is the environment's.
func CodeOf(err error) Code {
	if err == nil {
		return OK
	}
	if coded, ok := errors.AsType[codedError](err); ok {
		return coded.code
	}
	return Environment
}
