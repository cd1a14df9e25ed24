VERSION ?= $(shell git describe --tags --always --dirty)
# The git URL that `garboard init` names in the files that it writes, if not the default.
REPOSITORY ?=
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64

.PHONY: build test race e2e lint fuzz golden bench dist

# `garboard init` needs the commit in the program, whatever GOFLAGS says.
build:
	go build -buildvcs=auto -o bin/garboard ./cmd/garboard

test:
	go test -timeout 30m ./...

# -short leaves out the tests whose time goes to other programs.
race:
	go test -race -short -timeout 45m ./...

# Needs Linux, ../shared, the Argo CD program and the others that docs/e2e.md lists.
e2e:
ifeq ($(ARGOCD),)
	@echo 'e2e: skipped, because ARGOCD does not name an Argo CD program; see docs/e2e.md'
else
	$(MAKE) build
	GARBOARD_TEST_COMPLETE=1 ARGOCD=$(abspath $(ARGOCD)) \
		go test ./e2e -exec $(CURDIR)/e2e/isolate -count 1 -timeout 3h -v -live $(E2EFLAGS)
endif

# golangci-lint caches findings with their paths. A cache shared with another checkout
# would make it look for //nolint comments in that checkout's files.
lint:
	go vet ./...
	GOLANGCI_LINT_CACHE=$(CURDIR)/bin/lint-cache golangci-lint run --timeout 30m

# `make test` runs each fuzz target on its seeded inputs; this searches further.
FUZZTIME ?= 30s
fuzz:
	@set -e; for file in $$(git grep -l '^func Fuzz' -- '*_test.go'); do \
		for target in $$(sed -n 's/^func \(Fuzz[A-Za-z0-9_]*\).*/\1/p' $$file); do \
			go test ./$$(dirname $$file) -run '^$$' -fuzz "^$$target\$$" -fuzztime $(FUZZTIME); \
		done; \
	done

# Rewrites what is generated and committed.
golden: build
	bin/garboard compile
	bin/garboard rules --format markdown >docs/rules.md

# Needs helm 3, helmfile, ../shared and the history back to BASELINE, which is timed side by side.
BASELINE ?= 7fcb50f
bin/garboard-%:
	@set -e; source=$$(mktemp -d); trap 'rm -rf "$$source"' EXIT; \
	git archive $* | tar -x -C "$$source"; \
	go build -C "$$source" -o $(CURDIR)/$@ ./cmd/garboard

bench: build bin/garboard-$(BASELINE)
	go run ./bench -baseline bin/garboard-$(BASELINE) -plot docs/performance.svg $(BENCHFLAGS)

dist:
	rm -rf dist
	@set -e; for platform in $(PLATFORMS); do \
		os=$${platform%/*}; arch=$${platform#*/}; program=dist/build/garboard; format=tar.gz; \
		if [ $$os = windows ]; then program=$$program.exe; format=zip; fi; \
		echo "$$platform"; \
		CGO_ENABLED=0 GOOS=$$os GOARCH=$$arch go build -buildvcs=true -trimpath \
			-ldflags '-s -w -X main.release=$(VERSION) -X main.repository=$(REPOSITORY)' -o $$program ./cmd/garboard; \
		git archive --add-file $$program -o dist/garboard_$(VERSION)_$${os}_$$arch.$$format HEAD README.md docs; \
	done
	rm -r dist/build
	cd dist && $(if $(shell command -v sha256sum),sha256sum,shasum -a 256) garboard_* >checksums.txt
