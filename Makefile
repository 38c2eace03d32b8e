PYTHON ?= python3
BIN := .venv/bin
# uv is many times faster; pip is there for machines on which only pip knows the package index.
install_from = $(BIN)/uv pip install --quiet --compile-bytecode --python $(BIN)/python $(1) \
	|| $(BIN)/python -m pip install --quiet $(1)
COMPILE := $(BIN)/uv pip compile pyproject.toml --quiet --universal --python-version 3.11 \
	--no-header --no-annotate
# Three workers keep two cores busy, since a browser test often waits. A file's tests stay together,
# and so share its servers and stores.
JOBS ?= 3
PYTEST := $(BIN)/python -m pytest -n $(JOBS) --dist loadfile --no-loadscope-reorder

.PHONY: run test quick install lint benchmark requirements

run: install
	$(BIN)/sixway serve

test: install .venv/.dev
	$(PYTEST)

# What needs no browser, server, corpus or install, and no long run of the extractors.
QUICK := cli content inputs scoring suites team views
quick: install .venv/.dev
	$(PYTEST) -q -m "not (browser or corpus or registry)" -k "not postgres" \
		--ignore tests/views/test_call.py --ignore tests/cli/test_serve.py \
		tests/analysis/test_*.py $(addprefix tests/,$(QUICK))

install: .venv/.installed
	@$(BIN)/python -m compileall -q core pages
	@$(BIN)/sixway setup

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

benchmark: install .venv/.dev
	$(BIN)/python -m benchmarks.speed

# After a change to the dependencies in pyproject.toml.
requirements: $(BIN)/uv
	$(COMPILE) --extra postgres -o requirements.txt
	$(COMPILE) --extra dev --extra postgres --extra cluster -c requirements.txt -o requirements-dev.txt

$(BIN)/uv:
	@$(PYTHON) -c 'import sys; sys.exit(0 if (3, 11) <= sys.version_info < (3, 15) else "Sixway needs Python 3.11 to 3.14. Name one: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint requirements.txt uv

.venv/.installed: requirements.txt pyproject.toml | $(BIN)/uv
	$(call install_from,-r requirements.txt)
	$(call install_from,--no-deps -e .)
	@touch $@

.venv/.dev: requirements-dev.txt .venv/.installed
	$(call install_from,-r requirements-dev.txt)
	@touch $@
