"""Time the whole `detect` command on real speech, beside a BERT-base tagger on the same text."""

import argparse
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from bert_base import bert_words_per_second, in_8_bit_onnx, in_torch
from commands import run

import disfl_core
from disfl_core.models.threads import usable_cores
from disfl_core.transcript.words import plain_form

WINDOW, BATCH, EVERY, RUNS = 96, 8, 25, 3


def report(title: str, files: list[Path], names: list[str], taggers: dict) -> None:
    """BERT gets windows that do not overlap, and only another sample of them in each run."""
    turns = [line.split() for file in files for line in file.read_text("utf-8").splitlines()]
    words = sum(map(len, turns))
    windows = [" ".join(own[at : at + WINDOW]) for own in turns for at in range(0, len(own), WINDOW)]
    berts = {
        kind: median(bert_words_per_second(windows[at::EVERY], batch=BATCH, tagger=one) for at in range(RUNS))
        for kind, one in taggers.items()
    }
    print(f"{title}: {words:,} words. BERT-base:", *(f"{kind} {speed:,.0f} words/s" for kind, speed in berts.items()))
    for name in names:
        seconds, memory = map(
            median, zip(*(run("detect", *files, "--model", name, "--to", "clean") for _ in range(RUNS)), strict=True)
        )
        ratios = ", ".join(f"{words / seconds / speed:.1f} times {kind}" for kind, speed in berts.items())
        print(f"  {name}: {seconds:.1f} s, {memory:.2f} GB, {words / seconds:,.0f} words/s, {ratios}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpora", type=Path, required=True, help="the folder that holds real-speech")
    parser.add_argument("--model", nargs="+", default=["transformer", "open"])
    options = parser.parse_args()
    files = sorted((options.corpora / "real-speech" / "edited").glob("*.verbatim.txt"))
    taggers = {"fp32": in_torch(), "8-bit": in_8_bit_onnx()}
    print(f"{usable_cores()} cores; the median of {RUNS} runs")
    report("Whole turns", files, options.model, taggers)
    forms = (plain_form(word) for talk in disfl_core.read(*files) for turn in talk.turns for word in turn.words)
    with TemporaryDirectory() as folder:
        line = Path(folder, "line.txt")
        line.write_text(" ".join(form.rstrip("-") for form in forms if form), "utf-8")
        report("One line without punctuation", [line], options.model, taggers)


if __name__ == "__main__":
    main()
