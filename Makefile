.DEFAULT_GOAL := help
export CGO_ENABLED := 0

# Tools are built from test/tools into the user's cache, under their version, so that all clones share them.
FLOTILLA_CACHE ?= $(if $(filter Darwin,$(shell uname)),$(HOME)/Library/Caches,$(or $(XDG_CACHE_HOME),$(HOME)/.cache))/flotilla
tool_version = $(shell awk '$$1 == "$(1)" { print $$2 }' test/tools/go.mod)
CONTROLLER_GEN := $(FLOTILLA_CACHE)/tools/controller-gen-$(call tool_version,sigs.k8s.io/controller-tools)
GOLANGCI_LINT := $(FLOTILLA_CACHE)/tools/golangci-lint-$(call tool_version,github.com/golangci/golangci-lint/v2)

PKG ?= ./...
BENCH ?= .
FUZZ ?= .
FUZZTIME ?= 20s

.PHONY: help build dist image check-dist generate check-generated servers test test-unit test-sso test-node race fuzz chaos lint demo bench

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "  %-16s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

build: ## Build bin/flotilla
	go build -o bin/flotilla ./cmd/flotilla

generate: $(CONTROLLER_GEN) ## Regenerate the deep-copy code and config/crd from api/, and config/base and the reference pages
	$(CONTROLLER_GEN) object crd paths=./api/... output:crd:dir=config/crd
	go test ./cmd/flotilla -run TestGeneratedFilesAreCurrent -regenerate

check-generated: $(CONTROLLER_GEN) ## Fail if make generate would change anything
	@fresh=$$(mktemp -d) && trap 'rm -rf "$$fresh"' EXIT && \
	$(CONTROLLER_GEN) object crd paths=./api/... output:crd:dir=$$fresh/crd output:object:dir=$$fresh && \
	diff -u api/v1alpha1/zz_generated.deepcopy.go $$fresh/zz_generated.deepcopy.go && \
	diff -ru -x signed-actions.yaml -x set-deletion.yaml config/crd $$fresh/crd || { echo 'generated files are not current: run make generate' >&2; exit 1; }
	go test ./cmd/flotilla -run TestGeneratedFilesAreCurrent

dist: ## Build static binaries and their checksums into dist/ (PLATFORMS=linux/amd64 for some)
	go run ./test/dist -platforms '$(or $(PLATFORMS),linux/amd64 linux/arm64 darwin/amd64 darwin/arm64)'

image: ## Build dist/flotilla-image.tar, an OCI archive, without Docker (PLATFORMS as for dist)
	go run ./test/dist -image -platforms '$(or $(PLATFORMS),linux/amd64 linux/arm64)' $(IMAGEFLAGS)

check-dist: servers ## Follow the first rollout with the binary of make dist, and with one built from a clone
	$(MAKE) dist PLATFORMS=$$(go env GOOS)/$$(go env GOARCH)
	@away=$$(mktemp -d) && trap 'rm -rf "$$away"' EXIT && \
	cp dist/flotilla-$$(go env GOOS)-$$(go env GOARCH) $$away/from-dist && \
	git clone -q file://$(CURDIR) $$away/clone && go -C $$away/clone build -trimpath -o $$away/from-clone ./cmd/flotilla && rm -rf $$away/clone && \
	for binary in $$away/from-*; do FLOTILLA_BINARY=$$binary go test -count 1 -run GettingStarted ./test/e2e/install || exit 1; done

servers: ## Set up etcd, Kubernetes' servers and Prometheus (once; the targets that need them do it for you)
	@go run ./test/sandbox/setup

# These start first, so that none runs alone at the end.
LONGEST := ./test/e2e/sync ./test/e2e/gates ./test/e2e/shard ./test/e2e/incident ./test/e2e/cache ./test/chaos ./test/e2e/dashboard ./test/e2e/rollout

# Three packages at a time, since each starts its own API servers, and four tests in each, since they mostly wait.
test: servers ## Run the tests (PKG=./shard/... for some, TESTFLAGS='-run X -v' for flags)
	go test -vet=off -p 3 -parallel 4 -timeout 20m $(TESTFLAGS) $(if $(filter ./...,$(PKG)),$(LONGEST)) $(PKG)

test-unit: ## Run the tests that need no server (PKG and TESTFLAGS as for test)
	go test -vet=off -short $(TESTFLAGS) $$(go list $(PKG) | grep -v '/flotilla/test/' ; [ '$(PKG)' != ./... ] || echo ./test/chaos/check)

test-sso: servers ## Sign in to the dashboard through a real OIDC provider and TLS proxy (needs Debian's glewlwyd, nginx and sqlite3)
	FLOTILLA_SSO=1 go test -count 1 -run RealProvider $(TESTFLAGS) ./test/e2e/dashboard

RELEASE := b0b7fb4
NODE_ARCH = $(shell go env GOARCH)

test-node: ## Run the image and the chart on a real node (needs root, Debian and micromamba; TESTFLAGS as for test)
	go build -o bin/node/run ./test/node/run
	bin/node/run
	$(MAKE) bin/node/released/SHA256SUMS
	$(MAKE) image PLATFORMS=linux/$(NODE_ARCH) IMAGEFLAGS='$(if $(FLOTILLA_BINARY),-binary $(FLOTILLA_BINARY))'
	FLOTILLA_BINARY=$(CURDIR)/dist/flotilla-linux-$(NODE_ARCH) go test -exec $(CURDIR)/bin/node/run -count 1 -timeout 30m -v ./test/node $(TESTFLAGS)

bin/node/released/SHA256SUMS:
ifdef FLOTILLA_RELEASED_BINARY
	go run ./test/dist -image -platforms linux/$(NODE_ARCH) -out $(@D) -binary $(FLOTILLA_RELEASED_BINARY)
else
	@git cat-file -e $(RELEASE) || { echo 'the upgrade needs commit $(RELEASE): run git fetch --unshallow, or set FLOTILLA_RELEASED_BINARY' >&2; exit 1; }
	@source=$$(mktemp -d) && trap 'rm -rf "$$source"' EXIT && git archive $(RELEASE) | tar -x -C $$source && \
	go -C $$source run ./test/dist -image -platforms linux/$(NODE_ARCH) -out $(CURDIR)/$(@D)
endif

# A process that is killed, or whose output nobody reads, cannot fail a test. So each reports to a file, and any file fails the run.
race: servers ## Run the end-to-end tests with the race detector in every process (needs a C compiler; PKG and TESTFLAGS as for test)
	@rm -rf bin/races && mkdir -p bin/races
	CGO_ENABLED=1 GORACE='log_path="$(CURDIR)/bin/races/pid" atexit_sleep_ms=0' \
		go test -race -p 1 -parallel 2 -count 1 -timeout 1h $(TESTFLAGS) $(if $(filter ./...,$(PKG)),./test/e2e/...,$(PKG)); status=$$?; \
	if [ -n "$$(ls bin/races)" ]; then cat bin/races/*; echo 'races were found: the reports are in bin/races' >&2; exit 1; fi; exit $$status

# go test -fuzz would instrument every dependency. With flotilla's packages alone, no library is compiled again, and an input has few counters to scan.
fuzz: ## Run each fuzz target for FUZZTIME (FUZZ=regexp and PKG=./fleet/... for some, TESTFLAGS=-test.parallel=1 for flags)
	@failed=; for dir in $$(go list -f '{{.Dir}}' $(PKG)); do \
		targets=$$(grep -sEo '^func Fuzz\w+' $$dir/fuzz_test.go | cut -c6- | grep -E '$(FUZZ)') || continue; \
		go test -c -vet=off -gcflags='flotilla.dev/...=-d=libfuzzer' -o bin/fuzz.test $$dir || exit 1; \
		for target in $$targets; do \
			echo "$$target"; \
			(cd $$dir && $(CURDIR)/bin/fuzz.test -test.run '^$$' -test.fuzz "^$$target$$" -test.fuzztime $(FUZZTIME) -test.fuzzminimizetime 100x \
				-test.fuzzcachedir $(FLOTILLA_CACHE)/fuzz $(TESTFLAGS)) || failed="$$failed $$target"; \
		done; \
	done; [ -z "$$failed" ] || { echo "failed:$$failed" >&2; exit 1; }

chaos: servers ## Run the long tests that inject faults (PKG and TESTFLAGS as for test)
	FLOTILLA_CHAOS=1 go test -p 1 -count 1 -timeout 2h -v $(if $(filter ./...,$(PKG)),./test/chaos/...,$(PKG)) $(TESTFLAGS)

lint: $(GOLANGCI_LINT) ## Run the linters and check formatting
	$(GOLANGCI_LINT) run $(PKG)
	@! git grep -nE '^\s*go \w' -- '*/decide/*.go' '*/internal/plan/*.go' '*/internal/deletion/*.go' 'rollout/*.go' ':!*_test.go' || \
		{ echo 'a decision has no goroutine' >&2; exit 1; }

demo: ## Tour a rollout on five local clusters, then stay up (ONCE=1 exits after the tour)
	@go build -o bin/demo ./test/demo
	@exec bin/demo $(if $(ONCE),-once)

bench: servers ## Run the benchmarks (BENCH=regexp and PKG=./test/bench for some)
	go test -p 1 -timeout 4h -run '^$$' -bench '$(BENCH)' $(BENCHFLAGS) $(PKG)

$(CONTROLLER_GEN):
	go -C test/tools build -ldflags='-s -w' -o $@ sigs.k8s.io/controller-tools/cmd/controller-gen

$(GOLANGCI_LINT):
	go -C test/tools build -ldflags='-s -w' -o $@ github.com/golangci/golangci-lint/v2/cmd/golangci-lint
