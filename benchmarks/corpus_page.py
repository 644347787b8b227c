"""Time the Corpus page's tables on Switchboard, and what the Train page does before its process takes over."""

import argparse
import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import disfl_core
from disfl_core.corpora.description import describe
from disfl_core.runs.job import write_plan
from disfl_core.runs.plan import make_plan


def report(measure: str, target: float, work: Callable[[], object]) -> None:
    began, cpu = time.perf_counter(), time.process_time()
    work()
    print(f"{measure}: {time.perf_counter() - began:.2f} s, CPU {time.process_time() - cpu:.2f} s (target {target} s)")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpora", type=Path, required=True, help="the folder that holds swda")
    swda = parser.parse_args().corpora / "swda"
    dev = disfl_core.read(swda, split="dev")
    report("describe the dev split", 1, lambda: describe(dev))
    train = disfl_core.read(swda, split="train")
    report("describe the train split", 15, lambda: describe(train))
    report("plan a run on the train split", 1, lambda: make_plan(train))
    plan = make_plan(train)
    with TemporaryDirectory() as folder:
        report("hand that run its data", 5, lambda: write_plan(plan, Path(folder)))


if __name__ == "__main__":
    main()
