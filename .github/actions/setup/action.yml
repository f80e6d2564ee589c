name: Set up
description: Go, and kube-apiserver and etcd from the cache if they are there.
runs:
  using: composite
  steps:
    - uses: actions/setup-go@v6
      with:
        go-version: 1.26.x
    - uses: actions/cache@v5
      with:
        path: |
          ~/.cache/mcosim/*
          !~/.cache/mcosim/records
        key: mcosim-${{ runner.os }}-${{ runner.arch }}-${{ hashFiles('harness/internal/infra/binaries/**') }}
    - run: make build && bin/mcosim setup
      shell: bash
