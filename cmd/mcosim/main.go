// Command mcosim replays OpenShift's configuration drift bugs in seconds.
package main

import (
	"os"

	"github.com/mcosim/mcosim/harness/cli"
	"github.com/mcosim/mcosim/scenarios"
)

func main() {
	os.Exit(cli.Main(scenarios.FS(), os.Args[1:], os.Stdout, os.Stderr))
}
