export CGO_ENABLED = 0
export GOBIN := $(CURDIR)/bin

GOLANGCI_LINT = github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0

.PHONY: build demo test lint cross clean

build:
	go build -o bin/ ./cmd/...

demo: build
	rm -rf demo
	bin/record demo demo

# go test hides what a passing package skipped, so the tests note it in a file.
test:
	@export RECORD_TEST_MISSING="$$(mktemp)"; go test -timeout 30m ./...; status=$$?; \
	sort -u "$$RECORD_TEST_MISSING" | sed 's/^/skipped the tests that need /'; \
	rm -f "$$RECORD_TEST_MISSING"; exit $$status

lint: bin/golangci-lint node_modules
	go vet ./...
	bin/golangci-lint run
	npm run check

cross:
	GOOS=darwin GOARCH=arm64 go vet ./...
	GOOS=windows GOARCH=amd64 go vet ./...

clean:
	rm -rf bin demo dist

bin/golangci-lint:
	go install $(GOLANGCI_LINT)

node_modules: package-lock.json
	npm ci --no-audit --no-fund
	touch node_modules
