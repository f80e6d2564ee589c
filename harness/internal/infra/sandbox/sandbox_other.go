//go:build !linux

package sandbox

import (
	"errors"
	"os/exec"
)

// Command fails: only Linux has namespaces.
func Command(Spec) (*exec.Cmd, error) { return nil, errors.New("only Linux has them") }
