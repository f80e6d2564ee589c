//go:build !linux

package upstream

import (
	"errors"
	"os/exec"
)

func withPrivateTemplates(_, _ string, _ []string) (*exec.Cmd, error) {
	return nil, errors.New("only Linux has them")
}
