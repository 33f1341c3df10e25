# Every target sets itself up in .venv, without root.
PYTHON ?= python3
BIN := .venv/bin
FOLDERS := $(wildcard ext runtime naoqi_bridge darwin_bridge tools)
KERNEL_SOURCES := $(shell find ext -name '*.pyx' -o -name '*.pxd' -o -name '*.h' -o -name '*pp')
# The markers of the heavy suites. `.ci/needs/MARKER`, where there is one, installs what a suite needs.
HEAVY := trials faults cross systemd nao darwin browser outside
ASKED_FOR = $(foreach marker,$(HEAVY),$(findstring $(marker),$(PYTEST_ARGS)))

.PHONY: build demo test test-all lint clean

# Two steps, so that make notices that installing has built the kernels.
build: .venv/installed
	@$(MAKE) --no-print-directory --silent .venv/built

.venv/installed: pyproject.toml setup.py
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check --editable '.[dev]'
	touch $@ .venv/built

.venv/built: $(KERNEL_SOURCES)
	$(BIN)/python setup.py --quiet build_ext --inplace
	touch $@

demo: build
	$(BIN)/touchline demo

test: build
	$(BIN)/pytest -n 2 -m 'not ($(subst $() , or ,$(HEAVY)))' $(PYTEST_ARGS)

test-all: build
	set -e; for needs in $(wildcard $(addprefix .ci/needs/,$(or $(strip $(ASKED_FOR)),$(HEAVY)))); do bash $$needs; done
	$(BIN)/pytest $(PYTEST_ARGS)

# mypy wants the folders under the name that they are imported by. The types that it infers can depend on the
# order of a set, so a fixed hash seed gives every run the same verdict.
lint: build
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	mkdir -p build/typed/touchline
	ln -sf $(addprefix $(CURDIR)/,$(FOLDERS)) build/typed/touchline/
	cd build/typed && PYTHONHASHSEED=1 ../../$(BIN)/mypy --config-file ../../pyproject.toml -p touchline

clean:
	rm -rf .venv build *.egg-info ext/*.so
