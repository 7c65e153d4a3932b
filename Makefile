PYTHON ?= python3
BIN := $(CURDIR)/.venv/bin
INSTALL := $(BIN)/pip install --quiet --constraint constraints.txt --editable
# An editable install has no bytecode, which every stage and every test's process would else make anew.
COMPILE := $(BIN)/python -m compileall -q akgp app flows
PYTEST := OMP_NUM_THREADS=1 $(BIN)/pytest -n 2 --dist loadfile --no-loadscope-reorder --durations 25
export PATH := $(BIN):$(PATH)

.PHONY: run test test-all lint format

# DVC does not let git ignore dvc.lock, so a new one is removed. The next `dvc repro` writes it again from
# DVC's cache, and computes nothing.
run: .venv/installed  ## Train and score the demo
	@$(COMPILE)
	@[ -e dvc.lock ] || trap 'rm -f dvc.lock' EXIT; $(BIN)/dvc repro

test: .venv/installed-dev  ## The tests, without the long sweeps
	@$(COMPILE)
	$(PYTEST) -m "not exhaustive"

test-all: .venv/installed-dev
	@$(COMPILE)
	$(PYTEST)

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
