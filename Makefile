PYTHON ?= python3
BIN := .venv/bin
INSTALL = $(PYTHON) tools/install.py $(addprefix --torch=,$(TORCH)) $(WITH)

.PHONY: run test lint scripts install install-dev lock pictures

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

# The manual's pictures. This needs Chromium and espeak-ng.
pictures: install-dev
	$(BIN)/python docs/pictures/make.py $(ARGS)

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

# Each of the two transformers has a scout, which is trained first and on the same data.
FOR_RESEARCH = $(TRAIN) $(HELD_OUT) --prose $(CORPORA)/prose $(QUESTIONS) \
	--passages $(SPEECH)/train $(INVENTED) --dev-passages $(SPEECH)/dev
# No Switchboard, Oyez, ICSI or Brown, in training or in calibration.
FOR_ANY_USE = $(BIN)/disfl train $(CORPORA)/ami --no-compare $(QUESTIONS) \
	--prose $(addprefix $(CORPORA)/prose/,addresses.txt novels.txt) \
	--passages $(addprefix $(SPEECH)/train/,podcast.txt earnings.txt clinic.txt) $(INVENTED) \
	--dev-passages $(addprefix $(SPEECH)/dev/,podcast.txt earnings.txt)

runs/transformer-scout: | install-dev runs/transformer-earlier
	$(FOR_RESEARCH) --model scout --epochs 7 --teacher runs/transformer-earlier --unlabelled $(SPEECH)/unlabelled.txt -o $@

runs/open-scout: | install-dev
	$(FOR_ANY_USE) --model scout --epochs 6 -o $@

# Each goes on from its own earlier weights, which the Makefile of that commit trains.
runs/%-earlier:
	mkdir -p $@
	git archive 554ba5e:checkpoints/$* | tar -x -C $@

retrain-transformer: install-dev runs/transformer-earlier runs/transformer-scout
	$(FOR_RESEARCH) --start runs/transformer-earlier --scout runs/transformer-scout --epochs 2 \
		--set learning_rate=1e-4 --set batch_words=1200 --set masking=0.03 --set averaged_epochs=0.6 \
		--set start_weight=0.5 --about checkpoints/transformer.toml -o runs/transformer

retrain-open: install-dev runs/open-earlier runs/open-scout
	$(FOR_ANY_USE) --start runs/open-earlier --scout runs/open-scout --epochs 3 --set scout_weight=0.35 \
		--set learning_rate=1.8e-4 --set batch_words=1000 --set masking=0.05 --set averaged_epochs=0.7 \
		--set gold_share=0.7 --set gold_has_gaps=true --set most_lost=1.5 --about checkpoints/open.toml -o runs/open
