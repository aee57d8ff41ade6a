PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: demo test lint installs docs benchmark

# In a terminal it goes on to the web pages, until Ctrl-C.
demo: $(VENV)/.demo
	$(BIN)/penchant demo $$([ -t 2 ] || echo --once)

test: $(VENV)/.dev
	$(BIN)/pytest -n auto

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# The demo runs from pipx, a wheel, an sdist and a git install of the last commit.
installs:
	PYTHON=$(PYTHON) sh .ci/installs

docs: $(VENV)/.dev
	$(BIN)/python -m tests.commands_page

benchmark: $(VENV)/.benchmark
	$(BIN)/python -m benchmarks.mail
	$(BIN)/python -m benchmarks.search --clicks
	$(BIN)/python -m benchmarks.experiments
	$(BIN)/python -m benchmarks.study
	$(BIN)/python -m benchmarks.survey
	$(BIN)/python -m benchmarks.keyphrases
	$(BIN)/python -m benchmarks.topics
	$(BIN)/python -m benchmarks.experts
	$(BIN)/python -m benchmarks.peers
	$(BIN)/python -m benchmarks.growth
	$(BIN)/python -m benchmarks.scaling
	$(BIN)/python -m benchmarks.soak
	$(BIN)/python -m benchmarks.faults

$(VENV)/.demo $(VENV)/.dev $(VENV)/.benchmark: $(VENV)/.%: pyproject.toml
	test -x $(BIN)/python || $(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --editable '.[$*]'
	touch $@
