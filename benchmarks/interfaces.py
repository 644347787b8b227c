"""Time each feature through the library, the command and the app, on a sentence, an interview and a million words.

The text is AMI's and GUM's, repeated to fill the largest size. Nothing is cached from one measure to the next.
"""

import argparse
import json
import os
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp
from typing import NamedTuple

from browser import RunningApp, menu, new_page, open_path, settle, waited
from commands import run
from playwright.sync_api import Page

import disfl_core
from disfl_core.analysis import evaluate
from disfl_core.annotation.agreement import agreement
from disfl_core.annotation.lining_up import lined_up
from disfl_core.annotation.suspects import rank_suspects
from disfl_core.corpora.description import describe
from disfl_core.evaluation.protocols import PROTOCOLS
from disfl_core.formats import write_bytes
from disfl_core.transcript import Transcript
from disfl_core.workspace import FOLDER_VARIABLE


class Files(NamedTuple):
    gold: Path
    text: Path
    one_line: Path


def documents(corpus: list[Transcript], words: int) -> Iterator[Transcript]:
    if not words:
        yield Transcript.of_units(
            "one", [next(unit for unit in corpus[0].units if unit.repairs and unit.word_count > 9)]
        )
    for number, transcript in enumerate(cycle(corpus)):
        if words <= 0:
            return
        yield replace(transcript, name=f"talk-{number}")
        words -= transcript.word_count


def written(gold: list[Transcript], folder: Path) -> Files:
    files = Files(folder / "gold.jsonl", folder / "talk.txt", folder / "line.txt")
    files.gold.write_bytes(write_bytes(gold, "jsonl"))
    files.text.write_text("\n".join(unit.text for one in gold for unit in PROTOCOLS["raw"].view(one).units))
    files.one_line.write_text(" ".join(unit.text for one in gold for unit in PROTOCOLS["words"].view(one).units))
    return files


def fresh_workspace(files: Files) -> Path:
    os.environ[FOLDER_VARIABLE] = mkdtemp(dir=files.gold.parent)
    return Path(os.environ[FOLDER_VARIABLE])


def in_library(files: Files, skipped: list[str]) -> Iterator[tuple[str, str]]:
    model, gold = disfl_core.load(), disfl_core.read(files.gold)
    features: dict[str, Callable[[], object]] = {
        "detect": lambda: model.detect(files.text.read_text()),
        "convert": lambda: [write_bytes([one], "dff") for one in disfl_core.read(files.gold)],
        "evaluate": lambda: evaluate(gold, models=["transformer"]).scores(),
        "suspects": lambda: rank_suspects(gold, model),
        "agreement": lambda: agreement(lined_up({"first": gold, "second": gold})),
        "describe": lambda: describe(gold),
    }
    for name, work in features.items():
        if name in skipped:
            continue
        fresh_workspace(files)
        began = time.perf_counter()
        work()
        yield name, f"{time.perf_counter() - began:.2f} s"


def by_command(files: Files, skipped: list[str]) -> Iterator[tuple[str, str]]:
    for name, arguments in {
        "detect": ("detect", files.text, "--to", "jsonl"),
        "detect, one line": ("detect", files.one_line, "--to", "jsonl"),
        "convert": ("convert", files.gold, "--to", "dff", "-o", f"{files.gold.parent}/out/"),
        "evaluate": ("evaluate", files.gold),
        "suspects": ("suspects", files.gold),
        "agreement": ("agreement", files.gold, files.gold),
    }.items():
        if name in skipped:
            continue
        fresh_workspace(files)
        yield name, "{:.2f} s, {:.2f} GB".format(*run(*arguments))


def _app_steps(page: Page, files: Files) -> Iterator[tuple[str, tuple[float, float]]]:
    page.get_by_text("Open files").click()
    yield "detect", open_path(page, files.text)
    page.get_by_role("button", name="Close").click()
    waited(menu(page, "Error analysis"))
    page.get_by_role("button", name="Gold files").click()
    yield "evaluate", open_path(page, files.gold)
    page.keyboard.press("Escape")
    yield "describe", waited(menu(page, "Corpus"))
    waited(menu(page, "Annotate"))
    yield "annotate", waited(page.get_by_role("button", name="document", exact=False).last)


def in_app(files: Files, skipped: list[str]) -> Iterator[tuple[str, str]]:
    workspace = fresh_workspace(files)
    (workspace / "annotator.json").write_text(json.dumps({"name": "benchmark"}))
    with RunningApp(workspace) as app, new_page() as page:
        page.goto(app.url)
        page.wait_for_function("document.querySelector('.clean')")
        settle(page)
        for name, (sign, end) in islice(_app_steps(page, files), 1 if "evaluate" in skipped else None):
            yield name, f"{end:.2f} s" + f", bar at {sign:.2f} s" * (sign < end)


INTERFACES = {"library": in_library, "command": by_command, "app": in_app}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpora", type=Path, required=True, help="the folder that holds ami and gum")
    parser.add_argument(
        "--words", type=int, nargs="+", default=[0, 10_000, 100_000, 1_000_000], help="0 is one sentence"
    )
    parser.add_argument("--interfaces", nargs="+", choices=INTERFACES, default=list(INTERFACES))
    parser.add_argument(
        "--skip", nargs="+", default=[], metavar="FEATURE", help="in the app, evaluate and all after it"
    )
    options = parser.parse_args()
    corpus = disfl_core.read(options.corpora / "ami", *sorted((options.corpora / "gum").glob("*.conllu")))
    for size in options.words:
        with TemporaryDirectory() as scratch:
            chosen = list(documents(corpus, size))
            words, given = sum(one.word_count for one in chosen), written(chosen, Path(scratch))
            for interface in options.interfaces:
                for feature, figures in INTERFACES[interface](given, options.skip):
                    print(f"{words:>9,} words  {interface:<8} {feature:<17} {figures}", flush=True)
