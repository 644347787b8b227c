PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/.installed

.PHONY: run test lint

run: $(INSTALLED)
	$(BIN)/disfl app $(ARGS)

test: $(INSTALLED)-dev lint
	$(BIN)/pytest $(ARGS)

lint: $(INSTALLED)-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# torch is pinned and goes first: left to a range, pip may take a CUDA build of several GB.
$(INSTALLED): requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install torch==2.13.0
	$(BIN)/pip install -e .
	touch $@

$(INSTALLED)-dev: $(INSTALLED)
	$(BIN)/pip install -e ".[dev,train]"
	touch $@

# Train a bundled model again, into runs/: make retrain-transformer CORPORA=folder
retrain-transformer: EXTRAS = --prose $(CORPORA)/prose --disfl-qa $(CORPORA)/disfl-qa/train.json \
	--hold-out $(shell cat benchmarks/sample_calls.txt)
retrain-pointer: EXTRAS = --tagged $(CORPORA)/switchboard-sample/tagged
retrain-%: $(INSTALLED)-dev
	$(BIN)/disfl train $(CORPORA)/swda --model $* $(EXTRAS) -o runs/$*
