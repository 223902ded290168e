PYTHON ?= python3
BIN := .venv/bin

# Without bytecode, each program that a test starts would compile the packages again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test lint

demo: .venv/.installed
	@$(BIN)/auditor audit mmlu-pro
	@echo
	@$(BIN)/auditor report mmlu-pro -o build/mmlu-pro.html

# There is a worker for each core, so the threads of BLAS would only spin in each other's way.
test: .venv/.installed-test
	OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -q -n auto --dist worksteal

lint: .venv/.installed-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	@touch $@

.venv/.installed-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[$*]'
	@touch $@
