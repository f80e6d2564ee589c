package cli_test

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/mcosim/mcosim/harness/internal/dev/docgen"
	"github.com/mcosim/mcosim/harness/internal/scenario"
	"github.com/mcosim/mcosim/internal/machine"
	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/internal/must"
	"github.com/mcosim/mcosim/sim/installer"
)

// codeBlocks returns a page's fenced blocks in one language.
func codeBlocks(t *testing.T, page, language string) []string {
	t.Helper()
	var blocks []string
	for _, match := range regexp.MustCompile("(?s)```"+language+"\n(.*?)```").FindAllSubmatch(readFile(t, root+"/docs/"+page), -1) {
		blocks = append(blocks, string(match[1]))
	}
	if len(blocks) == 0 {
		t.Fatalf("%s has no %s block", page, language)
	}
	return blocks
}

func TestTheScenarioGuidesExamplesPass(t *testing.T) {
	for i, block := range codeBlocks(t, "scenarios.md", "yaml") {
		t.Run(fmt.Sprint(i+1), func(t *testing.T) {
			dir := t.TempDir()
			file := writeFile(t, filepath.Join(dir, "example.yaml"), []byte(block))
			mcosim(t, 0, "lint", file)
			if strings.Contains(block, "requires: mco") {
				t.Skip("the example is valid, and only a real build can play it")
			}
			mcosim(t, 0, "run", file, "--backend", "memory", "--artifacts", dir)
		})
	}
}

// checkout stands for a build of the user's. The tests have none, so they leave out the commands that name it.
const checkout = "~/src/machine-config-operator"

// replayConsole runs a console block's command, and wants each line that the block shows in full.
func replayConsole(t *testing.T, block string) {
	t.Helper()
	command, shown, _ := strings.Cut(block, "\n")
	code := 0
	if strings.HasPrefix(shown, "FAIL") {
		code = 1
	}
	seconds := regexp.MustCompile(`[\d.]+s\)`)
	output := seconds.ReplaceAllString(string(mcosim(t, code, strings.Fields(command)[2:]...)), "")
	for line := range strings.Lines(seconds.ReplaceAllString(shown, "")) {
		if !strings.Contains(line, "…") && !strings.Contains(output, line) {
			t.Errorf("the docs show %q, which is not in:\n%s", line, output)
		}
	}
}

// Each YAML block of the tutorial replaces the file from its own first line on, and each console block is run on the result.
func TestTheTutorialWorks(t *testing.T) {
	edits, consoles := codeBlocks(t, "tutorial.md", "yaml"), codeBlocks(t, "tutorial.md", "console")
	t.Chdir(t.TempDir())
	var file string
	for i, edit := range edits {
		firstLine, _, _ := strings.Cut(edit, "\n")
		file, _, _ = strings.Cut(file, firstLine)
		file += edit
		name := writeFile(t, strings.Fields(consoles[i])[3], []byte(file))
		if strings.Contains(consoles[i], checkout) {
			mcosim(t, 0, "lint", name)
		} else {
			replayConsole(t, consoles[i])
		}
	}
}

func TestTheScenarioGuideIsComplete(t *testing.T) {
	words := slices.Concat(mco.Controllers(), machine.Steps())
	for _, format := range []reflect.Type{reflect.TypeFor[scenario.Step](), reflect.TypeFor[scenario.Expectation]()} {
		for field := range format.Fields() {
			if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" {
				words = append(words, name)
			}
		}
	}
	page := readFile(t, root+"/docs/scenarios.md")
	for _, word := range words {
		if !bytes.Contains(page, []byte("`"+word+"`")) {
			t.Errorf("docs/scenarios.md does not mention `%s`", word)
		}
	}
}

// gatherFailedInstall writes the folder must-gather.
func gatherFailedInstall(t *testing.T) {
	t.Helper()
	mcosim(t, 0, "run", "featuregate-day0", "--variant", "bug", "--backend", "memory", "--artifacts", "records")
	// A real must-gather has nothing from the bootstrap host.
	for _, part := range []string{"rendered-assets", "bootstrap"} {
		must.Do(t, os.RemoveAll("records/featuregate-day0_bug_baremetal/"+part))
	}
	must.Do(t, os.Rename("records/featuregate-day0_bug_baremetal", "must-gather"))
}

func TestTheReadmesCommandsWork(t *testing.T) {
	console, blocks := codeBlocks(t, "../README.md", "console")[0], codeBlocks(t, "../README.md", "sh")
	t.Chdir(t.TempDir())
	gatherFailedInstall(t)
	must.Do(t, exec.CommandContext(t.Context(), "tar", "czf", "must-gather.tar.gz", "must-gather").Run())
	must.Do(t, os.Mkdir("install-dir", 0o755))
	writeFile(t, "install-dir/install-config.yaml", installer.SampleConfig("aws"))

	replayConsole(t, console)
	exitCodes := map[string]int{"explain": 1}
	for _, found := range regexp.MustCompile(`(?m)^mcosim ([^#\n]+)`).FindAllStringSubmatch(strings.Join(blocks, ""), -1) {
		// up waits for Ctrl-C, and has tests of its own.
		if args := strings.Fields(found[1]); !strings.Contains(found[1], checkout) && args[0] != "up" {
			mcosim(t, exitCodes[args[0]], args...)
		}
	}
}

func TestTheGuideFromEvidenceToAScenarioWorks(t *testing.T) {
	commands := strings.Split(strings.TrimSpace(codeBlocks(t, "scenarios.md", "sh")[0]), "\n")
	if len(commands) > 5 {
		t.Errorf("the guide has %d commands", len(commands))
	}
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("the guide needs git")
	}
	enterScratchCheckout(t)
	gatherFailedInstall(t)

	for _, command := range commands {
		switch words := strings.Fields(command); {
		case words[0] == "mcosim" && words[1] == "explain":
			mcosim(t, 1, words[1:]...)
		case words[0] == "mcosim":
			mcosim(t, 0, words[1:]...)
		case command == "go generate ./...":
			must.Do(t, docgen.Write()) // all that it runs, without compiling the copy
		case words[0] == "git":
			git(t, words[1:]...)
		default:
			t.Fatalf("this test cannot run %q", command)
		}
	}
	staged := git(t, "diff", "--cached")
	for _, want := range []string{"+### my-bug", "input: FeatureGate/cluster", `release: "4.9"`} {
		if !strings.Contains(staged, want) {
			t.Errorf("%q is not among the staged changes", want)
		}
	}
}

// enterScratchCheckout changes to a repository that has what go generate reads.
func enterScratchCheckout(t *testing.T) {
	t.Helper()
	dir := t.TempDir()
	for _, folder := range append(docgen.CommentSources(), "scenarios", "docs") {
		must.Do(t, os.CopyFS(filepath.Join(dir, folder), os.DirFS(filepath.Join(root, folder))))
	}
	t.Chdir(dir)
	must.Do(t, os.MkdirAll(filepath.Dir(docgen.SchemaFile), 0o755))
	git(t, "init")
}

// git leaves out the variables with which a hook would point it at the real repository.
func git(t *testing.T, args ...string) string {
	t.Helper()
	command := exec.CommandContext(t.Context(), "git", args...)
	command.Env = []string{"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1"}
	output, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("git %s: %v\n%s", strings.Join(args, " "), err, output)
	}
	return string(output)
}

func TestEveryLinkInTheDocsLeadsSomewhere(t *testing.T) {
	link, heading, punctuation := regexp.MustCompile(`\]\(([\w./-]*)(?:#([\w-]+))?\)`), regexp.MustCompile(`(?m)^#+ (.*)`), regexp.MustCompile(`[^\w -]`)
	for _, page := range slices.Concat(must.Get(filepath.Glob(root+"/*.md")), must.Get(filepath.Glob(root+"/docs/*.md"))) {
		for _, found := range link.FindAllStringSubmatch(string(readFile(t, page)), -1) {
			target := readFile(t, filepath.Join(filepath.Dir(page), cmp.Or(found[1], filepath.Base(page))))
			isTarget := func(title []string) bool {
				return strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(title[1]), ""), " ", "-") == found[2]
			}
			if found[2] != "" && !slices.ContainsFunc(heading.FindAllStringSubmatch(string(target), -1), isTarget) {
				t.Errorf("%s links to a heading that is not there: %s", page, found[0])
			}
		}
	}
}
