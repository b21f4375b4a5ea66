VERSION := $(shell cat .python-version)
PYTHON ?= python$(VERSION)
BIN := .venv/bin
INSTALLS := .python-version requirements.txt constraints.txt pyproject.toml

.PHONY: run test quick lint

run: .venv/.installed
	$(BIN)/consurv

test: .venv/.installed-test
	$(BIN)/python -m pytest -n 2 --dist loadfile

quick: .venv/.installed-test
	$(BIN)/python -m pytest -n 2 --dist loadfile -m "not slow"

lint: .venv/.installed-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# This replaces a .venv that another version of Python made.
$(BIN)/python$(VERSION):
	@$(PYTHON) -V 2>&1 | grep -q "^Python $(VERSION)\." || { echo "ConSurv needs Python $(VERSION)." \
		"Install it from python.org, or say where it is: make run PYTHON=/path/to/python"; exit 1; }
	$(PYTHON) -m venv --clear .venv

.venv/.installed: $(INSTALLS) | $(BIN)/python$(VERSION)
	$(BIN)/python -m pip install -c constraints.txt -e .
	touch $@

.venv/.installed-test: $(INSTALLS) | $(BIN)/python$(VERSION)
	$(BIN)/python -m pip install -c constraints.txt -e ".[test]"
	touch $@ .venv/.installed
