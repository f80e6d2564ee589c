#!/usr/bin/env bash
# Fails if the package harness has changed in a way that could break a program
# written against the last release.
set -euo pipefail
cd "$(dirname "$0")/.."

released=7be52d3
package=github.com/mcosim/mcosim/harness
version=v0.0.0-20261121134650-e1094eeca1b5

apidiff=$PWD/bin/apidiff-$version/apidiff
baseline=$PWD/bin/apidiff-$version/$released.api

[[ -x $apidiff ]] || GOBIN=$(dirname "$apidiff") go install "golang.org/x/exp/cmd/apidiff@$version"
if [[ ! -s $baseline ]]; then
  git cat-file -e "$released^{commit}" || { echo "The API check needs commit $released: run git fetch --unshallow" >&2; exit 3; }
  tree=$(mktemp -d)
  trap 'rm -rf "$tree"' EXIT
  git archive "$released" | tar -x -C "$tree"
  (cd "$tree" && "$apidiff" -w api "$package" && mv api "$baseline")
fi

# apidiff exits 0 whatever it finds.
breaks=$("$apidiff" -incompatible "$baseline" "$package")
if [[ -n $breaks ]]; then
  printf 'These changes break programs written against %s:\n%s\n' "$released" "$breaks" >&2
  exit 1
fi
