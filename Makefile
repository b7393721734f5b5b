# Each target makes the environment that it needs. Set PYTHON to choose the interpreter (3.11 or later).
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

# A command that runs, under Wine, a Windows Python with the packages of the extra `test`.
WINDOWS_PYTHON ?= wine python

# Many tests start a process, which would otherwise parse every library anew.
unexport PYTHONDONTWRITEBYTECODE
PYTEST := $(BIN)/python -m pytest -n auto --maxprocesses 4 --dist worksteal

.PHONY: demo test test-heavy test-slow test-windows lint docs bench extras release

demo: $(VENV)/.base
	$(BIN)/lookalike demo

test: $(VENV)/.test
	$(PYTEST) -m "not slow and not heavy"

test-heavy: $(VENV)/.test
	$(PYTEST) -m "heavy and not slow"

test-slow: $(VENV)/.test
	$(PYTEST) -m slow

# Wine shows / as Z:, and starts Python only if its output is a pipe.
test-windows: SHELL := bash
test-windows:
	set -o pipefail; PYTHONPATH="Z:$(CURDIR)/src" $(WINDOWS_PYTHON) -m pytest -n 2 -p no:cacheprovider \
		--ignore tests/methods/neural --ignore-glob '*/test_page_*' -m "not slow" $(TESTS) 2>&1 </dev/null | cat

lint: $(VENV)/.test $(VENV)/.lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# Each extra alone in a new environment, as in `make extra-neural` and `make lowest-neural`. `base` is no extra.
EXTRAS := base cluster neural plots raw video
extras: $(EXTRAS:%=extra-%) $(EXTRAS:%=lowest-%)

RESOLUTION := highest
lowest-%: RESOLUTION := lowest-direct
define check_extra
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python $(VENV)-extra
	$(BIN)/uv pip install --quiet --python $(VENV)-extra --resolution $(RESOLUTION) --only-binary :all: --no-binary lookalike \
		-e ".$(if $(filter base,$*),,[$*])"
	$(VENV)-extra/bin/python scripts/check_extra.py $*
endef

extra-%: $(VENV)/.test
	$(check_extra)

lowest-%: $(VENV)/.test
	$(check_extra)

docs: $(VENV)/.docs
	$(BIN)/mkdocs build

bench: $(VENV)/.bench
	$(BIN)/python benchmarks/run_all.py

release: $(BIN)/uv
	$(BIN)/python scripts/check_release.py

$(BIN)/uv:
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet "uv>=0.8,<1"

$(VENV)/.base: pyproject.toml | $(BIN)/uv
	$(BIN)/uv pip install --quiet --python $(VENV) -e .
	@touch $@

$(VENV)/.test $(VENV)/.lint $(VENV)/.docs $(VENV)/.bench: $(VENV)/.%: pyproject.toml | $(BIN)/uv
	$(BIN)/uv pip install --quiet --python $(VENV) -e ".[$*]"
	@touch $@
