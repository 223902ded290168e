PYTHON ?= python3
BIN := .venv/bin

# Without bytecode, each program that a test starts would compile the packages again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test lint

demo: .venv/.installed
	@$(BIN)/auditor audit mmlu-pro
	@echo
	@$(BIN)/auditor site -o build/site

# There is a worker for each core, so the threads of BLAS would only spin in each other's way.
test: export OPENBLAS_NUM_THREADS := 1
# DuckDB allocates a great deal to plan a query. With these settings, glibc keeps more of what is freed at hand.
test: export GLIBC_TUNABLES := glibc.malloc.tcache_count=4000:glibc.malloc.hugetlb=1:glibc.malloc.top_pad=67108864:glibc.malloc.mmap_threshold=33554432
test: .venv/.installed-test
	$(BIN)/pytest -q -n auto --dist worksteal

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
