// Command mcosim-node is one boot of a fake machine. mcosim runs it in a
// container for each node; it is of no use by hand.
package main

import (
	"os"

	"github.com/mcosim/mcosim/fakenode"
)

func main() { os.Exit(fakenode.Main(os.Args[1:])) }
