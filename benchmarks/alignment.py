"""Time the scoring of one long text against about 20,000 words of Switchboard dev, with more and more words changed."""

import argparse
import random
import resource
import time
from pathlib import Path

import disfl_core
from disfl_core.evaluation.gold import Gold
from disfl_core.evaluation.prediction_files import Predictions, system_from_files
from disfl_core.evaluation.protocols import PROTOCOLS
from disfl_core.transcript import in_groups

WORDS = 20_000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("swda", type=Path)
    calls = next(in_groups(disfl_core.read(parser.parse_args().swda, split="dev"), WORDS))
    chance = random.Random(0)
    for share in (0, 0.15, 0.6):
        gold = Gold(calls, PROTOCOLS["words"])
        kept = [word for unit in gold.units for word, edited in zip(unit.words, unit.edited, strict=True) if not edited]
        text = " ".join(chance.choice(kept) if chance.random() < share else word for word in kept)
        start = time.process_time()
        system_from_files("text", Predictions("text", (("text.txt", text.encode()),)), gold)
        seconds, megabytes = time.process_time() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
        print(f"{gold.word_count:,} words, {share:.0%} changed: {seconds:.2f} s of CPU, {megabytes} MB at the peak")


if __name__ == "__main__":
    main()
