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
SPEECH = $(CORPORA)/real-speech
LOOKALIKES = disfl_core/training/data/lookalikes.txt
# A file that is named again is drawn again in each epoch.
INVENTED = $(SPEECH)/invented.txt $(SPEECH)/invented.txt $(foreach n,1 2 3 4 5,$(LOOKALIKES))
QUESTIONS = --disfl-qa $(CORPORA)/disfl-qa/train.json

retrain-pointer: EXTRAS = --tagged $(CORPORA)/switchboard-sample/tagged
retrain-%: install-dev
	$(TRAIN) --model $* $(EXTRAS) -o runs/$*

retrain-transformer: install-dev runs/first
	$(TRAIN) $(HELD_OUT) --start runs/first --prose $(CORPORA)/prose $(QUESTIONS) \
		--passages $(SPEECH)/train $(INVENTED) --dev-passages $(SPEECH)/dev --epochs 2 --set learning_rate=1e-4 \
		--set masking=0.04 --set averaged_epochs=0.4 --set gold_share=0.55 \
		--about checkpoints/transformer.toml -o runs/transformer

# It goes on from the transformer of release 0.2.0, which that release's Makefile trains.
runs/first:
	mkdir -p $@
	git archive e4b9bdc:checkpoints/transformer | tar -x -C $@

# No Switchboard, Oyez, ICSI or Brown, not even to steer by.
retrain-open: install-dev
	$(BIN)/disfl train $(CORPORA)/ami --no-compare --model transformer $(QUESTIONS) \
		--prose $(addprefix $(CORPORA)/prose/,addresses.txt novels.txt) \
		--passages $(addprefix $(SPEECH)/train/,podcast.txt earnings.txt clinic.txt) $(INVENTED) \
		--dev-passages $(addprefix $(SPEECH)/dev/,podcast.txt earnings.txt) --epochs 2 --set layers=8 --set 'exits=[2,4]' \
		--set batch_words=800 --set masking=0.02 --set averaged_epochs=0.3 --set fluent_share=0.3 --set learning_rate=2.5e-4 \
		--set most_lost=1.3 --about checkpoints/open.toml -o runs/open
