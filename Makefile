SUPPORTED := $(shell cat .python-version)
PYTHON ?= python$(SUPPORTED)
CORES ?= all
BIN := .venv/bin
READY := .venv/ready
DEV_READY := .venv/dev-ready
INSTALL := $(BIN)/pip install --constraint envs/requirements.txt --editable

VERSION := import sys; print("%d.%d" % sys.version_info[:2] + getattr(sys, "abiflags", ""))
FOUND = $(shell $(PYTHON) -c '$(VERSION)' 2>/dev/null)
UNSUPPORTED = facevoice needs Python $(SUPPORTED), and $(PYTHON) is $(or $(FOUND),not there). \
	Install it, or name it: make run PYTHON=PATH

.PHONY: run test lint bench test-cluster test-newest test-lowest pins

run: $(READY)
	$(BIN)/snakemake --cores $(CORES)
	@echo "Open $(CURDIR)/results/demo/report.html"

test: $(DEV_READY)
	OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -n 2 --dist loadgroup --no-loadscope-reorder

test-cluster: $(DEV_READY)
	TEST_CLUSTER=1 $(BIN)/pytest tests/pipeline/test_elsewhere.py

# As users install it, with each library at one end of what pyproject.toml allows.
test-newest test-lowest: test-%: $(DEV_READY)
	TEST_LIBRARIES=$* TEST_PYTHON=$(PYTHON) $(BIN)/pytest tests/install/test_installed.py -k "$(ONLY)"

lint: $(DEV_READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/snakefmt --check Snakefile rules workflow

bench: $(DEV_READY)
	$(BIN)/python -m benchmarks

# Pip and uv differ on which backports-strenum they accept, so it has no pin.
pins: $(DEV_READY)
	$(BIN)/uv pip compile pyproject.toml --all-extras --python-version $(SUPPORTED) \
		--upgrade --quiet --no-annotate \
		--no-emit-package pip --no-emit-package backports-strenum \
		--custom-compile-command "make pins" --output-file envs/requirements.txt

$(BIN)/pip:
	$(if $(filter $(FOUND),$(SUPPORTED)),,$(error $(UNSUPPORTED)))
	$(PYTHON) -m venv .venv

$(READY): pyproject.toml envs/requirements.txt | $(BIN)/pip
	$(INSTALL) .
	$(BIN)/python -m compileall -q src
	touch $@

$(DEV_READY): $(READY)
	$(INSTALL) ".[dev]"
	touch $@
