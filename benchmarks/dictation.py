"""Time the answer to each line that is piped into a running `disfl detect - --lines`."""

import argparse
import subprocess
import time
from pathlib import Path
from statistics import median, quantiles

from commands import DISFL

import disfl_core

SENTENCES, FEWEST_WORDS, MOST_WORDS = 400, 6, 30

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--corpora", type=Path, required=True, help="the folder that holds gum")
talks = disfl_core.read(*sorted((parser.parse_args().corpora / "gum").glob("*.conllu")))
lines = [unit.text for talk in talks for unit in talk.units if FEWEST_WORDS <= unit.word_count <= MOST_WORDS]
command = [DISFL, "detect", "-", "--lines", "--to", "clean"]
with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as process:
    waits = []
    for line in lines[: SENTENCES + 1]:
        began = time.perf_counter()
        process.stdin.write(f"{line}\n".encode())
        process.stdout.readline()
        waits.append(1000 * (time.perf_counter() - began))
start, *waits = waits
print(f"The first line, with the command's start: {start:.0f} ms")
print(f"{len(waits)} more: median {median(waits):.1f} ms, 95th percentile {quantiles(waits, n=20)[-1]:.1f} ms")
print(f"The slowest: {max(waits):.1f} ms (target 30)")
