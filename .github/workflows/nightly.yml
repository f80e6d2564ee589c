name: Nightly

on:
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:

permissions:
  contents: read

env:
  CGO_ENABLED: "0"

jobs:
  explore:
    runs-on: ubuntu-24.04
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with:
          go-version: 1.26.x
      - run: make build
      # The run's ID is a fresh seed that all shards share. Findings are judged once merged.
      - run: |
          bin/mcosim explore --release 4.20 --seed "$GITHUB_RUN_ID" --runs 40000 \
            --shard ${{ matrix.shard }}/4 -o json >shard-${{ matrix.shard }}.json || [ $? = 1 ]
      - uses: actions/upload-artifact@v7
        with:
          name: shard-${{ matrix.shard }}
          path: shard-*.json

  findings:
    needs: explore
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with:
          go-version: 1.26.x
      - uses: actions/download-artifact@v8
        with:
          pattern: shard-*
          merge-multiple: true
      - run: make build
      # docs/explore.md lists the findings that are upstream's own behaviour, so some are expected.
      - run: |
          bin/mcosim merge shard-*.json --out findings >findings.txt || [ $? = 1 ]
          sed 's/^/    /' findings.txt >>"$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v7
        with:
          name: findings
          path: findings/

  soak:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
      - uses: ./.github/actions/setup
      - run: make soak
