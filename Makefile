PYTHON ?= python3
BIN := .venv/bin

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

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.installed: requirements.txt constraints.txt pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -c constraints.txt -e .
	touch $@

.venv/.installed-test: requirements.txt constraints.txt pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -c constraints.txt -e ".[test]"
	touch $@ .venv/.installed
