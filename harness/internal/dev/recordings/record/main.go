// Command record plays shipped scenarios on a real build, and stores what it did. Run it in the repository's root.
//
//	record -mco FOLDER [-real COMPONENTS] [-jobs N] [SCENARIO[/VARIANT],...]
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/klog/v2"
	controllerlog "sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/mcosim/mcosim/harness/internal/component/upstream"
	"github.com/mcosim/mcosim/harness/internal/dev/recordings"
	"github.com/mcosim/mcosim/harness/internal/infra/nodes"
	"github.com/mcosim/mcosim/harness/internal/scenario"
	"github.com/mcosim/mcosim/harness/internal/suite"
)

func main() {
	log.SetFlags(0)
	klog.SetLogger(logr.Discard())
	controllerlog.SetLogger(logr.Discard())
	folder := flag.String("mco", "", "the folder of the build")
	components := flag.String("real", "", "the components to take from it (default: all that can run here)")
	jobs := flag.Int("jobs", 0, "how many cases to play side by side")
	if flag.Parse(); *folder == "" {
		log.Fatal("name the build: make record MCO=FOLDER")
	}
	build := upstream.Options{Path: *folder, Real: list(*components), Nodes: nodes.Process}
	if err := record(build, list(flag.Arg(0)), *jobs); err != nil {
		log.Fatal(err)
	}
}

func list(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r == ',' })
}

func record(build upstream.Options, names []string, jobs int) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	all, err := recordings.Shipped(os.DirFS("scenarios"))
	if err != nil {
		return err
	}
	var cases []scenario.Case
	for _, name := range names {
		named := slices.DeleteFunc(slices.Clone(all), func(c scenario.Case) bool { return name != c.Scenario && name != recordings.Name(c) })
		if cases = append(cases, named...); len(named) == 0 {
			return fmt.Errorf("there is no %s", name)
		}
	}
	if len(names) == 0 {
		cases = all
	}
	components, err := upstream.Open(ctx, build)
	if err != nil {
		return err
	}
	options := suite.Options{Components: components, Nodes: nodes.Process, Timeout: 30 * time.Minute, Progress: os.Stderr}
	return recordings.Record(ctx, recordings.Folder, cases, options, jobs)
}
