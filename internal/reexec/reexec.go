// Package reexec lets this executable run again as another program, which is
// chosen by the name under which it is started.
package reexec

import (
	"os"
	"os/exec"
	"path/filepath"
)

// Handle runs main in place of the program, if that was started under this name.
// Call it from init, so that any program that links the harness can be started so.
func Handle(name string, main func(args []string) int) {
	if len(os.Args) > 0 && filepath.Base(os.Args[0]) == name {
		os.Exit(main(os.Args[1:]))
	}
}

// Command runs this executable under a name that Handle knows.
func Command(name string, args ...string) (*exec.Cmd, error) {
	path, err := os.Executable()
	return &exec.Cmd{Path: path, Args: append([]string{name}, args...)}, err
}
