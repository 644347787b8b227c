"""Time the document view on 100,000 invented words with labels, and its player on a two-hour recording."""

import argparse
import random
import time
import wave
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np
from browser import RunningApp, new_page, settle

from disfl_core.formats import read_bytes, write_bytes
from disfl_core.transcript import Transcript, Turn

_SENTENCES = (
    "We took [ the, + {F uh, } the ] early ferry to the island.",
    "It was colder than anybody had thought it would be.",
    "The guide met us on [ Monday, + {E no, } Tuesday. ]",
    "Nobody had brought a coat or a map of the paths.",
)
_RATE = 16_000
# A busy machine stretches every wait, so the work of the page's own thread is given too.
_WATCH = """const Real = Audio;
    window.Audio = function () { return (window.audio = new Real()); };
    const fetched = fetch;
    window.fetch = (address, ...rest) => {
        if (String(address).endsWith("/read")) window.asked ??= performance.now();
        return fetched(address, ...rest);
    };
    window.inView = (selector) => [...document.querySelectorAll(".st-key-reading *")]
        .find((one) => one.shadowRoot)?.shadowRoot.querySelector(selector);
    window.painted = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));"""
_CLICK = """async () => {
    const [word, began] = [inView(".w.cut"), performance.now()];
    for (const kind of ["pointerdown", "click"])
        word.dispatchEvent(new PointerEvent(kind, { bubbles: true, composed: true }));
    await painted();
    return performance.now() - began;
}"""
_SCROLL = """async () => {
    const began = performance.now();
    for (let frame = 0; frame < 100; frame++, await painted()) inView(".sheet").scrollTop += 120;
    return (performance.now() - began) / 100;
}"""
_SEEK = """async (seconds) => {
    const began = performance.now();
    inView(".seek").value = seconds;
    inView(".seek").dispatchEvent(new Event("change"));
    while (audio.seeking || audio.currentTime <= seconds) await new Promise((go) => setTimeout(go, 2));
    audio.pause();
    return performance.now() - began;
}"""


def write_files(folder: Path, words: int, seconds: int) -> Path:
    lines = (f"{'AB'[at // 4 % 2]}.{at + 1}: {_SENTENCES[at % 4]} /\n" for at in range(words * 4 // 39))
    (talk,) = read_bytes("".join(lines).encode(), "talk.dff")
    step = seconds / len(talk.turns)
    turns = (Turn(turn.speaker, turn.words, at * step, (at + 1) * step) for at, turn in enumerate(talk.turns))
    (folder / "talk.jsonl").write_bytes(write_bytes([Transcript("talk", tuple(turns), talk.units)], "jsonl"))
    with wave.open(str(folder / "talk.wav"), "wb") as sound:
        sound.setparams((1, 2, _RATE, 0, "NONE", ""))
        second = (3000 * np.sin(np.arange(_RATE) / 9)).astype(np.int16).tobytes()
        for _ in range(seconds):
            sound.writeframesraw(second)
    return folder / "talk.jsonl"


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--words", type=int, default=100_000)
parser.add_argument("--seconds", type=int, default=7200)
options = parser.parse_args()
with TemporaryDirectory() as folder, RunningApp(Path(folder, "workspace")) as app, new_page() as page:
    file = write_files(Path(folder), options.words, options.seconds)
    session = page.context.new_cdp_session(page)
    session.send("Performance.enable", {"timeDomain": "threadTicks"})

    def busy_ms() -> float:
        metrics = session.send("Performance.getMetrics")["metrics"]
        return next(1000 * metric["value"] for metric in metrics if metric["name"] == "TaskDuration")

    def report(name: str, target: int, script: str, arguments: list, share: int = 1) -> None:
        waits, works = [], []
        for argument in arguments:
            page.wait_for_timeout(1500)
            before = busy_ms()
            waits.append(page.evaluate(script, argument))
            works.append((busy_ms() - before) / share)
        print(f"{name}: {median(waits):.0f} ms, of which the page worked {median(works):.0f} (target {target})")

    page.add_init_script(_WATCH)
    page.goto(f"{app.url}/?input=Open+files")
    settle(page)
    page.get_by_label("Or a file or folder on this machine").fill(str(file))
    page.keyboard.press("Enter")
    page.wait_for_function("window.asked", polling=5)
    before = busy_ms()
    page.wait_for_function("inView('.w')", polling=5)
    drawn = page.evaluate("painted().then(() => performance.now() - asked)")
    print(f"From labels to text: {drawn:.0f} ms, of which the page worked {busy_ms() - before:.0f} (target 1000)")
    began = time.perf_counter()
    page.locator(".seek").wait_for()
    print(f"Until the recording is ready: {time.perf_counter() - began:.0f} s more")
    report("A click that restores a cut", 50, _CLICK, [None] * 5)
    report("A frame of scrolling", 17, _SCROLL, [None], share=100)
    report("From a jump to sound", 300, _SEEK, random.Random(0).sample(range(options.seconds - 5), 5))
