VERSION := $(shell sed -n 's/^version: *//p' galaxy.yml)

# Each of these can be set on the command line, as in `make dist PLATFORMS=linux_amd64`.
MODULES        := vm
PLATFORMS      := linux_amd64 linux_arm64 darwin_amd64 darwin_arm64
PACKAGES       := ./...
TESTFLAGS      :=
FUZZTIME       := 30s
REPOSITORY_URL :=

ANSIBLE_CORE := ansible-core=2.20.3
LINTERS      := ruff=0.16.9 mypy=1.20.0 ansible-lint=26.3.0 $(ANSIBLE_CORE)
GOLANGCI     := github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.16.0
LINT         := $(CURDIR)/.tools/lint/bin
# The Python part of the collection as installed, so that ansible-lint resolves fully qualified module names.
LINT_COLLECTION := .tools/collections/ansible_collections/azure_go/compute

# Use the Ansible on PATH, or else install one.
ifeq ($(shell command -v ansible-playbook),)
ANSIBLE := .tools/ansible/installed
export PATH := $(PATH):$(CURDIR)/.tools/ansible/bin
endif

# Tools are built like the product, so that Go compiles the Azure SDK once for all of them.
STATIC   := -trimpath -buildvcs=false
GO_BUILD := CGO_ENABLED=0 go build $(STATIC) -ldflags '-s -w -X main.version=$(VERSION)'
GO_RUN   := CGO_ENABLED=0 go run $(STATIC)

.PHONY: build demo test lint docs dist bench testacc fuzz clean

build:
	$(GO_BUILD) -o library/__azure_rm_vm ./cmd/azure_rm_vm
	$(GO_RUN) ./cmd/docgen -library '$(MODULES)'

demo: build $(ANSIBLE)
	ANSIBLE_LIBRARY="$(CURDIR)/library" ANSIBLE_ACTION_PLUGINS="$(CURDIR)/plugins/action" \
		$(GO_RUN) ./cmd/armsim --group demo -- scripts/demo

# -count=1, because Go's test cache cannot see the binaries and playbooks that tests run.
test: $(ANSIBLE)
	go test -count=1 -timeout 40m $(TESTFLAGS) $(PACKAGES)

# Given playbooks/ itself, ansible-lint would find library/ beside it and check no options.
lint: .tools/lint/installed .tools/lint/bin/golangci-lint
	go vet ./...
	"$(LINT)/golangci-lint" run
	"$(LINT)/ruff" check
	"$(LINT)/ruff" format --check plugins
	"$(LINT)/mypy"
	$(GO_RUN) ./cmd/docgen -check
	rm -rf $(LINT_COLLECTION) && mkdir -p $(LINT_COLLECTION) && cp -R meta plugins $(LINT_COLLECTION)
	rm $(LINT_COLLECTION)/plugins/action/azure_rm_*.py
	PATH="$(LINT):$$PATH" ANSIBLE_LIBRARY=plugins/modules ANSIBLE_COLLECTIONS_PATH="$(CURDIR)/.tools/collections" \
		ansible-lint playbooks/*

docs:
	$(GO_RUN) ./cmd/docgen

dist:
	for platform in $(PLATFORMS); do \
		GOOS=$${platform%_*} GOARCH=$${platform#*_} $(GO_BUILD) -o dist/azure_rm_vm_$$platform ./cmd/azure_rm_vm || exit; \
	done
	$(GO_RUN) ./cmd/pack -repository '$(REPOSITORY_URL)' dist $(PLATFORMS:%=azure_rm_vm_%)

bench testacc: MODULES := all

bench: build $(ANSIBLE)
	$(GO_RUN) ./cmd/bench

testacc: build $(ANSIBLE)
	$(GO_RUN) ./cmd/testacc

fuzz:
	scripts/fuzz $(FUZZTIME) $(PACKAGES)

clean:
	rm -rf library action_plugins dist .tools .ansible .mypy_cache .ruff_cache

.tools/lint/installed:
	scripts/install-tools "$(CURDIR)/$(@D)" $(LINTERS)

.tools/lint/bin/golangci-lint: .tools/lint/installed
	GOBIN="$(LINT)" go install $(GOLANGCI)
	touch $@

.tools/ansible/installed:
	scripts/install-tools "$(CURDIR)/$(@D)" $(ANSIBLE_CORE)
