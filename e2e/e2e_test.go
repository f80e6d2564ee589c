// Package e2e runs the scenarios as a Ginkgo suite: one spec per scenario,
// variant and platform. `make e2e` passes its variables on as the flags below.
package e2e

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2" //nolint:revive // Ginkgo's idiom
	. "github.com/onsi/gomega"    //nolint:revive // Gomega's idiom
	"golang.org/x/term"

	"github.com/mcosim/mcosim/harness"
)

var (
	// The scenarios are read from disk, so that editing one needs no new binary.
	root    = flag.String("root", "..", "the checkout, to which all other paths are relative")
	names   = flag.String("scenario", "", "scenario names or files, separated by commas (default: all)")
	options harness.Options
)

func init() {
	flag.StringVar(&options.Variant, "variant", "", "run only this variant")
	flag.StringVar(&options.Platform, "platform", "", "a platform, or all")
	flag.StringVar(&options.Release, "release", "", "replace each variant's release")
	flag.StringVar(&options.Backend, "backend", "", "envtest, kind or memory")
	flag.StringVar(&options.Nodes, "nodes", "process", "auto, podman, docker or process")
	flag.StringVar(&options.MCO, "mco", "", "a build to test in place of the model")
	flag.StringVar(&options.Real, "real", "", "the components to take from it, separated by commas")
	flag.StringVar(&options.MCOTemplates, "mco-templates", "", "the templates folder of its commit")
	flag.StringVar(&options.MCOBootstrap, "mco-bootstrap", "", "another build for the bootstrap host")
	flag.StringVar(&options.MCOBootstrapTemplates, "mco-bootstrap-templates", "", "the templates folder of that build")
	flag.Uint64Var(&options.Seed, "seed", 0, "shuffle work that is due at the same moment")
	flag.StringVar(&options.Artifacts, "artifacts", "", "the folder for the records of failures")
}

func TestScenarios(t *testing.T) {
	t.Chdir(*root)
	options.Progress = os.Stderr
	cases, err := harness.Cases(os.DirFS("scenarios"), options, strings.FieldsFunc(*names, func(r rune) bool { return r == ',' })...)
	if err != nil {
		t.Fatal(err)
	}

	// Each parallel process has a control plane of its own.
	var running *harness.Harness
	BeforeSuite(func(ctx SpecContext) {
		running, err = harness.Start(ctx, options)
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(running.Close)
	})
	// Ginkgo shuffles top-level nodes; inside one, specs keep the order of their files.
	Describe("scenario", func() {
		for _, c := range cases {
			It(fmt.Sprintf("%s/%s/%s", c.Scenario, c.Variant, c.Platform), Label(c.Scenario, c.Variant, c.Platform), func(ctx SpecContext) {
				if c.SkipReason != "" {
					Skip(c.SkipReason)
				}
				result, err := running.Run(ctx, c)
				if err != nil {
					AbortSuite(err.Error())
				}
				if !result.Passed {
					Fail(result.Report)
				}
				fmt.Print("\n", result.Report)
			})
		}
	})

	RegisterFailHandler(Fail)
	suiteConfig, reporterConfig := GinkgoConfiguration()
	suiteConfig.FailOnEmpty = true
	reporterConfig.NoColor = os.Getenv("NO_COLOR") != "" || !term.IsTerminal(int(os.Stdout.Fd()))
	RunSpecs(t, "mcosim", suiteConfig, reporterConfig)
}
