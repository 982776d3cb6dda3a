PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
PYTEST := OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 \
	$(BIN)/pytest -q -n auto --maxprocesses 4 --dist loadfile --no-loadscope-reorder

.PHONY: livre pdf test rapide verifier installer

livre: installer
	$(BIN)/hyperplan livre

pdf: installer
	$(BIN)/hyperplan livre --pdf

test: installer
	$(PYTEST) --nbval tests src chapters $(OPTIONS)

rapide: installer
	$(PYTEST) -m "not (slow or browser or install)" tests src

verifier: installer
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports --no-logo
	$(BIN)/mypy
	npm ci --no-audit --no-fund --silent
	npm run --silent verifier

installer: $(VENV)/.installe

$(VENV)/.installe: requirements.txt pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' || \
	{ echo "Il faut Python 3.11 ou plus : essayez « make PYTHON=python3.12 »."; exit 1; }
	$(PYTHON) -m venv $(VENV)
	@echo "Installation des dépendances…"
	$(BIN)/python -m pip install --quiet $$(grep '^uv==' requirements.txt)
	$(BIN)/uv pip install --quiet --python $(BIN)/python -r requirements.txt
	@touch $@
