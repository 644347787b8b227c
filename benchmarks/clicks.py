"""Time clicks all over a warm app that has a split of SwDA open: each until its result, or until a progress bar."""

import argparse
import json
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from browser import RunningApp, menu, new_page, open_path, settle, waited
from playwright.sync_api import Locator, Page

from disfl_core.models import BUNDLED_MODELS

TARGET_SECONDS = 0.3


def tabs(page: Page, title: str) -> Iterator[tuple[str, Locator]]:
    first, *others = page.get_by_role("tab").all()
    for tab in [*others, first]:
        yield f"{title}: {tab.inner_text()}", tab


def clicks(page: Page) -> Iterator[tuple[str, Locator]]:
    yield "Error analysis", menu(page, "Error analysis")
    for name in BUNDLED_MODELS[1:]:
        if (pill := page.get_by_role("button", name=name, exact=True)).get_attribute("aria-pressed") != "true":
            yield f"Error analysis: add {name}", pill
    yield from tabs(page, "Error analysis")
    yield "Corpus", menu(page, "Corpus")
    yield from tabs(page, "Corpus")
    yield from ((title, menu(page, title)) for title in ("Annotate", "Models", "Train"))
    yield from (
        (f"Train: {source}", page.get_by_text(source, exact=True)) for source in ("Confirmed labels", "Annotated files")
    )
    yield from ((title, menu(page, title)) for title in ("Inspect", "Detect"))
    yield from ((f"Detect: {mode}", page.get_by_text(mode, exact=True)) for mode in ("Clean", "Compare", "Marked"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpora", type=Path, required=True, help="the folder that holds swda")
    parser.add_argument("--split", default="dev", help="or train, test or all")
    options = parser.parse_args()
    with TemporaryDirectory() as workspace, RunningApp(workspace) as app, new_page() as page:
        Path(workspace, "annotator.json").write_text(json.dumps({"name": "benchmark"}))
        page.goto(app.url)
        page.wait_for_function("document.querySelector('.clean')")
        settle(page)
        page.get_by_text("Open files").click()
        open_path(page, options.corpora.resolve() / "swda")
        if options.split != "dev":
            waited(page.get_by_text(f"{options.split} ("))
        for visit in ("First visit", "Second visit"):
            print(f"{visit:<40}{'a sign, s':>10}{'the end':>9}")
            for name, target in clicks(page):
                sign, end = waited(target)
                print(f"{name:<40}{sign:10.2f}{end:9.2f}{'  MISSED' * (sign > TARGET_SECONDS)}", flush=True)


if __name__ == "__main__":
    main()
