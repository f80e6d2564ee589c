#!/usr/bin/env bash
# Fails if the exported Go API has changed in a way that could break a program
# written against the last release.
set -euo pipefail
cd "$(dirname "$0")/.."

released=990a2cf
module=github.com/mcosim/mcosim
version=v0.0.0-20261121134650-e1094eeca1b5

apidiff=$PWD/bin/apidiff-$version/apidiff
baseline=$PWD/bin/apidiff-$version/$released.api

[[ -x $apidiff ]] || GOBIN=$(dirname "$apidiff") go install "golang.org/x/exp/cmd/apidiff@$version"
if [[ ! -s $baseline ]]; then
  git cat-file -e "$released^{commit}" || { echo "The API check needs commit $released: run git fetch --unshallow" >&2; exit 3; }
  tree=$(mktemp -d)
  trap 'rm -rf "$tree"' EXIT
  git archive "$released" | tar -x -C "$tree"
  (cd "$tree" && "$apidiff" -m -w api "$module" && mv api "$baseline")
fi

# apidiff exits 0 whatever it finds.
breaks=$("$apidiff" -m -incompatible "$baseline" "$module" 2> >(grep -v '^Ignoring internal package' >&2))
# It takes an alias of a type that has moved for another type. fakenode/released_test.go checks these instead.
moved='Control|Disk|Edit|File|Host\.Disk|MemoryDisk|OpenDisk|PowerOn|Remote|Snapshot|Spec|StepRequest|StepResult|Wait[A-Za-z]*'
breaks=$(sed -E "\#^- \./fakenode\.($moved): changed from #d" <<<"$breaks")
if [[ -n $breaks ]]; then
  printf 'These changes break programs written against %s:\n%s\n' "$released" "$breaks" >&2
  exit 1
fi
