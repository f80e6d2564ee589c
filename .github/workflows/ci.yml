name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

env:
  CGO_ENABLED: "0"

jobs:
  lint:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # the API check reads the released commit
      - uses: actions/setup-go@v6
        with:
          go-version: 1.26.x
      - uses: golangci/golangci-lint-action@v9
        with:
          version: v2.12.2
      - run: go vet ./...
      - run: hack/apidiff.sh
      - run: go run github.com/rhysd/actionlint/cmd/actionlint@v1.7.12

  test:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
      - uses: ./.github/actions/setup
      # Ubuntu keeps user namespaces from programs that have no AppArmor profile. The sandbox's tests need them.
      - run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: make test
        env:
          MCOSIM_TEST_REQUIRE: chromium,sandbox
      - run: go test -timeout 30m ./harness/internal/dev/corpus -run EveryVariant -every-variant
      - run: make race

  platform:
    runs-on: ubuntu-24.04
    strategy:
      fail-fast: false
      matrix:
        platform: [aws, azure, gcp, openstack, vsphere, baremetal, none, nutanix, ibmcloud, powervs, external]
    steps:
      - uses: actions/checkout@v5
      - uses: ./.github/actions/setup
      - run: make e2e PLATFORM=${{ matrix.platform }} PROCS=2
      - name: Upload JUnit and the records of failures
        if: always()
        uses: actions/upload-artifact@v7
        with:
          name: e2e-${{ matrix.platform }}
          path: out/

  containers:
    runs-on: ubuntu-24.04
    strategy:
      fail-fast: false
      matrix:
        engine: [podman, docker]
    env:
      MCOSIM_TEST_REQUIRE: ${{ matrix.engine }}
      SCENARIO: featuregate-day0,installer-ca-skew,proxy-noproxy-skew,techpreview-node-config,kargs-scaleup
    steps:
      - uses: actions/checkout@v5
      - uses: ./.github/actions/setup
      - run: go test ./harness/internal/{infra/nodes,command/doctor,dev/testhost}
      - run: make e2e NODES=${{ matrix.engine }}
      - if: always()
        uses: actions/upload-artifact@v7
        with:
          name: e2e-${{ matrix.engine }}
          path: out/

  kind:
    runs-on: ubuntu-24.04
    env:
      MCOSIM_TEST_REQUIRE: kind
    steps:
      - uses: actions/checkout@v5
      - uses: ./.github/actions/setup
      - run: go test ./harness/internal/infra/controlplane
      - run: make e2e SCENARIO=featuregate-day0,kargs-scaleup,disruption-budget BACKEND=kind NODES=process
      - if: always()
        uses: actions/upload-artifact@v7
        with:
          name: e2e-kind
          path: out/
