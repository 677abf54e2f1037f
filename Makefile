GO ?= go
BUILD := CGO_ENABLED=0 $(GO) build -trimpath -buildvcs=false

.PHONY: build install demo test

build:
	$(BUILD) -o bin/weft ./services/cmd/weft

install:
	CGO_ENABLED=0 $(GO) install -trimpath ./services/cmd/weft

demo: build
	bin/weft demo

test: build
	$(GO) test -trimpath ./...
