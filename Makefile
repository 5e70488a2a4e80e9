# Each target creates .venv on first use. Pass options in ARGS:
#   make run ARGS="5.5 5.6 -p seed 3"

PYTHON ?= python3
PY := .venv/bin/python
MELONNET := $(PY) -m melonnet.workbook
READY := .venv/.installed
RECENT := import sys; sys.exit(sys.version_info < (3, 11))
IN_PLACE := $(and $(realpath $(PY)),$(shell pwd -P | cmp -s - $(READY) && echo yes))

# Whatever the locale, Python must be able to decode this folder's name.
export PYTHONUTF8 := $(shell pwd | iconv -f UTF-8 -t UTF-8 >/dev/null 2>&1 && echo 1)

.PHONY: help setup lab progress update reset edit run handouts test bench refresh catalogs

help:
	@echo "make lab       open your own copy of the workbook in JupyterLab"
	@echo "make progress  show which of your answers are right"
	@echo "make update    bring your copy up to date, keeping your work"
	@echo "make reset     start an exercise again: make reset ARGS=5.3"
	@echo "make run       execute the notebooks into build/runs/"
	@echo "make handouts  write offline HTML into build/handouts/"
	@echo "make test      lint, type-check, test, and check every notebook"
	@echo "make bench     install the peers and compare speeds"
	@echo "make edit      open notebooks/ itself in JupyterLab (for maintainers)"
	@echo "make refresh   rewrite the notebooks' stored outputs (for maintainers)"
	@echo "make catalogs  bring the translations' catalogs up to date (for maintainers)"
	@echo "make setup     only create .venv"

setup: $(READY)

lab progress update reset run handouts: $(READY)
	$(MELONNET) $@ $(ARGS)

edit: $(READY)
	$(MELONNET) lab --source $(ARGS)

# Tests run a process per core, and BLAS threads on top of that would only collide.
test: $(READY)
	$(PY) -m ruff check
	$(PY) -m ruff format --check
	$(PY) -m mypy
	OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(PY) -m pytest -q -n auto --maxprocesses 4 --dist loadfile
	$(MELONNET) run --strict --out build/test-runs
	$(PY) -m pytest -q --nbval --nbval-current-env notebooks

bench: $(READY)
	$(PY) -m pip install -q -c requirements.txt -e ".[bench]"
	$(PY) -m benchmarks $(ARGS)

refresh: $(READY)
	$(PY) -m melonnet.workbook.refresh $(ARGS)

catalogs: $(READY)
	$(PY) -m melonnet.workbook.translation.extract

# The marker is written last, so the next make repeats an install that failed. It also
# does so if .venv has lost its interpreter, or the clone has been moved or copied.
$(READY): requirements.txt pyproject.toml $(if $(IN_PLACE),,out-of-place)
	@rm -f $@
	@$(PY) -c 'import pip; $(RECENT)' 2>/dev/null || { \
	  "$(PYTHON)" -c '$(RECENT)' 2>/dev/null || { \
	    echo "melonnet needs Python 3.11 or later, but $(PYTHON) is $$("$(PYTHON)" -V 2>&1 || true)."; \
	    echo "Name a newer one: make $(MAKECMDGOALS) PYTHON=python3.12"; exit 1; } >&2; \
	  "$(PYTHON)" -m venv --clear .venv || { \
	    echo "Could not create .venv. On Debian or Ubuntu, install python3-venv and run make again."; exit 1; } >&2; }
	@echo "Installing the packages into .venv. The first time, this takes a few minutes."
	@$(PY) -m pip install -q --disable-pip-version-check -r requirements.txt -e . || { \
	  echo "The install failed: pip's reason is above. Mend that and run make again."; exit 1; } >&2
	@pwd -P > $@

.PHONY: out-of-place
