PYTHON ?= python3
BIN := .venv/bin
INSTALL = $(PYTHON) tools/install.py $(addprefix --torch=,$(TORCH)) $(WITH)

.PHONY: run test lint scripts install install-dev lock

run: install
	$(BIN)/disfl app $(ARGS)

# Each worker takes whole files, which share their servers, and one thread, or PyTorch's would fight for the cores.
test: install-dev lint scripts
	OMP_NUM_THREADS=1 $(BIN)/pytest -n auto --maxprocesses 4 --dist loadfile --no-loadscope-reorder $(ARGS)

lint: install-dev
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

# WITH=train,tune,postgres adds extras. TORCH=cuda takes PyTorch's GPU build on Linux. Both are remembered.
install:
	@$(INSTALL)

install-dev:
	@$(INSTALL) dev

# After a change to requirements.txt or an extra. Other versions stay, unless ARGS=--upgrade.
lock: | $(BIN)/uv
	$(BIN)/uv pip compile pyproject.toml --extra dev --universal --python-version 3.11 --fork-strategy fewest \
		--refresh-package disfl --no-annotate --custom-compile-command "make lock" --quiet -o requirements.lock $(ARGS)

$(BIN)/uv:
	@$(INSTALL) dev

# Train a bundled model again, into runs/: make retrain-transformer CORPORA=folder
TRAIN = $(BIN)/disfl train $(CORPORA)/swda --no-compare
HELD_OUT = --hold-out $(shell cat benchmarks/sample_calls.txt)
WRITTEN = --prose $(CORPORA)/prose --disfl-qa $(CORPORA)/disfl-qa/train.json

retrain-pointer: EXTRAS = --tagged $(CORPORA)/switchboard-sample/tagged
retrain-%: install-dev
	$(TRAIN) --model $* $(EXTRAS) -o runs/$*

# The transformer's three runs. One that is finished is passed over, and one that was stopped goes on.
retrain-transformer: runs/teacher.done runs/first.done
	$(TRAIN) $(HELD_OUT) $(WRITTEN) --start runs/first --teacher runs/teacher --unlabelled $(CORPORA)/ami --epochs 5 \
		--set learning_rate=1.5e-4 --set masking=0.03 --set averaged_epochs=1 --set fluent_share=0.35 -o runs/transformer

runs/teacher.done: | install-dev
	$(TRAIN) $(HELD_OUT) --model transformer --set encoder=FacebookAI/roberta-base --epochs 2 \
		--set learning_rate=2.4e-4 --set warmup=0.06 --set batch_words=1200 -o runs/teacher
	touch $@

runs/first.done: | install-dev
	$(TRAIN) $(HELD_OUT) $(WRITTEN) --model transformer --set 'exits=[2,4,8]' -o runs/first
	touch $@
