PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/.installed

.PHONY: run test lint scripts

run: $(INSTALLED)
	$(BIN)/disfl app $(ARGS)

test: $(INSTALLED)-dev lint scripts
	$(BIN)/pytest $(ARGS)

lint: $(INSTALLED)-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# The types, style and unit tests of the JavaScript. Only this needs Node.js, 20 or newer.
scripts: node_modules/.installed
	npm test

node_modules/.installed: package-lock.json
	npm ci
	touch $@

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
TRAIN = $(BIN)/disfl train $(CORPORA)/swda --no-compare
HELD_OUT = --hold-out $(shell cat benchmarks/sample_calls.txt)
WRITTEN = --prose $(CORPORA)/prose --disfl-qa $(CORPORA)/disfl-qa/train.json

retrain-pointer: EXTRAS = --tagged $(CORPORA)/switchboard-sample/tagged
retrain-%: $(INSTALLED)-dev
	$(TRAIN) --model $* $(EXTRAS) -o runs/$*

# The transformer's three runs. One that is finished is passed over, and one that was stopped goes on.
retrain-transformer: runs/teacher.done runs/first.done
	$(TRAIN) $(HELD_OUT) $(WRITTEN) --start runs/first --teacher runs/teacher --unlabelled $(CORPORA)/ami --epochs 5 \
		--set learning_rate=1.5e-4 --set masking=0.03 --set averaged_epochs=1 --set fluent_share=0.35 -o runs/transformer

runs/teacher.done: | $(INSTALLED)-dev
	$(TRAIN) $(HELD_OUT) --model transformer --set encoder=FacebookAI/roberta-base --epochs 2 \
		--set learning_rate=2.4e-4 --set warmup=0.06 --set batch_words=1200 -o runs/teacher
	touch $@

runs/first.done: | $(INSTALLED)-dev
	$(TRAIN) $(HELD_OUT) $(WRITTEN) --model transformer --set 'exits=[2,4,8]' -o runs/first
	touch $@
