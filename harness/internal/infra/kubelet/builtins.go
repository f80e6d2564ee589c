package kubelet

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/expand"
)

var builtins = map[string]func(sh *shell, args []string, s streams) int{
	"true":  func(*shell, []string, streams) int { return 0 },
	"false": func(*shell, []string, streams) int { return 1 },
	"pwd":   func(sh *shell, _ []string, s streams) int { return echo(sh, []string{sh.dir}, s) },
	"echo":  echo, "printf": printf, "cd": changeDir, "exit": exit,
}

func echo(sh *shell, args []string, s streams) int {
	format := "%s\n"
	if len(args) > 0 {
		if other, isFlag := map[string]string{"-n": "%s", "-e": "%b\n"}[args[0]]; isFlag {
			format, args = other, args[1:]
		}
	}
	return printf(sh, []string{format, strings.Join(args, " ")}, s)
}

// printf uses its format again while arguments are left.
func printf(_ *shell, args []string, s streams) int {
	if len(args) == 0 {
		return s.fail(errors.New("printf needs a format"))
	}
	for format, rest := args[0], args[1:]; ; {
		text, used, err := expand.Format(&expand.Config{}, format, rest)
		if err != nil {
			return s.fail(err)
		}
		fmt.Fprint(s.out, text)
		if rest = rest[used:]; used == 0 || len(rest) == 0 {
			return 0
		}
	}
}

func changeDir(sh *shell, args []string, s streams) int {
	dir := cmp.Or(append(args, "/")...)
	if !path.IsAbs(dir) {
		dir = path.Join(sh.dir, dir)
	}
	if !sh.isFolder(dir) {
		return s.fail(fmt.Errorf("cd: %s: No such file or directory", dir))
	}
	sh.dir = path.Clean(dir)
	return 0
}

func exit(sh *shell, args []string, s streams) int {
	sh.exited = true
	status, err := strconv.ParseUint(cmp.Or(append(args, strconv.Itoa(sh.status))...), 10, 8)
	if err != nil {
		return s.fail(err)
	}
	return int(status)
}
