"""Time the models through the command line, beside a BERT-base tagger in the same run."""

import argparse
import platform
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from bert_base import bert_words_per_second
from commands import run

import disfl_core
from disfl_core import models
from disfl_core.evaluation.protocols import PROTOCOLS
from disfl_core.models.card import Card, Speed
from disfl_core.models.threads import usable_cores

BERT_BATCH, BERT_EVERY = 32, 10


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpora", type=Path, required=True, help="the folder that holds swda")
    parser.add_argument("--record", metavar="MACHINE", help="write each speed to its card, naming this machine")
    options = parser.parse_args()
    print(f"{usable_cores()} cores, {platform.machine()}")
    print(f"disfl --help: {median(run('--help')[0] for _ in range(5)):.2f} s (target 0.3)")
    cold = median(run("detect", "-", given="so the the end")[0] for _ in range(5))
    print(f"one sentence, cold: {cold:.2f} s (target 1)")
    calls = [call for split in ("dev", "test") for call in disfl_core.read(options.corpora / "swda", split=split)]
    lines = [unit.text for call in calls for unit in PROTOCOLS["words"].given(call).units]
    words = sum(len(line.split()) for line in lines)
    timings = {}
    with TemporaryDirectory() as folder:
        units = Path(folder, "units.txt")
        units.write_text("\n".join(lines))
        for name in models.bundled_models():
            timings[name] = run("detect", units, "--lines", "--model", name, "--to", "jsonl")
    bert = bert_words_per_second(lines[::BERT_EVERY], batch=BERT_BATCH)
    print(f"{words:,} words. BERT-base: {bert:,.0f} words/s")
    for name, (seconds, memory) in timings.items():
        speed = words / seconds
        print(f"{name}: {seconds:.1f} s, {memory:.2f} GB, {speed:,.0f} words/s, {speed / bert:.1f} times BERT-base")
        if options.record:
            card = Card.read(models.checkpoint_folder(name))
            card.speed = Speed(round(speed, -2), options.record)
            card.write(models.checkpoint_folder(name))


if __name__ == "__main__":
    main()
