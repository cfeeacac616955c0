PYTHON ?= python$(shell cat .python-version)
BIN := .venv/bin

.PHONY: run test lint

run: .venv/has-base
	$(BIN)/m21nets analyze

test: .venv/has-test
	$(BIN)/python -m pytest -q -n auto --maxprocesses 4

lint: .venv/has-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

EXTRAS_test := [test]
EXTRAS_lint := [test,lint]

.venv/has-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable ".$(EXTRAS_$*)"
	$(BIN)/python -m compileall -q m21nets
	touch $@

$(BIN)/python:
	$(PYTHON) -m venv .venv
