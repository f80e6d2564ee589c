package wire

import (
	"os"
	"syscall"

	"github.com/mcosim/mcosim/internal/reexec"
)

// Relaunch is the interpreter of a script that stands for a binary, which is its one argument.
const Relaunch = "/mcosim/mcosim-relaunch"

func init() {
	reexec.Handle("mcosim-relaunch", func(args []string) int {
		binary, arguments := args[0], args[2:]
		return report(Reply{}, syscall.Exec(binary, append([]string{binary}, arguments...), os.Environ()))
	})
}
