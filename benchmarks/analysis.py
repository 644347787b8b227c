"""Time the Error analysis page in Chromium on Switchboard's dev split, and weigh an analysis of all of it.

Six systems' predictions are put in the cache first. They are the gold with words flipped at random, because running
six models would take minutes and the cache is the same size whoever fills it.
"""

import argparse
import os
import random
import resource
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from browser import RunningApp, new_page
from playwright.sync_api import Page

import disfl_core
from disfl_core import models
from disfl_core.analysis import evaluate
from disfl_core.analysis.export.tables import TABLES, Choices
from disfl_core.analysis.systems import text_fates
from disfl_core.evaluation import bootstrap
from disfl_core.evaluation.gold import Document
from disfl_core.evaluation.prediction_cache import PredictionCache
from disfl_core.evaluation.protocols import PROTOCOLS
from disfl_core.evaluation.system import judge
from disfl_core.models.card import Card
from disfl_core.sample import read_sample
from disfl_core.transcript import Transcript
from disfl_core.transcript.brackets import bracketed
from disfl_core.transcript.gold import usable_as_gold

WORDS = PROTOCOLS["words"]
WITH_CHECKPOINTS = (
    "import pathlib, sys; from disfl_core import cli, models; models.CHECKPOINTS = pathlib.Path(sys.argv[1]); "
    "cli.main(sys.argv[2:])"
)


def show(measure: str, value: float, target: float, unit: str) -> None:
    print(f"{measure:<58}{value:>8.2f} {unit:<3} target {target:g}{'' if value <= target else '  MISSED'}", flush=True)


def seconds(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def fill_cache(transcripts: list[Transcript], checkpoints: Path) -> list[Path]:
    cards = [Card(name, name, {"stands_in_for": name}) for name in models.BUNDLED_MODELS]
    for card in cards:
        (checkpoints / card.name).mkdir(parents=True)
        card.write(checkpoints / card.name)
    chance = random.Random(0)
    for transcript in transcripts:
        document, arrays = Document.of(transcript, WORDS), None
        given = WORDS.given(transcript)
        fates = text_fates(document, WORDS, given, given)
        for card in cards:
            if arrays is None or transcript.split == "dev":
                units = []
                for unit, numbers in document.numbered():
                    flags = [flag != (chance.random() < (0.15 if flag else 0.005)) for flag in unit.edited]
                    probability = tuple((flag + chance.random()) / 2 for flag in flags)
                    units.append(replace(bracketed(unit, flags), places=tuple(numbers), probability=probability))
                arrays = judge(document, units) | fates
            PredictionCache(card.checkpoint_hash, WORDS.name).put(document, arrays)
    return [checkpoints / card.name for card in cards]


def until_listed(page: Page, action: Callable[[], object]) -> float:
    """From the action until the page has drawn another list of sentences."""
    heading = "document.querySelector('h3')?.innerText"
    before = page.evaluate(heading)
    taken = seconds(lambda: (action(), page.wait_for_function(f"old => {heading} !== old", arg=before, polling="raf")))
    page.wait_for_selector("[data-test-script-state=notRunning]")
    page.wait_for_timeout(500)
    return taken


def time_page(url: str, swda: Path) -> None:
    with new_page() as page:
        page.goto(f"{url}/error_analysis?" + "&".join(f"systems={name}" for name in models.BUNDLED_MODELS))
        page.wait_for_selector(".aligned")
        page.get_by_role("button", name="Gold files").click()
        path = page.get_by_label("Or a file or folder on this machine")
        path.fill(str(swda))
        page.wait_for_timeout(1500)
        show(
            "Open the dev split with six systems, reading included",
            until_listed(page, lambda: path.press("Enter")),
            2,
            "s",
        )
        page.keyboard.press("Escape")
        page.wait_for_timeout(1000)
        table = page.get_by_test_id("stDataFrame").first.bounding_box()
        assert table
        clicks = []
        for row in (1, 6, 2, 10, 8):
            # The grid ignores a click that comes in the same instant as the pointer.
            page.mouse.move(table["x"] + 30, table["y"] + 48 + 24 * row)
            page.wait_for_timeout(300)
            clicks.append(until_listed(page, lambda: (page.mouse.down(), page.mouse.up())))
        show("Click a cell, median", statistics.median(clicks), 0.3, "s")
        box, filters = page.get_by_label("Containing"), []
        for text in ("you know", "think", "the", "because", "they"):
            box.fill(text)
            filters.append(until_listed(page, lambda: box.press("Enter")))
        show("Filter by text, median", statistics.median(filters), 0.3, "s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpora", type=Path, required=True, metavar="DIR", help="the folder that holds swda/")
    swda = parser.parse_args().corpora.resolve() / "swda"
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["DISFL_WORKSPACE"] = workspace = f"{scratch}/workspace"
        whole = disfl_core.read(swda)
        checkpoints = Path(scratch, "checkpoints")
        folders = fill_cache(usable_as_gold([*whole, *read_sample()], "score against").transcripts, checkpoints)
        with RunningApp(workspace, (sys.executable, "-c", WITH_CHECKPOINTS, str(checkpoints))) as app:
            time_page(app.url, swda)

        dev = evaluate([one for one in whole if one.split == "dev"], folders)
        by_unit = dev.system().by_unit(dev.system().events)
        for name, rows in (
            ("conversations", bootstrap.grouped(by_unit, dev.gold.document_starts)[0]),
            ("units", by_unit),
        ):
            show(
                f"10,000 bootstrap samples over the dev split's {name}",
                seconds(lambda r=rows: bootstrap.intervals(r)),
                1,
                "s",
            )

        disfl_core.load("pointer").detect("the the end")
        everything = evaluate(whole, folders)
        for table in TABLES.values():
            table.frame(everything, Choices())
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
        show("Peak memory: all of SwDA, six systems, every table, torch", peak, 2, "GB")


if __name__ == "__main__":
    main()
