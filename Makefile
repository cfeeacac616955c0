PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint test-lowest

run: .venv/has-base
	$(BIN)/m21nets analyze

test: .venv/has-test
	$(BIN)/python -m pytest -q -n auto --maxprocesses 4

lint: .venv/has-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

test-lowest:
	$(PYTHON) -m venv .venv/lowest
	$(PYTHON) -c "$$LOWEST" > .venv/lowest/pins.txt
	.venv/lowest/bin/python -m pip install --quiet --constraint .venv/lowest/pins.txt -e ".[test]"
	.venv/lowest/bin/python -m pytest -q -n auto --maxprocesses 4

define LOWEST
import re, tomllib
project = tomllib.load(open("pyproject.toml", "rb"))["project"]
extras = project["optional-dependencies"]
for wanted in project["dependencies"] + extras["dask"] + extras["pandas"] + extras["verovio"]:
    print(re.sub(r"(\[.*\])?>=", "==", wanted))
endef
export LOWEST

EXTRAS_test := [test]
EXTRAS_lint := [test,lint]

.venv/has-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable ".$(EXTRAS_$*)"
	$(BIN)/python -m compileall -q m21nets
	touch $@

$(BIN)/python:
	$(PYTHON) -m venv .venv
