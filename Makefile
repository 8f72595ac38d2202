PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt

.PHONY: run demo test lint

run: $(VENV)/.installed
	@$(BIN)/antilang run

demo: $(VENV)/.installed
	@$(BIN)/antilang generate "This is " --bottom-k 5 --max-new-tokens 50 --output output.txt

test: $(VENV)/.installed-dev
	$(BIN)/pytest

lint: $(VENV)/.installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

# TORCH_INDEX picks another build of torch, such as the much smaller CPU-only one.
$(VENV)/.installed: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Antilang needs Python 3.11 or later: set PYTHON.")'
	@echo "Installing into $(VENV). The first time takes a few minutes."
	$(PYTHON) -m venv $(VENV)
	$(if $(TORCH_INDEX),$(INSTALL) --no-deps --index-url $(TORCH_INDEX) torch)
	$(INSTALL) --editable .
	@touch $@

$(VENV)/.installed-dev: $(VENV)/.installed
	$(INSTALL) --editable '.[dev]'
	@touch $@
