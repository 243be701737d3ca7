PYTHON ?= python3
CONDA ?= micromamba
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt
# The tests start hundreds of processes, which would each compile every module again.
unexport PYTHONDONTWRITEBYTECODE
# torch crawls when its threads must share a core.
PYTEST := OMP_NUM_THREADS=1 $(BIN)/pytest
FORMAT_CSS := $(BIN)/css-beautify --indent-size 2 --end-with-newline --space-around-combinator
BENCHMARKS ?= evaluating replaying_conversations proving reproving hard_proofs diagnosis reliance storing searching \
	serving gateway slow_reader year word_facts number_facts starters asking suspects watching notifying trials \
	reading_speed reading_quality teaching_quality reading_archive calibration_quality policy_reading turns
# The app's tests that lean most on the database: locks, triggers, JSON lookups and searches.
ON_POSTGRESQL ?= $(patsubst %,tests/app/test_%.py,filtered_cases finding_cases forms_act_once gateway \
	jobs queue sign_off case_memory text_index)

.PHONY: demo cpu-only test test-sqlite test-concurrency test-slow test-marked-slow test-postgresql lint bench \
	litellm oidc-provider

demo: .venv/.product
	$(BIN)/guardapp demo

# Makes .venv with conda-forge's CPU build of torch, which pip then keeps in place of PyPI's.
cpu-only:
	@test ! -e .venv || { echo "There is a .venv already. Delete it first."; exit 1; }
	$(CONDA) create --yes --prefix "$(CURDIR)/.venv" --override-channels --channel conda-forge \
		python=3.11 pip pytorch-cpu=$$(sed -n 's/^torch==//p' constraints.txt)

test: test-sqlite test-concurrency

# Two files at a time, the slow ones first.
test-sqlite: .venv/.test
	$(PYTEST) --numprocesses 2 --dist loadfile --no-loadscope-reorder -m 'not slow'

test-concurrency: .venv/.test
	GUARDAPP_TEST_POSTGRESQL=1 $(PYTEST) -p no:cacheprovider tests/postgresql

test-slow: test-marked-slow test-postgresql

test-marked-slow: .venv/.test litellm oidc-provider
	$(PYTEST) -p no:cacheprovider --numprocesses 2 --dist loadfile --no-loadscope-reorder -m slow

# Who may reach a route does not depend on the database, so one role is enough here.
test-postgresql: .venv/.test
	GUARDAPP_TEST_POSTGRESQL=1 $(PYTEST) -p no:cacheprovider $(ON_POSTGRESQL) \
		-m 'not slow' -k 'not test_each_role or author'

lint: .venv/.test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/python -m djlint --check templates
	for sheet in static/*.css; do $(FORMAT_CSS) $$sheet | diff -u $$sheet - || exit 1; done
	GUARDAPP_DATA=.venv/mypy-data $(BIN)/mypy
	$(BIN)/lint-imports --no-cache

bench: .venv/.bench
	for name in $(BENCHMARKS); do $(BIN)/python -m tests.benchmarks.$$name || exit 1; done

# LiteLLM would downgrade transformers, so it has an environment of its own.
litellm: .venv/litellm/bin/litellm
.venv/litellm/bin/litellm: | $(BIN)/python
	$(PYTHON) -m venv .venv/litellm
	.venv/litellm/bin/python -m pip install --quiet --no-compile 'litellm[proxy]==1.108.22'

# The tests' sign-on provider fails on the version of Authlib that Guardapp uses.
oidc-provider: .venv/oidc-provider/bin/oidc-provider-mock
.venv/oidc-provider/bin/oidc-provider-mock: | $(BIN)/python
	$(PYTHON) -m venv .venv/oidc-provider
	.venv/oidc-provider/bin/python -m pip install --quiet --no-compile oidc-provider-mock==0.3.4 authlib==1.9.12

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Guardapp needs Python 3.11 or later: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv

.venv/.product: pyproject.toml constraints.txt | $(BIN)/python
	@echo "Installing Guardapp into .venv. The first time takes a few minutes."
	@echo "On Linux it downloads 2.7 GB of CUDA, unless you ran 'make cpu-only' first."
	$(INSTALL) --editable .
	@touch $@

.venv/.test: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --editable '.[test]'
	@touch $@ .venv/.product

.venv/.bench: .venv/.test
	$(INSTALL) --editable '.[bench]'
	@touch $@
