// Command generate rewrites the generated files of the repository that its argument names.
package main

import (
	"log"
	"os"

	"github.com/mcosim/mcosim/harness/internal/dev/docgen"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("usage: generate ROOT")
	}
	if err := os.Chdir(os.Args[1]); err != nil {
		log.Fatal(err)
	}
	if err := docgen.Write(); err != nil {
		log.Fatal(err)
	}
}
