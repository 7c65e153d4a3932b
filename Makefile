PYTHON ?= python3
BIN := $(CURDIR)/.venv/bin
INSTALL := $(BIN)/pip install --quiet --constraint constraints.txt --editable
export PATH := $(BIN):$(PATH)

.PHONY: run test test-all lint format

run: .venv/installed  ## Train and score the demo
	$(BIN)/dvc repro

test: .venv/installed-dev  ## The tests, without the long sweeps
	OMP_NUM_THREADS=1 $(BIN)/pytest -n 2 --dist loadfile -m "not exhaustive"

test-all: .venv/installed-dev
	OMP_NUM_THREADS=1 $(BIN)/pytest -n 2 --dist loadfile

lint: .venv/installed-dev  ## Format, lint, types and import rules
	$(BIN)/ruff format --check .
	$(BIN)/ruff check .
	$(BIN)/mypy
	$(BIN)/lint-imports

format: .venv/installed-dev
	$(BIN)/ruff format .
	$(BIN)/ruff check --fix .

.venv/pyvenv.cfg:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml constraints.txt | .venv/pyvenv.cfg
	@echo "Installing AKGP into .venv. This takes a few minutes, once."
	$(INSTALL) .
	@touch $@

.venv/installed-dev: pyproject.toml constraints.txt | .venv/pyvenv.cfg
	@echo "Installing AKGP and its test tools into .venv. This takes a few minutes, once."
	$(INSTALL) '.[dev]'
	@touch $@ .venv/installed
