"""The built wheel, installed on its own, runs from another folder."""

import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from playwright.sync_api import expect
from running_app import RunningApp

ROOT = Path(__file__).parents[1]


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    subprocess.run([sys.executable, "-m", "build", "--wheel", "--no-isolation", "-o", folder, ROOT], check=True)
    return next(folder.glob("*.whl"))


@pytest.fixture(scope="module")
def installed(wheel, tmp_path_factory):
    """It comes first on the path, and takes its dependencies from the test environment."""
    folder = tmp_path_factory.mktemp("site")
    subprocess.run(
        [sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--no-index", "--target", folder, wheel], check=True
    )
    return folder


def test_it_adds_only_its_own_package(wheel):
    names = zipfile.ZipFile(wheel).namelist()
    assert {name.split("/")[0].split("-")[0] for name in names} == {"disfl_core", "disfl"}
    assert "disfl_core/_app/.streamlit/config.toml" in names and not any("secrets" in name for name in names)


def test_detect_runs_from_it(installed, tmp_path):
    options = {"env": {**os.environ, "PYTHONPATH": str(installed)}, "cwd": tmp_path, "text": True}
    root = subprocess.check_output(
        [sys.executable, "-c", "from disfl_core import paths; print(paths.APP_ROOT)"], **options
    )
    assert Path(root.strip()).is_relative_to(installed.resolve())
    found = subprocess.check_output(
        [installed / "bin" / "disfl", "detect", "-"], input="It's the, uh, the end.", **options
    )
    assert found == "A.1:  It's [ the, + {F uh, } the ] end. /\n"


def test_the_app_runs_from_it(installed, tmp_path, page):
    with RunningApp(tmp_path, [installed / "bin" / "disfl"], {"PYTHONPATH": str(installed)}, cwd=tmp_path) as app:
        page.goto(app.url)
        expect(page.locator(".clean").first).to_contain_text("put it on")
        page.goto(f"{app.url}/error_analysis")
        expect(page.get_by_text("model-labelled").first).to_be_visible()
