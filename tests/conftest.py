import os
import shutil
import sys
from pathlib import Path

import pytest
from hypothesis import settings
from running_app import RunningApp

import disfl_core

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

CORPORA = Path(os.environ.get("DISFL_CORPORA", Path(__file__).parents[2] / "shared" / "corpora"))
NEEDS_CORPORA = "needs the corpora: set DISFL_CORPORA to their folder"
_MAIN = sys.modules["__main__"]


def pytest_addoption(parser):
    parser.addoption("--installs", action="store_true", help="also install disfl afresh in each way that users do")


def pytest_collection_modifyitems(config, items):
    if not config.getoption("--installs"):
        config.hook.pytest_deselected(items=[item for item in items if item.get_closest_marker("installs")])
        items[:] = [item for item in items if not item.get_closest_marker("installs")]


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """CI installs all else that a test needs, but the corpora may not be passed on, so a clone has none."""
    report = yield
    if report.skipped and os.environ.get("CI") and NEEDS_CORPORA not in str(report.longrepr):
        report.outcome = "failed"
        report.longrepr = f"CI allows no skips: {report.longrepr}"
    return report


@pytest.fixture(autouse=True)
def workspace(tmp_path, monkeypatch):
    """No test touches the user's own workspace."""
    folder = tmp_path / "workspace"
    monkeypatch.setenv("DISFL_WORKSPACE", str(folder))
    return folder


@pytest.fixture(autouse=True)
def main_module(monkeypatch):
    """Streamlit's AppTest leaves its script as `__main__`, which a later test's worker processes would run."""
    monkeypatch.setitem(sys.modules, "__main__", _MAIN)


@pytest.fixture(scope="session")
def corpora():
    if not CORPORA.is_dir():
        pytest.skip(NEEDS_CORPORA)
    return CORPORA


@pytest.fixture(scope="session")
def swda_dev(corpora):
    return disfl_core.read(corpora / "swda", split="dev")


@pytest.fixture(scope="session")
def browser():
    from playwright.sync_api import sync_playwright

    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        pytest.skip("needs chromium on PATH")
    with sync_playwright() as playwright:
        launched = playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu", "--disable-quic"])
        yield launched
        launched.close()


@pytest.fixture
def page(browser):
    from playwright.sync_api import expect

    expect.set_options(timeout=60_000)
    context = browser.new_context(viewport={"width": 1360, "height": 900})
    context.set_default_timeout(60_000)
    yield context.new_page()
    context.close()


@pytest.fixture(scope="session")
def app(browser, tmp_path_factory):
    """One server for the tests that neither restart it nor need an empty workspace."""
    with RunningApp(tmp_path_factory.mktemp("workspace")) as running:
        yield running
