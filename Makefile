PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt

# The pinned packages have no builds for other Pythons, or for Intel Macs.
CHECK_SUPPORTED := import platform, sys; \
	intel_mac = (sys.platform, platform.machine()) == ("darwin", "x86_64"); \
	supported = (3, 11) <= sys.version_info < (3, 15) and not intel_mac; \
	sys.exit(0 if supported else "Antilang needs Python 3.11 to 3.14 (set PYTHON), and does not run on Intel Macs.")

.PHONY: run demo playground test lint wheel-check

run: $(VENV)/.installed
	@$(BIN)/antilang run

demo: $(VENV)/.installed
	@$(BIN)/antilang generate "This is " --bottom-k 5 --max-new-tokens 50 --output output.txt

playground: $(VENV)/.installed-playground
	@$(BIN)/python -m bot.playground

# Two processes of one thread each finish much sooner than one of two.
test: $(VENV)/.installed-dev
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2

lint: $(VENV)/.installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/deptry .

wheel-check:
	PYTHON=$(PYTHON) .ci/wheel-check

# TORCH_INDEX picks another build of torch, such as the much smaller CPU-only one.
$(VENV)/.installed: pyproject.toml setup.py constraints.txt $(wildcard antilang/engine/*.[ch])
	@$(PYTHON) -c '$(CHECK_SUPPORTED)'
	@echo "Installing into $(VENV). The first time takes a few minutes."
	$(PYTHON) -m venv $(VENV)
	$(if $(TORCH_INDEX),$(INSTALL) --no-deps --index-url $(TORCH_INDEX) torch)
	$(INSTALL) --editable .
	@touch $@

$(VENV)/.installed-%: $(VENV)/.installed
	$(INSTALL) --editable '.[$*]'
	@touch $@
