"""Time the editor in Chromium with all of SwDA in the workspace, and ten annotators at once on PostgreSQL."""

import argparse
import json
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import cycle
from pathlib import Path
from statistics import quantiles
from tempfile import TemporaryDirectory

import httpx
from browser import RunningApp, new_page
from playwright.sync_api import Page

from disfl_core.annotation.layers import SHARED
from disfl_core.annotation.people import Person
from disfl_core.annotation.store.database import Database
from disfl_core.annotation.store.documents import add_documents, get_document
from disfl_core.annotation.store.history import history
from disfl_core.annotation.store.projects import default_project
from disfl_core.formats import read_bytes
from disfl_core.inputs.corpus import read_file
from disfl_core.server.tokens import issue_token
from disfl_core.transcript import Transcript
from disfl_core.workspace import DATABASE_VARIABLE

sys.path.insert(0, str(Path(__file__).parents[1] / "tests" / "annotation"))
from postgres_server import running_postgres

PERSON = Person("benchmark")
LONG_UNIT = "A.1:  " + "[ the red, + the blue ] one " * 20 + "/\n\nB.2:  " + "[ I + I ] see what you mean. / " * 300
KEYS = ["f", "ArrowRight", ".", ",", "d", "z", "ArrowRight", "ArrowRight", "ArrowRight", "ArrowRight"] * 15
RERUNS = 2000
ANNOTATORS, EDITS_EACH, EDITS_A_SECOND = 10, 40, 4

# A key's cost is its handler plus the style, layout and paint of the next frame, without the idle wait for that frame.
TIME_A_KEY = """async (status, key) => {
    const start = performance.now();
    status.closest(".editor").dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true, composed: true }));
    const handled = performance.now() - start;
    const saved = status.dataset.kind === "saved" ? null : new Promise((resolve) => {
        const watcher = new MutationObserver(() => {
            if (status.dataset.kind === "saved") resolve(performance.now() - start), watcher.disconnect();
        });
        watcher.observe(status, { attributes: true });
    });
    const painted = await new Promise((resolve) => requestAnimationFrame(() => {
        const frame = performance.now(), { port1, port2 } = new MessageChannel();
        port1.onmessage = () => resolve(performance.now() - frame);
        port2.postMessage(null);
    }));
    return [handled + painted, await saved];
}"""


def show(measure: str, milliseconds: list[float], target: int) -> None:
    value = quantiles(milliseconds, n=20)[-1]
    print(f"{measure:<52}{value:>7.1f} ms (95th percentile)  target {target}{'  MISSED' * (value > target)}")


def add(database: Database, transcripts: Iterator[Transcript] | list[Transcript]) -> list[int]:
    return add_documents(database, PERSON, default_project(database, PERSON).id, ((one, None) for one in transcripts))


def memory_over_reruns(page: Page, server: int) -> Iterator[float]:
    """An edit alone causes no rerun, so each is followed by a click that does."""
    status = page.locator(".editor .status")
    for rerun, key in zip(range(1, RERUNS + 1), cycle(KEYS)):
        status.evaluate(TIME_A_KEY, key)
        page.get_by_role("button", name="Add files" if rerun % 2 else "Close", exact=True).dispatch_event("click")
        if rerun % (RERUNS // 8) == 0:
            yield int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(server)])) / 1000


def editor(corpora: Path, folder: Path) -> None:
    (folder / "annotator.json").write_text(json.dumps({"name": PERSON.name}))
    with closing(Database(folder / "workspace.sqlite")) as database:
        start = time.perf_counter()
        calls = add(database, (one for file in sorted(corpora.glob("swda/*/sw_*.utt")) for one in read_file(file)))
        print(f"Read and imported {len(calls):,} calls in {time.perf_counter() - start:.0f} s")
        [document] = add(database, read_bytes(LONG_UNIT.encode(), "long.dff"))
    with RunningApp(folder) as app, new_page() as page:
        with page.expect_response("**/api/doubts", timeout=120_000):
            page.goto(f"{app.url}/annotate?document={document}")
        status = page.locator(".editor .status")
        painted, stored = zip(*(status.evaluate(TIME_A_KEY, key) for key in KEYS), strict=True)
        sizes = [f"{size:.0f}" for size in memory_over_reruns(page, app.process.pid)]
    print(f"The server's MB after each {RERUNS // len(sizes)} of {RERUNS:,} edits and reruns: {', '.join(sizes)}")
    show("Key to paint, 100 words and 20 repairs", list(painted), 16)
    show("Key to stored, on SQLite", [one for one in stored if one is not None], 150)


def team(folder: Path) -> None:
    """All in one document, which is the worst case for its lock."""
    with running_postgres(durable=True) as url, closing(Database(url)) as database:
        [document] = add(database, read_bytes(b"A.1:  " + b"go go on / " * ANNOTATORS * EDITS_EACH, "team.dff"))

        def annotate(number: int) -> list[float]:
            name, times = f"annotator {number}", []
            headers = {"Authorization": f"Bearer {issue_token(database, Person(name))}"}
            with httpx.Client(base_url=app.url, headers=headers, trust_env=False, timeout=60) as client:

                def sync(edits: list[dict], since: int | None) -> dict:
                    view = {"document": document, "layer": SHARED, "since": since, "place": 0}
                    return client.post("/api/sync", json={"edits": edits, "view": view}).json()["view"]

                view = sync([], None)
                for seq, entry in enumerate(view["entries"][number::ANNOTATORS]):
                    after = {**entry, "repairs": [[0, 1, 2]], "confirmed": True}
                    edit = {"client": name, "seq": seq, "document": document, "layer": SHARED, "action": "mark repair"}
                    start = time.perf_counter()
                    view = sync([{**edit, "before": [entry], "after": [after]}], view["revision"])
                    times.append(1000 * (time.perf_counter() - start))
                    time.sleep(max(0, 1 / EDITS_A_SECOND - times[-1] / 1000))
            return times

        with RunningApp(folder, environment={DATABASE_VARIABLE: url}) as app, ThreadPoolExecutor(ANNOTATORS) as pool:
            times = [one for own in pool.map(annotate, range(ANNOTATORS)) for one in own]
        stored = sum(not one.conflict for one in history(database, get_document(database, PERSON, document), SHARED))
    show(f"{ANNOTATORS} annotators on PostgreSQL, {EDITS_A_SECOND} edits a second each", times, 300)
    print(f"Stored {stored} of their {len(times)} edits{'  MISSED' * (stored != len(times))}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpora", type=Path, required=True, metavar="DIR")
    corpora = parser.parse_args().corpora
    os.environ.pop(DATABASE_VARIABLE, None)
    with TemporaryDirectory() as temporary:
        editor(corpora, Path(temporary))
        team(Path(temporary))
