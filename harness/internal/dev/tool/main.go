// Command tool does the chores of the repository. Run it in the repository's root.
//
//	tool generate
//	tool record -mco FOLDER [-real COMPONENTS] [-jobs N] [SCENARIO[/VARIANT],...]
package main

import (
	"context"
	"errors"
	"flag"
	"log"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/klog/v2"
	controllerlog "sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/mcosim/mcosim/harness/internal/component/upstream"
	"github.com/mcosim/mcosim/harness/internal/dev/corpus"
	"github.com/mcosim/mcosim/harness/internal/dev/docgen"
	"github.com/mcosim/mcosim/harness/internal/infra/nodes"
	"github.com/mcosim/mcosim/harness/internal/suite"
)

func main() {
	log.SetFlags(0)
	klog.SetLogger(logr.Discard())
	controllerlog.SetLogger(logr.Discard())
	err := errors.New("usage: tool generate | tool record -mco FOLDER")
	if len(os.Args) > 1 && os.Args[1] == "generate" {
		err = docgen.Write()
	} else if len(os.Args) > 1 && os.Args[1] == "record" {
		err = record(os.Args[2:])
	}
	if err != nil {
		log.Fatal(err)
	}
}

func list(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r == ',' })
}

// record plays shipped scenarios on a real build, and stores what the build did.
func record(args []string) error {
	flags := flag.NewFlagSet("record", flag.ExitOnError)
	folder := flags.String("mco", "", "the folder of the build")
	names := flags.String("real", "", "the components to take from it (default: all that it has)")
	jobs := flags.Int("jobs", 0, "how many cases to play side by side")
	if flags.Parse(args) != nil || *folder == "" {
		return errors.New("name the build: make record MCO=FOLDER")
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	cases, err := corpus.Shipped(os.DirFS("scenarios"), list(flags.Arg(0))...)
	if err != nil {
		return err
	}
	components, err := upstream.Open(ctx, upstream.Options{Path: *folder, Real: list(*names), Nodes: nodes.Process})
	if err != nil {
		return err
	}
	options := suite.Options{Components: components, Nodes: nodes.Process, Timeout: 30 * time.Minute, Progress: os.Stderr}
	return corpus.Record(ctx, corpus.RecordingsFolder, cases, options, *jobs)
}
