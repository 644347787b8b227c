"""Drive the app in Chromium, and time what a person would wait for."""

import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Locator, Page, sync_playwright

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from running_app import RunningApp, settle

_PATIENCE_MS = 900_000
_WATCH = """() => { window.waited = new Promise((resolve, reject) => {
    const app = document.querySelector("[data-test-script-state]");
    let began, sign, hasRun = false;
    for (const kind of ["pointerup", "keydown"]) addEventListener(kind, () => (began ??= performance.now()), true);
    const watcher = new MutationObserver(() => {
        const seconds = (performance.now() - began) / 1000, isIdle = app.dataset.testScriptState === "notRunning";
        hasRun ||= !isIdle;
        const bar = document.querySelector("[data-testid=stProgress], [data-testid=stSpinner]");
        const floating = bar?.closest(".st-key-floating_progress");
        if (bar) sign ??= seconds + (floating ? parseFloat(getComputedStyle(floating).animationDelay) : 0);
        if (hasRun && isIdle) resolve([Math.min(sign ?? seconds, seconds), seconds]), watcher.disconnect();
    });
    setTimeout(() => hasRun || reject(new Error("nothing was rerun")), 20000);
    watcher.observe(app, { attributes: true, childList: true, subtree: true });
}) }"""


@contextmanager
def new_page() -> Iterator[Page]:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-gpu"])
        page = browser.new_page(viewport={"width": 1360, "height": 1100})
        page.set_default_timeout(_PATIENCE_MS)
        yield page


def waited(target: Locator, key: str | None = None) -> tuple[float, float]:
    """Click it, or press a key in it. Gives the seconds until a progress bar or the end, and until the end."""
    settle(target.page)
    target.page.evaluate(_WATCH)
    target.press(key) if key else target.click()
    return tuple(target.page.evaluate("window.waited"))


def menu(page: Page, title: str) -> Locator:
    return page.get_by_role("link", name=title, exact=True).locator("visible=true").first


def open_path(page: Page, path: Path) -> tuple[float, float]:
    box = page.get_by_label("Or a file or folder on this machine")
    box.fill(str(path))
    return waited(box, "Enter")


__all__ = ["RunningApp", "menu", "new_page", "open_path", "settle", "waited"]
