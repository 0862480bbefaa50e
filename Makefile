# These need only Rust, Python 3.11+ and make. docs/contributing.md says what release-check adds.
PYTHON ?= python3
VENV ?= .venv
TORCH_PYTHON ?= $(BIN)/python
BIN := $(abspath $(VENV))/bin
export VIRTUAL_ENV := $(abspath $(VENV))
export PATH := $(BIN):$(PATH)

# PART=2/3 runs that share of a check's tests.
PART ?= 1/1
export PYTEST_ADDOPTS += --part=$(PART)
PLATFORMS := check-windows check-arm check-free-threaded

.PHONY: demo test test-torch lint format bench docs build wheel-check lite
.PHONY: release-check check-slow check-browser $(PLATFORMS)

demo: build
	$(BIN)/plyground match gomoku alphabeta:time=0.05 classic --games 40

test: build $(VENV)/.has-test
	cargo test --locked
	$(BIN)/pytest

# The tests marked `torch`, under an interpreter that has PyTorch. It fails if that has none.
test-torch: build
	$(TORCH_PYTHON) -c "import torch"
	$(TORCH_PYTHON) -m pip install --quiet "pip>=25.1"
	$(TORCH_PYTHON) -m pip install --quiet --group test-torch
	PYTHONPATH="$(CURDIR)/python" $(TORCH_PYTHON) -m pytest -m "torch and not slow" \
		$$(grep -rl --include="test_*.py" "mark.torch" tests)

lint: build $(VENV)/.has-test $(VENV)/.has-lint
	cargo fmt --check
	cargo clippy --locked --all-targets --all-features -- -D warnings
	$(BIN)/ruff format --check
	$(BIN)/ruff check
	$(BIN)/lint-imports --no-cache
	$(BIN)/mypy
	$(BIN)/mypy --platform win32 --cache-dir .mypy_cache/win32
	$(BIN)/python -m mypy.stubtest --mypy-config-file pyproject.toml plyground._core

format: $(VENV)/.has-lint
	cargo fmt
	$(BIN)/ruff check --fix
	$(BIN)/ruff format

# ONLY="perft mcts" runs just the benchmarks whose names hold one of those words.
# BASELINE=/path/to/python also compares with the release that it has, and PEERS=no does only that.
bench: build $(VENV)/.has-bench
	$(BIN)/python -m benchmarks $(ONLY) $(if $(BASELINE),--baseline "$(BASELINE)") \
		$(if $(filter no,$(PEERS)),--no-peers)

# The manual, in site/. Any broken link or unlisted page fails the build.
docs: build $(VENV)/.has-docs
	NO_MKDOCS_2_WARNING=1 $(BIN)/mkdocs build --strict

# Builds the wheel, and uses it from a clean environment of this Python.
wheel-check: build $(VENV)/.has-test
	$(BIN)/pytest -m slow tests/release/test_wheel.py

# The course as a static JupyterLite site, in lite/.
lite: $(VENV)/.has-platforms
	platforms/lite.sh

release-check: lint test docs check-slow $(PLATFORMS) check-browser

# The tests that are too slow for every commit. It prints the figures that they measure.
check-slow: build $(VENV)/.has-test $(VENV)/.has-example
	$(BIN)/pytest -m slow -raP -o tmp_path_retention_policy=failed

# Each sets up its platform, builds and installs a wheel, and runs the tour and the tests there.
$(PLATFORMS): check-%: $(VENV)/.has-platforms
	platforms/$*.sh

check-browser: build $(VENV)/.has-test $(VENV)/.has-platforms
	platforms/browser.sh

# A release build, installed in place so that edits to the Python source need no rebuild.
# Its bytecode is compiled as pip would, since tests start many processes that may not write it.
build: $(VENV)/.has-build
	$(BIN)/maturin develop --release --locked
	$(BIN)/python -m compileall -q python

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet "pip>=25.1"

# Installs one dependency group of pyproject.toml.
$(VENV)/.has-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --group $*
	touch $@

$(VENV)/.has-test: pyproject.toml | build
	$(BIN)/maturin develop --release --locked --quiet --extras notebook,play,rl,cluster
	$(BIN)/python -m pip install --quiet --group test
	touch $@
