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
			mcosim(t, 0, "run", writeFile(t, filepath.Join(dir, "example.yaml"), []byte(block)), "--backend", "memory", "--artifacts", dir)
		})
	}
}

// Each YAML block of the tutorial replaces the file from its own first line on, and each console block is run on the result.
func TestTheTutorialWorks(t *testing.T) {
	edits, consoles := codeBlocks(t, "tutorial.md", "yaml"), codeBlocks(t, "tutorial.md", "console")
	t.Chdir(t.TempDir())
	seconds := regexp.MustCompile(`[\d.]+s\)`)
	var file string
	for i, edit := range edits {
		firstLine, _, _ := strings.Cut(edit, "\n")
		file, _, _ = strings.Cut(file, firstLine)
		file += edit
		writeFile(t, "crio-log-level.yaml", []byte(file))

		command, shown, _ := strings.Cut(consoles[i], "\n")
		code := 0
		if strings.HasPrefix(shown, "FAIL") {
			code = 1
		}
		output := seconds.ReplaceAllString(string(mcosim(t, code, strings.Fields(command)[2:]...)), "")
		for line := range strings.Lines(seconds.ReplaceAllString(shown, "")) {
			if !strings.Contains(line, "…") && !strings.Contains(output, line) {
				t.Errorf("the tutorial shows %q, which is not in:\n%s", line, output)
			}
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

func TestTheNewBugGuideWorks(t *testing.T) {
	commands := strings.Split(strings.TrimSpace(codeBlocks(t, "new-bug.md", "sh")[0]), "\n")
	if len(commands) > 5 {
		t.Errorf("the guide has %d commands", len(commands))
	}
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("the guide needs git")
	}
	enterScratchCheckout(t)
	// A real must-gather has nothing from the bootstrap host.
	mcosim(t, 0, "run", "featuregate-day0", "--variant", "bug", "--backend", "memory", "--artifacts", "records")
	for _, part := range []string{"rendered-assets", "bootstrap"} {
		must.Do(t, os.RemoveAll("records/featuregate-day0_bug_baremetal/"+part))
	}
	must.Do(t, os.Rename("records/featuregate-day0_bug_baremetal", "must-gather"))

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
