"""Each way of installing on Linux, from a fresh clone into an empty environment and without extras."""

import json
import os
import shlex
import shutil
import subprocess
import sys
import venv
import zipfile
from pathlib import Path
from tempfile import TemporaryDirectory

import install
import pytest
from packaging.utils import canonicalize_name
from playwright.sync_api import expect
from running_app import RunningApp, draw_every_page

ROOT = Path(__file__).parents[2]
MEMORY = Path("/dev/shm")
ONLY_IN_EXTRAS = {"onnxscript", "optuna", "psycopg", "pytest", "transformers"}
# Nothing of the run of tests may reach an install, such as the ARGS of `make test`.
ENVIRONMENT = {
    name: value
    for name, value in os.environ.items()
    if name not in ("PYTHONPATH", "VIRTUAL_ENV", "ARGS", "WITH", "TORCH") and not name.startswith("MAKE")
}


def run(*command, cwd, given=""):
    done = subprocess.run(command, cwd=cwd, env=ENVIRONMENT, input=given, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-2000:] + done.stderr[-2000:]
    return done.stdout


def pip(python, *arguments, cwd):
    """This environment's pip works on the other one, which spares installing a pip there."""
    return run(sys.executable, "-m", "pip", "--python", python, *arguments, cwd=cwd)


def installed(python):
    listed = json.loads(pip(python, "list", "--format=json", cwd=ROOT))
    return {canonicalize_name(one["name"]): one["version"] for one in listed}


def assert_detects(*command, cwd):
    found = run(*command, "detect", "-", cwd=cwd, given="It's the, uh, the end.")
    assert "It's [ the, + {F uh, } the ] end." in found


@pytest.fixture(scope="module")
def scratch():
    """In memory if there is room, since deleting an environment's files takes minutes on some disks."""
    fits = MEMORY.is_dir() and shutil.disk_usage(MEMORY).free > 8e9 and not os.statvfs(MEMORY).f_flag & os.ST_NOEXEC
    with TemporaryDirectory(dir=MEMORY if fits else None) as folder:
        yield Path(folder)


@pytest.fixture(scope="module")
def clone(scratch):
    """The files that git has or would add, as they are now."""
    folder = scratch / "clone"
    for name in run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT).split("\0"):
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.org", "-c", "core.compression=0"]
    for step in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "All files"]):
        run(*git, *step, cwd=folder)
    return folder


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    run(sys.executable, "-m", "build", "--wheel", "--no-isolation", "-o", folder, cwd=ROOT)
    return next(folder.glob("*.whl"))


@pytest.fixture(scope="module")
def newest(scratch):
    """Options with which pip takes the newest versions allowed from one download, but PyTorch's locked CPU build."""
    folder = scratch / "downloads"
    # Unlike `pip download`, this also builds what has no wheel, which could not be done later without an index.
    download = [sys.executable, "-m", "pip", "wheel", "--wheel-dir", folder]
    install.get_cpu_torch(download)
    wanted = ["-r", "requirements.txt", install.locked_torch(), "hatchling", "hatch-requirements-txt"]
    run(*download, "--find-links", folder, *wanted, cwd=ROOT)
    return ["--no-compile", "--no-index", "--find-links", folder]


@pytest.fixture
def python(scratch):
    with TemporaryDirectory(dir=scratch) as folder:
        venv.create(folder, symlinks=True)
        yield Path(folder, "bin", "python")


class MakeRun(RunningApp):
    def __init__(self, workspace, clone):
        super().__init__(workspace, command=(), cwd=clone)
        self.command = ["make", "run", f"PYTHON={sys.executable}", f"ARGS={shlex.join(self.command[1:])}"]
        self.environment = ENVIRONMENT

    def __enter__(self):
        return self.start(patience=1200)

    def kill(self):
        self.process.terminate()  # make passes this on to the app
        self.process.wait()


def test_the_wheel_adds_only_its_own_package_with_its_terms(wheel):
    names = zipfile.ZipFile(wheel).namelist()
    assert {name.split("/")[0].split("-")[0] for name in names} == {"disfl_core", "disfl"}
    assert {"disfl_core/_app/.streamlit/config.toml", "disfl_core/py.typed"} <= set(names)
    assert {"LICENSE", "NOTICE.md"} <= {Path(name).name for name in names}
    assert not any("secrets" in name or "node_modules" in name for name in names)


@pytest.mark.installs
def test_make_run(clone, tmp_path, page):
    with MakeRun(tmp_path, clone) as app:
        page.goto(app.url)
        expect(page.locator(".clean").first).to_contain_text("put it on")
        draw_every_page(page, app.url)
    assert_detects(clone / ".venv/bin/disfl", cwd=tmp_path)
    versions = installed(clone / ".venv/bin/python")
    assert versions["torch"].endswith("+cpu")
    assert ONLY_IN_EXTRAS.isdisjoint(versions) and not any(name.startswith("nvidia") for name in versions)
    pins = {
        f"{name}=={version.partition('+')[0]}" for name, version in versions.items() if name not in ("disfl", "pip")
    }
    assert pins <= set(install.LOCK.read_text().split()), "run make lock"


@pytest.mark.installs
def test_pip_install_of_the_requirements(clone, newest, python):
    pip(python, "install", *newest, "-r", "requirements.txt", cwd=clone)
    assert_detects(python, "-m", "disfl_core", cwd=clone)


@pytest.mark.installs
def test_pip_install_of_the_wheel(wheel, newest, python, tmp_path, page):
    pip(python, "install", *newest, wheel, cwd=tmp_path)
    assert_detects(python.with_name("disfl"), cwd=tmp_path)
    app = RunningApp(tmp_path, [python.with_name("disfl")], cwd=tmp_path)
    app.environment = ENVIRONMENT
    with app:
        page.goto(app.url)
        expect(page.locator(".clean").first).to_contain_text("put it on")


@pytest.mark.installs
def test_pip_install_of_a_git_url(clone, newest, python, tmp_path):
    pip(python, "install", *newest, f"git+{clone.as_uri()}", cwd=tmp_path)
    assert_detects(python.with_name("disfl"), cwd=tmp_path)
    assert ONLY_IN_EXTRAS.isdisjoint(installed(python))
