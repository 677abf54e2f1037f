GO ?= go
export GOFLAGS += -trimpath
export CGO_ENABLED := 0

PACKAGES := ./... ./loadtest/...
LINTER_VERSION := 2.12.2
LINTER := .tools/lint-$(LINTER_VERSION)/bin/golangci-lint
VENV := .tools/venv/bin
VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo unknown)
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64

.PHONY: build install demo test race race-build lint dist engines bench soak chaos

build:
	$(GO) build -buildvcs=false -o bin/weft ./services/cmd/weft

install:
	$(GO) install ./services/cmd/weft

demo: build
	bin/weft demo

test: build
	WEFT_TEST_BINARY=$(CURDIR)/bin/weft $(GO) test -timeout 20m $(PACKAGES)

# The services are raced inside the real binary, under the tests that crash and load it.
RACED := ./pkg/client ./services/ingest ./services/internal/access ./services/internal/eventlog ./services/adapters/importer
race race-build: export CGO_ENABLED := 1
race: race-build
	$(GO) test -race -short $(RACED)
	$(GO) test -race ./services/server/pipeline -seeds 10
	WEFT_TEST_BINARY=$(CURDIR)/bin/weft-race CGO_ENABLED=0 $(GO) test -run 'SIGKILL|Subscriber|StockPublish|Deleting' ./services/e2e

race-build:
	$(GO) build -race -buildvcs=false -o bin/weft-race ./services/cmd/weft
	$(GO) list -race -test -export -deps $(RACED) ./services/server/pipeline >/dev/null

lint: $(LINTER) lint-python lint-typescript
	$(LINTER) run $(PACKAGES)

.PHONY: lint-python lint-typescript
lint-python:
ifneq ($(wildcard $(VENV)/ruff),)
	$(VENV)/ruff check
	$(VENV)/ruff format --check
	$(VENV)/mypy --config-file pkg/python/pyproject.toml --cache-dir .tools/mypy pkg/python/src pkg/python/generate.py docs/examples
else
	@echo 'linting Python needs ruff and mypy (run: python3 -m venv .tools/venv && $(VENV)/pip install -r .ci/requirements.txt)'
	@[ "$$CI" != true ]
endif

lint-typescript:
ifneq ($(wildcard pkg/typescript/node_modules),)
	npm run --prefix pkg/typescript lint
else
	@echo 'linting pkg/typescript needs Node and its dependencies (run: npm ci --prefix pkg/typescript)'
	@[ "$$CI" != true ]
endif

# Compiling the linter takes minutes, so a ready build is preferred.
$(LINTER):
ifneq ($(shell command -v micromamba),)
	micromamba create --quiet --yes --prefix $(CURDIR)/$(dir $(@D)) --channel conda-forge golangci-lint=$(LINTER_VERSION)
else
	GOBIN=$(CURDIR)/$(@D) $(GO) install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$(LINTER_VERSION)
endif

dist:
	rm -rf dist
	set -e; for platform in $(PLATFORMS); do \
		name=weft-$(VERSION)-$${platform%/*}-$${platform#*/}; \
		GOOS=$${platform%/*} GOARCH=$${platform#*/} $(GO) build -buildvcs=false \
			-ldflags '-s -w -X main.version=$(VERSION)' -o dist/$$name/weft ./services/cmd/weft; \
		cp -R README.md LICENSE docs deploy schemas dist/$$name; \
		tar -C dist -czf dist/$$name.tar.gz $$name; \
		rm -r dist/$$name; \
	done
	cd dist && shasum -a 256 *.tar.gz > SHA256SUMS

# ClickHouse's engine as a process of its own, for the baselines and the fault suite.
engines:
	$(GO) build -buildvcs=false -o bin/chdbd ./services/internal/engine/chdb/chdbd

# make bench BENCH='-only batched -profile'; -help lists the flags.
bench: build engines
	$(GO) build -buildvcs=false -o bin/nats-server github.com/nats-io/nats-server/v2
	$(GO) build -buildvcs=false -o bin/bench ./loadtest/bench
	bin/bench $(BENCH)

soak:
	$(MAKE) bench BENCH='-only soak -out loadtest/out/soak.json $(BENCH)'

# make chaos CHAOS='-short -seed 7'. Filling a disk mounts a tmpfs, which needs root.
chaos: build engines
	$(GO) build -buildvcs=false -o bin/nats-server github.com/nats-io/nats-server/v2
	$(GO) build -buildvcs=false -o bin/chaos ./loadtest/chaos
	bin/chaos $(CHAOS)
