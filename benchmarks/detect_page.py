"""Time the Detect and Inspect pages in a browser."""

import time
from statistics import median
from tempfile import TemporaryDirectory

from browser import RunningApp, new_page, settle
from playwright.sync_api import Page

PLACES = "harbour station museum bakery library chapel market garage theatre".split()


def until(page: Page, condition: str) -> None:
    page.wait_for_function(condition, polling=5, timeout=60_000)


def answer_time(page: Page, label: str, shown: str) -> float:
    """The median milliseconds from Ctrl+Enter until `shown`, an expression with {} for a word, holds."""
    times = []
    for place in PLACES:
        page.get_by_label(label, exact=True).fill(f"We walked to the, uh, to the {place} after lunch on Sunday.")
        page.wait_for_timeout(400)
        began = time.perf_counter()
        page.keyboard.press("Control+Enter")
        until(page, shown.replace("{}", place))
        times.append(1000 * (time.perf_counter() - began))
        page.wait_for_selector('[data-test-script-state="notRunning"]')
    return median(times)


with TemporaryDirectory() as workspace, new_page() as page:
    started = time.perf_counter()
    with RunningApp(workspace) as app:
        page.goto(app.url)
        until(page, "document.querySelector('.clean')")
        print(f"disfl app to the default model's result: {time.perf_counter() - started:.1f} s (target 3)")
        settle(page)
        three = "[...document.querySelectorAll('.disfl')].filter(one => one.textContent.includes('{}')).length >= 4"
        print(f"Detect, a sentence through three models: {answer_time(page, 'Text', three):.0f} ms (target 300)")
        page.get_by_role("button", name="Inspect").first.click()
        until(page, "document.querySelectorAll('.js-plotly-plot').length >= 6")
        result = "document.querySelector('.disfl').textContent.includes('{}')"
        print(f"Inspect, an edit to its result: {answer_time(page, 'Sentence', result):.0f} ms (target 300)")
        charts = "[...document.querySelectorAll('.js-plotly-plot')].every(one => one.textContent.includes('{}'))"
        print(f"Inspect, an edit to all six charts: {answer_time(page, 'Sentence', charts):.0f} ms")
