# One cgo setting for everything, so that all targets share one build cache and
# the binaries can serve as the node in a scratch container.
export CGO_ENABLED := 0
# OpenShift's CI images set -mod=vendor, and nothing is vendored here.
override GOFLAGS := $(patsubst -mod=vendor,-mod=readonly,$(or $(GOFLAGS),$(shell go env GOFLAGS)))
export GOFLAGS

# Containers cost seconds for each case, so a run of all scenarios or all platforms keeps nodes in the process.
NODES ?= $(if $(and $(SCENARIO),$(filter-out all,$(or $(PLATFORM),own))),auto,process)
PROCS ?= 1
OUT ?= out
# The recipes read these from the environment, so that the shell never parses them.
export JOBS SCENARIO VARIANT PLATFORM RELEASE BACKEND NODES SEED PROCS OUT MCO REAL MCO_TEMPLATES MCO_BOOTSTRAP MCO_BOOTSTRAP_TEMPLATES

.PHONY: help build e2e gate record test race soak fuzz bench lint generate dist clean

help: ## Show this list
	@awk -F':.*## ' '/^[a-z0-9-]+:.*## / { printf "make %-9s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

build: ## Build bin/mcosim and bin/mcosim-node
	go build -o bin/ ./cmd/...

e2e: ## Run scenarios: [SCENARIO=] [VARIANT=] [PLATFORM=|all] [RELEASE=] [BACKEND=] [NODES=] [SEED=] [PROCS=] [MCO= [REAL=] [MCO_TEMPLATES=]]
	@rm -f "$$OUT/junit.xml"
	@go test -c -o bin/e2e.test ./e2e
	@set -- -root="$$PWD" -artifacts="$$OUT/records" -scenario="$$SCENARIO" \
		-variant="$$VARIANT" -platform="$$PLATFORM" -release="$$RELEASE" -backend="$$BACKEND" -nodes="$$NODES" -seed="$${SEED:-0}" \
		-mco="$$MCO" -real="$$REAL" -mco-templates="$$MCO_TEMPLATES" -mco-bootstrap="$$MCO_BOOTSTRAP" -mco-bootstrap-templates="$$MCO_BOOTSTRAP_TEMPLATES"; \
	if [ "$$PROCS" = 1 ]; then \
		bin/e2e.test -ginkgo.succinct -ginkgo.silence-skips -ginkgo.timeout=24h -ginkgo.junit-report="$$OUT/junit.xml" "$$@"; \
	else \
		go tool ginkgo --procs="$$PROCS" --succinct --silence-skips --timeout=24h --output-dir="$$OUT" --junit-report=junit.xml bin/e2e.test -- "$$@"; \
	fi

gate: ## Judge a build of the Machine Config Operator: MCO=FOLDER [REAL=] [JOBS=]
	@rm -f "$$OUT/junit.xml" "$$OUT/gate.html"
	@go build -o bin/ ./cmd/...
	@bin/mcosim gate "$$MCO" --real="$$REAL" $${JOBS:+--jobs="$$JOBS"} --junit="$$OUT/junit.xml" --html="$$OUT/gate.html"

record: ## Store what a real build does with the scenarios: MCO=FOLDER [SCENARIO=name[/variant],...] [REAL=] [JOBS=]
	@go build -o bin/ ./harness/internal/dev/tool
	@bin/tool record -mco="$$MCO" -real="$$REAL" -jobs="$${JOBS:-0}" "$$SCENARIO"

test: ## Run the tests; those that need containers or kind skip
	@go run ./cmd/mcosim setup >/dev/null
	go test -timeout 30m $$(go list ./... | grep -v '/e2e$$')

race: ## Run SCENARIO, by default featuregate-day0, under the race detector
	CGO_ENABLED=1 go run -race ./cmd/mcosim run "$${SCENARIO:-featuregate-day0}" --nodes process

soak: ## Run each race under many seeds, and the whole corpus 20 times
	go test ./harness/internal/dev/corpus -v -timeout 0 -run 'Races|Rounds' -memory-seeds 100 -envtest-seeds 10 -rounds 20

fuzz: ## Run each fuzz target for FUZZTIME, by default 2m
	@git grep -E '^func Fuzz' -- '*_test.go' | sed -E 's|(.*)/[^/]*:func (Fuzz[A-Za-z0-9]*).*|\1 \2|' | while read -r dir target; do \
		go test "./$$dir" -run '^$$' -fuzz "^$$target$$" -fuzztime "$${FUZZTIME:-2m}" -fuzzminimizetime 2s || exit; \
	done

bench: ## Measure each speed figure beside its baseline
	go test ./harness/internal/dev/corpus -run '^$$' -timeout 0 -bench 'Rollout|Gate' -benchtime 1x
	go test ./harness/internal/dev/corpus -run '^$$' -timeout 0 -bench . -skip 'Rollout|Gate' -benchtime 3x

lint: ## Run golangci-lint, go vet, actionlint and the check of the released Go API
	golangci-lint run
	go vet ./...
	actionlint
	hack/apidiff.sh

generate: ## Rewrite the schema and the generated docs
	go generate ./...

dist: ## Build the release archives in dist/: [VERSION=]
	hack/dist.sh

clean: ## Remove what was built
	rm -rf bin dist out
