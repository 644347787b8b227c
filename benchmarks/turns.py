"""Time the whole `detect` command on turns of real speech, beside a BERT-base tagger on the same text."""

import argparse
from pathlib import Path

from bert_base import bert_words_per_second
from commands import run

from disfl_core.models.threads import usable_cores

WINDOW, BATCH, EVERY = 96, 8, 25


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpora", type=Path, required=True, help="the folder that holds real-speech")
    parser.add_argument("--model", nargs="+", default=["transformer", "open"])
    options = parser.parse_args()
    files = sorted((options.corpora / "real-speech" / "edited").glob("*.verbatim.txt"))
    turns = [line for file in files for line in file.read_text("utf-8").splitlines()]
    words = sum(len(turn.split()) for turn in turns)
    timings = {name: run("detect", *files, "--model", name, "--to", "clean") for name in options.model}
    windows = [" ".join(own[at : at + WINDOW]) for own in map(str.split, turns) for at in range(0, len(own), WINDOW)]
    bert = bert_words_per_second(windows[::EVERY], batch=BATCH)
    print(f"{usable_cores()} cores, {words:,} words. BERT-base: {bert:,.0f} words/s")
    for name, (seconds, memory) in timings.items():
        speed = words / seconds
        print(f"{name}: {seconds:.1f} s, {memory:.2f} GB, {speed:,.0f} words/s, {speed / bert:.1f} times BERT-base")


if __name__ == "__main__":
    main()
