PYTHON ?= python3
CORES ?= all
BIN := .venv/bin
READY := .venv/ready

.PHONY: run test lint bench test-cluster

run: $(READY)
	$(BIN)/snakemake --cores $(CORES)
	@echo "Open $(CURDIR)/results/demo/report.html"

test: $(READY)
	$(BIN)/pytest -n 2 --dist loadgroup

test-cluster: $(READY)
	TEST_CLUSTER=1 $(BIN)/pytest tests/pipeline/test_elsewhere.py

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/snakefmt --check Snakefile rules workflow

bench: $(READY)
	$(BIN)/python -m benchmarks

$(READY): pyproject.toml envs/requirements.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --constraint envs/requirements.txt --editable ".[dev]"
	touch $@
