"""Time the whole `detect` command on turns of real speech, beside a BERT-base tagger on the same text."""

import argparse
import time
from pathlib import Path

from commands import run

from disfl_core.models.windows import usable_cores

WINDOW, BATCH, EVERY = 96, 8, 25


def bert_words_per_second(turns: list[str]) -> float:
    """fp32, in batches sorted by length, on a sample of windows that do not overlap. Loading it is not counted."""
    import torch
    from transformers import AutoTokenizer, BertConfig, BertForTokenClassification

    tokenizer = AutoTokenizer.from_pretrained("google-bert/bert-base-uncased")
    tagger = BertForTokenClassification(BertConfig()).eval()  # the weights' values do not change its speed
    windows = [words[at : at + WINDOW] for words in map(str.split, turns) for at in range(0, len(words), WINDOW)]
    sample = sorted(map(" ".join, windows[::EVERY]), key=lambda text: len(tokenizer.tokenize(text)))
    began = time.perf_counter()
    with torch.inference_mode():
        for start in range(0, len(sample), BATCH):
            tagger(**tokenizer(sample[start : start + BATCH], padding=True, return_tensors="pt"))
    return sum(len(text.split()) for text in sample) / (time.perf_counter() - began)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpora", type=Path, required=True, help="the folder that holds real-speech")
    parser.add_argument("--model", nargs="+", default=["transformer", "open"])
    options = parser.parse_args()
    files = sorted((options.corpora / "real-speech" / "edited").glob("*.verbatim.txt"))
    turns = [line for file in files for line in file.read_text("utf-8").splitlines()]
    words = sum(len(turn.split()) for turn in turns)
    timings = {name: run("detect", *files, "--model", name, "--to", "clean") for name in options.model}
    bert = bert_words_per_second(turns)
    print(f"{usable_cores()} cores, {words:,} words. BERT-base: {bert:,.0f} words/s")
    for name, (seconds, memory) in timings.items():
        speed = words / seconds
        print(f"{name}: {seconds:.1f} s, {memory:.2f} GB, {speed:,.0f} words/s, {speed / bert:.1f} times BERT-base")


if __name__ == "__main__":
    main()
