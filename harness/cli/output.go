package cli

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	tty "golang.org/x/term"

	"github.com/mcosim/mcosim/harness/internal/output/term"
	"github.com/mcosim/mcosim/harness/internal/result"
	"github.com/mcosim/mcosim/internal/prose"
)

const (
	formatText = "text"
	formatJSON = "json"
	formatYAML = "yaml"
)

// format is the value of --output.
type format struct {
	name    string
	choices []string
}

// addOutputFlag offers the given formats, the default first.
func addOutputFlag(command *cobra.Command, choices ...string) *format {
	f := &format{name: choices[0], choices: choices}
	command.Flags().VarP(f, "output", "o", "output format: "+strings.Join(choices, " or "))
	complete(command, "output", choices)
	return f
}

func (f *format) String() string { return f.name }

func (*format) Type() string { return "format" }

func (f *format) Set(name string) error {
	if !slices.Contains(f.choices, name) {
		return prose.Unknown("format", name, f.choices)
	}
	f.name = name
	return nil
}

func (f *format) isJSON() bool { return f.name == formatJSON }

// show writes a command's outcome to stdout: as JSON, or for people by way of forPeople.
func show[T any](a *app, output *format, value T, forPeople func(w io.Writer, color bool) error) error {
	if output.isJSON() {
		return result.WriteJSON(a.stdout, value)
	}
	return forPeople(a.stdout, colorful(a.stdout))
}

const secretsInDiffs = "show the lines that differ in your own files and units, and leave secrets in diffs unmasked"

func (a *app) addShowSecretsFlag(command *cobra.Command, usage string) {
	command.Flags().BoolVar(&a.showSecrets, "show-secrets", false, usage)
}

// reveal unmasks causes, if the user asked for that.
func (a *app) reveal(causes []result.Cause) {
	if a.showSecrets {
		result.ShowSecrets(causes)
	}
}

// note tells the user something on stderr, out of the way of the data.
func (a *app) note(format string, args ...any) {
	fmt.Fprintln(a.stderr, term.Escape(fmt.Sprintf(format, args...)))
}

// colorful reports whether w is a terminal whose user wants colour.
func colorful(w io.Writer) bool { return isTerminal(w) && os.Getenv("NO_COLOR") == "" }

// isTerminal reports whether w is a terminal that obeys escape sequences.
func isTerminal(w io.Writer) bool {
	file, ok := term.Unguarded(w).(*os.File)
	return ok && tty.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
}
