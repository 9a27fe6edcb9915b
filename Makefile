PYTHON ?= python3
VENV ?= .venv
BIN := $(abspath $(VENV))/bin
READY := $(VENV)/.installed
PEERS ?= .venv-peers
TEXT ?= .venv-text

# Notebook kernels and subprocesses must find this environment and this checkout first.
export PATH := $(BIN):$(PATH)
export PYTHONPATH := $(CURDIR)

# A worker for each core, with one thread each. tests/conftest.py groups and orders the tests.
PYTEST := OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/python -m pytest \
	--numprocesses=auto --maxprocesses=8 --dist=loadgroup --no-loadscope-reorder

.PHONY: book test pytest test-text quick lint edit chapter export mutations results bench picture data lab links lock clean

book: $(READY)
	$(BIN)/python -m tools.book

test: $(READY)
	$(MAKE) --no-print-directory --keep-going --jobs=2 lint pytest

pytest: $(READY)
	$(PYTEST)

test-text: $(TEXT)/.installed
	$(TEXT)/bin/python -m pytest -p no:cacheprovider --noconftest tests/cli/embedding_checks.py tests/book/torch_checks.py

quick: $(READY)
	$(PYTEST) -m "not slow"

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

edit: $(READY)
	$(BIN)/python -m tools.notebooks edit $(NB)

export: $(READY)
	$(BIN)/python -m tools.notebooks export $(NB)

chapter: export
	$(BIN)/python -m tools.book $(NB)

mutations: $(READY)
	$(BIN)/python -m tools.mutations $(NB)

links: $(READY)
	$(BIN)/python -m tools.book --links

results: $(READY)
	$(BIN)/python -m tools.results $(NB)

bench: $(READY) $(PEERS)/.installed
	PEERS_PYTHON=$(abspath $(PEERS))/bin/python $(BIN)/python -m benchmarks.run $(SUITE)

picture: $(READY)
	$(BIN)/python -m tools.picture

data: $(READY)
	$(BIN)/python -c "from ldl_book import datasets; datasets.fetch_all()"
	$(BIN)/python -c "from ldl_book.teaching import embeddings; embeddings.embed_all()"

lab: $(READY)
	$(BIN)/jupyter lab --LabApp.app_settings_dir=$(CURDIR)/tools/lab nbs

lock:
	uv pip compile --quiet pyproject.toml --extra dev --universal --python-version 3.11 \
		--no-header --no-annotate --output-file requirements.lock

clean:
	rm -rf _build dist

$(READY): requirements.lock pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or newer is needed: make PYTHON=python3.11")'
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --requirement requirements.lock
	$(BIN)/python -m pip install --quiet --no-deps --editable .
	touch $@

$(PEERS)/.installed: benchmarks/peers.txt
	$(PYTHON) -m venv $(PEERS)
	$(PEERS)/bin/python -m pip install --quiet --requirement $<
	touch $@

# PyTorch is large, so the text extra is tested in an environment of its own.
$(TEXT)/.installed: pyproject.toml
	$(PYTHON) -m venv $(TEXT)
	$(TEXT)/bin/python -m pip install --quiet torch==2.13.0 pytest --editable ".[text]"
	touch $@
