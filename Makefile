export CGO_ENABLED = 0
export GOBIN := $(CURDIR)/bin

GOLANGCI_LINT = github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0

AGENTS = @anthropic-ai/claude-code@2.1.358 @openai/codex@0.177.3 @google/gemini-cli@0.72.0

PLATFORMS = linux-amd64 linux-arm64 darwin-amd64 darwin-arm64 windows-amd64 windows-arm64
BENCH ?= .
N ?= 500
SCALE ?= 1
ROUNDS ?= 3

# Go's own stamp of the commit is often switched off. Without .git here, git would describe
# whichever repository lies above.
ifneq ($(wildcard .git),)
VERSION := $(shell git describe --tags --match 'v[0-9]*' --always --abbrev=12)
COMMIT := $(shell git rev-parse HEAD)
DIRTY := $(if $(shell git status --porcelain),+dirty)
endif
VERSION := $(or $(VERSION),unknown)
CLI = github.com/record/record/internal/cli/keep
STAMP = -X $(CLI).stampedVersion=$(VERSION)$(DIRTY) -X $(CLI).stampedCommit=$(COMMIT)
RELEASE = record-$(VERSION)$(DIRTY)

.PHONY: build demo test test-clients race lint python cross dist bench growth clean

build:
	go build -ldflags '$(STAMP)' -o bin/ ./cmd/...

demo: build
	rm -rf demo
	bin/record demo demo

# go test hides what a passing package skipped, so the tests note it in a file.
test:
	@export RECORD_TEST_MISSING="$$(mktemp)"; go test -timeout 30m ./... && go -C bench test ./...; status=$$?; \
	sort -u "$$RECORD_TEST_MISSING" | sed 's/^/skipped the tests that need /'; \
	rm -f "$$RECORD_TEST_MISSING"; exit $$status

# These are the packages in which goroutines share something.
CONCURRENT = ./artifact ./manifest ./internal/engine/... ./internal/custody/audit ./internal/server \
	./internal/storage/... ./internal/workspace ./internal/runner/...

# The other tests of ledger use one goroutine, and take minutes under the detector.
race:
	CGO_ENABLED=1 go test -race -timeout 30m $(CONCURRENT)
	CGO_ENABLED=1 go test -race -run 'Retried|Races|ManyHandles|AtOnce' ./ledger

test-clients: build
	npm install --prefix bin/agents --no-audit --no-fund $(AGENTS)
	RECORD_TEST_CLIENTS=$(CURDIR)/bin/agents/node_modules/.bin RECORD_TEST_PROGRAM=$(CURDIR)/bin/record go test -count 1 -timeout 30m ./internal/dev/agenttest

lint: bin/golangci-lint node_modules
	go vet ./...
	go -C bench vet ./...
	bin/golangci-lint run
	cd bench && ../bin/golangci-lint run
	npm run check

# Checks the Python client, and builds its wheel. Its tests are among those of internal/cli.
python:
	cd clients/python && ruff check --no-cache && ruff format --no-cache --check && mypy --cache-dir ../../bin/mypy
	rm -f dist/record_ledger-*.whl
	pyproject-build --wheel --no-isolation --outdir dist clients/python
	python3 -I -B -c 'import sys; sys.path.insert(0, sys.argv[1]); import record_ledger' dist/record_ledger-*.whl

# With -trimpath, this shares its compiled packages with dist.
cross:
	GOOS=darwin GOARCH=arm64 go build -trimpath -buildvcs=false ./...
	GOOS=windows GOARCH=amd64 go build -trimpath -buildvcs=false ./...

dist: build
	rm -rf dist
	mkdir -p dist/common/completions
	cp -R README.md CHANGELOG.md CONTRIBUTING.md docs dist/common
	bin/record completion bash >dist/common/completions/record.bash
	bin/record completion zsh >dist/common/completions/_record
	bin/record completion fish >dist/common/completions/record.fish
	bin/record completion powershell >dist/common/completions/record.ps1
	@set -e; for platform in $(PLATFORMS); do \
		dir=dist/$(RELEASE)-$$platform; \
		case $$platform in windows-*) archive=$$dir.zip;; *) archive=$$dir.tar.gz;; esac; \
		echo $$archive; \
		cp -R dist/common $$dir; \
		GOOS=$${platform%-*} GOARCH=$${platform#*-} \
			go build -trimpath -buildvcs=false -ldflags '-s -w $(STAMP)' -o $$dir/ ./cmd/...; \
		go run ./internal/dev/tools/archive $$dir $$archive; \
		rm -r $$dir; \
	done
	rm -r dist/common
	bin/record manifest create dist -o dist/SHA256SUMS

bench: build
	cd bench && go test -run '^$$' -bench '$(BENCH)' -benchtime 1x -timeout 3h -record $(CURDIR)/bin/record -scale $(SCALE) -rounds $(ROUNDS)

growth: build
	go test ./internal/dev/growth -v -run '^$$' -bench 'Growth/$(BENCH)' -benchtime 1x -timeout 3h -n $(N)

clean:
	rm -rf bin demo dist

bin/golangci-lint:
	go install $(GOLANGCI_LINT)

node_modules: package-lock.json
	npm ci --no-audit --no-fund
	touch node_modules
