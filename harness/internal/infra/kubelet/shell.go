package kubelet

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"testing/fstest"
	"testing/iotest"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"github.com/mcosim/mcosim/internal/machine"
)

// shell knows a shell's grammar, and nothing of any file. It sends each simple
// command to the node, and turns redirections and patterns into such commands.
type shell struct {
	send   func(machine.Command) (machine.Output, error)
	dir    string
	onHost bool
	// variables are of the form NAME=value.
	variables []string
	depth     int
	status    int
	exited    bool
}

type streams struct {
	in       io.Reader
	out, err io.Writer
}

const (
	maxInput = 64 << 20
	maxDepth = 100
)

func (s streams) fail(err error) int {
	fmt.Fprintf(s.err, "sh: %v\n", err)
	return 1
}

func (s streams) refuse(node syntax.Node) int {
	fmt.Fprint(s.err, "mcosim: a fake node's shell does not know this syntax: ")
	_ = syntax.NewPrinter().Print(s.err, node)
	fmt.Fprintln(s.err)
	return machine.UnknownCommand
}

func (sh *shell) child() *shell {
	child := *sh
	child.variables, child.depth = slices.Clone(sh.variables), sh.depth+1
	return &child
}

// run runs one simple command, and returns its exit status.
func (sh *shell) run(args []string, s streams) int {
	if len(args) == 0 {
		return 0
	}
	switch name, rest := path.Base(args[0]), args[1:]; {
	case sh.depth > maxDepth:
		return s.fail(errors.New("too many nested shells"))
	case name == "sh" || name == "bash":
		if len(rest) == 2 && rest[0] == "-c" {
			return sh.child().script(strings.NewReader(rest[1]), s)
		} else if len(rest) == 0 || len(rest) == 1 && rest[0] == "-i" {
			return sh.child().script(s.in, s)
		}
	case name == "chroot" && len(rest) > 0 && path.Clean(rest[0]) == machine.RootMount && !sh.onHost:
		inside := sh.child()
		if inside.dir, inside.onHost = "/", true; len(rest) == 1 {
			return inside.script(s.in, s)
		}
		return inside.run(rest[1:], s)
	case name == "[" && args[len(args)-1] == "]":
		return sh.onNode(append([]string{"test"}, rest[:len(rest)-1]...), s)
	case builtins[name] != nil:
		return builtins[name](sh, rest, s)
	}
	return sh.onNode(args, s)
}

func (sh *shell) onNode(args []string, s streams) int {
	command := machine.Command{Args: args, Dir: sh.dir, OnHost: sh.onHost}
	output, err := sh.send(command)
	if err == nil && output.WantsStdin {
		if command.Stdin, err = io.ReadAll(http.MaxBytesReader(nil, io.NopCloser(s.in), maxInput)); err == nil {
			output, err = sh.send(command)
		}
	}
	if err != nil {
		return s.fail(err)
	}
	// A caller that has hung up needs no answer.
	_, _ = io.Copy(s.out, bytes.NewReader(output.Stdout))
	_, _ = io.Copy(s.err, strings.NewReader(output.Stderr))
	return output.Code
}

// script runs each statement as soon as its last line has come.
func (sh *shell) script(source io.Reader, s streams) int {
	prompt := func(string) {}
	if t, interactive := source.(*terminal); interactive {
		prompt = t.SetPrompt
	}
	const ready = "sh# "
	prompt(ready)
	// What follows a line may be meant for the command on it, so nothing is read ahead.
	parser, lines := syntax.NewParser(), io.MultiReader(iotest.OneByteReader(source), strings.NewReader("\n"))
	err := parser.Interactive(lines, func(statements []*syntax.Stmt) bool {
		if parser.Incomplete() {
			prompt("> ")
			return true
		}
		prompt("")
		sh.statements(statements, s)
		prompt(ready)
		return !sh.exited
	})
	if _, interactive := source.(*terminal); err != nil && !sh.exited {
		if sh.status = s.fail(err); interactive && errors.As(err, new(syntax.ParseError)) {
			return sh.script(source, s)
		}
	}
	return sh.status
}

func (sh *shell) statements(statements []*syntax.Stmt, s streams) int {
	for _, statement := range statements {
		if !sh.exited {
			sh.status = sh.statement(statement, s)
		}
	}
	return sh.status
}

func (sh *shell) statement(statement *syntax.Stmt, s streams) (status int) {
	if statement.Background || statement.Negated {
		return s.refuse(statement)
	}
	// write is a file's new contents, and the command that stores them.
	type write struct {
		bytes.Buffer
		tee []string
	}
	var writes []*write
	inner := s
	for _, r := range statement.Redirs {
		target, err := expand.Literal(sh.expansion(s), r.Word)
		if err != nil {
			return s.fail(err)
		}
		from := cmp.Or(r.N, &syntax.Lit{}).Value
		stream := map[string]*io.Writer{"": &inner.out, "1": &inner.out, "2": &inner.err}[from]
		switch toFile := stream != nil && (r.Op == syntax.RdrOut || r.Op == syntax.AppOut); {
		case toFile && target == os.DevNull:
			*stream = io.Discard
		case toFile:
			w := &write{tee: []string{"tee", "--append=" + strconv.FormatBool(r.Op == syntax.AppOut), "--", target}}
			writes, *stream = append(writes, w), w
		case stream != nil && r.Op == syntax.DplOut && (target == "1" || target == "2"):
			*stream = map[string]io.Writer{"1": inner.out, "2": inner.err}[target]
		case from == "" && r.Op == syntax.RdrIn:
			var contents bytes.Buffer
			if status := sh.onNode([]string{"cat", "--", target}, streams{nil, &contents, s.err}); status != 0 {
				return status
			}
			inner.in = &contents
		case from == "" && r.Op == syntax.Hdoc:
			text, err := expand.Document(sh.expansion(s), r.Hdoc)
			if err != nil {
				return s.fail(err)
			}
			inner.in = strings.NewReader(text)
		default:
			return s.refuse(statement)
		}
	}
	// A command that was refused must not empty the file that it was to fill.
	if status = sh.command(statement.Cmd, inner); status != machine.UnknownCommand {
		for _, w := range writes {
			status = cmp.Or(sh.onNode(w.tee, streams{w, io.Discard, s.err}), status)
		}
	}
	return status
}

func (sh *shell) command(command syntax.Command, s streams) int {
	switch c := command.(type) {
	case nil:
		return 0
	case *syntax.CallExpr:
		return sh.call(c, s)
	case *syntax.Block:
		return sh.statements(c.Stmts, s)
	case *syntax.Subshell:
		return sh.child().statements(c.Stmts, s)
	case *syntax.BinaryCmd:
		if c.Op == syntax.Pipe {
			var pipe bytes.Buffer
			if status := sh.child().statement(c.X, streams{s.in, &pipe, s.err}); status == machine.UnknownCommand {
				return status
			}
			return sh.child().statement(c.Y, streams{&pipe, s.out, s.err})
		}
		if c.Op == syntax.AndStmt || c.Op == syntax.OrStmt {
			if succeeded := sh.statements([]*syntax.Stmt{c.X}, s) == 0; succeeded != (c.Op == syntax.AndStmt) {
				return sh.status
			}
			return sh.statements([]*syntax.Stmt{c.Y}, s)
		}
	}
	return s.refuse(command)
}

func (sh *shell) call(call *syntax.CallExpr, s streams) int {
	args, err := expand.Fields(sh.expansion(s), call.Args...)
	if err != nil {
		return s.fail(err)
	}
	// No command reads its environment, so an assignment before a command has no effect.
	for _, assignment := range call.Assigns {
		value, err := expand.Literal(sh.expansion(s), assignment.Value)
		switch {
		case err != nil:
			return s.fail(err)
		case assignment.Append || assignment.Array != nil || assignment.Index != nil:
			return s.refuse(call)
		case len(call.Args) == 0:
			sh.variables = append(sh.variables, assignment.Name.Value+"="+value)
		}
	}
	return sh.run(args, s)
}

func (sh *shell) expansion(s streams) *expand.Config {
	variables := expand.ListEnviron(slices.Concat([]string{"HOME=/root"}, sh.variables, []string{"PWD=" + sh.dir, "?=" + strconv.Itoa(sh.status)})...)
	return &expand.Config{
		Env: expand.FuncEnviron(func(name string) string {
			// Without an answer for ~user, the library would ask this computer.
			if user, isHome := strings.CutPrefix(name, "HOME "); isHome {
				return "/home/" + user
			}
			return variables.Get(name).String()
		}),
		CmdSubst: func(out io.Writer, inner *syntax.CmdSubst) error {
			if sh.child().statements(inner.Stmts, streams{s.in, out, s.err}) == machine.UnknownCommand {
				return errors.New("a command substitution was refused")
			}
			return nil
		},
		ProcSubst: func(*syntax.ProcSubst) (string, error) { return "", errors.New("there is no process substitution") },
		ReadDir2:  sh.readDir,
	}
}

func (sh *shell) readDir(dir string) ([]fs.DirEntry, error) {
	var listing strings.Builder
	if !sh.isFolder(dir) || sh.onNode([]string{"ls", "-ap", "--", dir}, streams{nil, &listing, io.Discard}) != 0 {
		return nil, fs.ErrNotExist
	}
	folder := fstest.MapFS{}
	for line := range strings.Lines(listing.String()) {
		name, isFolder := strings.CutSuffix(strings.TrimSuffix(line, "\n"), "/")
		if folder[name] = (&fstest.MapFile{}); isFolder {
			folder[name].Mode = fs.ModeDir
		}
	}
	return folder.ReadDir(".")
}

func (sh *shell) isFolder(name string) bool {
	return sh.onNode([]string{"test", "-d", name}, streams{nil, io.Discard, io.Discard}) == 0
}
