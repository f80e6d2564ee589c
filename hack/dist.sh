#!/usr/bin/env bash
# Build a release archive for each system in dist/, with their checksums.
#
#   VERSION  the version to stamp   (default: git describe)
#   TARGETS  the systems to build   (default: Linux and macOS, amd64 and arm64)
set -euo pipefail
cd "$(dirname "$0")/.."

version=${VERSION:-$(git describe --tags --always --dirty)}
export CGO_ENABLED=0

build() { # OS ARCH COMMAND FOLDER
  GOOS=$1 GOARCH=$2 go build -trimpath -o "$4/" \
    -ldflags "-s -w -X github.com/mcosim/mcosim/harness/cli.version=$version" "./cmd/$3"
}

rm -rf dist
for target in ${TARGETS:-linux/amd64 linux/arm64 darwin/amd64 darwin/arm64}; do
  os=${target%/*} arch=${target#*/}
  name=mcosim_${version}_${os}_${arch}
  echo "$name" >&2
  build "$os" "$arch" mcosim "dist/$name"
  # The node runs in a container, so it is a Linux program on every system.
  build linux "$arch" mcosim-node "dist/$name"
  cp LICENSE NOTICE README.md "dist/$name/"
  tar -C dist -czf "dist/$name.tar.gz" "$name"
  rm -r "dist/$name"
done

cd dist
if command -v sha256sum >/dev/null; then sha256sum -- *.tar.gz; else shasum -a 256 -- *.tar.gz; fi >SHA256SUMS
