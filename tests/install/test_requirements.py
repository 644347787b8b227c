"""What is imported is declared, what is declared is locked, and a feature that lacks its extra says how to get it."""

import ast
import re
import subprocess
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

import install
import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from disfl_core.cli import main
from disfl_core.extras import EXTRAS
from disfl_core.ui.state import model_names

ROOT = Path(__file__).parents[2]
SAMPLE = str(ROOT / "disfl_core" / "sample")
OPTIONAL = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["optional-dependencies"]


def requirements(lines):
    return [Requirement(line) for line in lines if line.strip() and not line.startswith("#")]


def names(required):
    return {canonicalize_name(one.name) for one in required}


REQUIRED = requirements((ROOT / "requirements.txt").read_text().splitlines())
FOR_FEATURES = requirements(line for name, lines in OPTIONAL.items() if name not in ("dev", "fuzz") for line in lines)
LOCKED = requirements(install.LOCK.read_text().splitlines())


def imported_packages(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (one.name.partition(".")[0] for one in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield node.module.partition(".")[0]


def test_every_import_is_declared():
    sources = [ROOT / "app.py", *ROOT.glob("pages/*.py"), *ROOT.glob("disfl_core/**/*.py")]
    imported = {name for path in sources for name in imported_packages(path)} - {*sys.stdlib_module_names, "disfl_core"}
    makers = packages_distributions()

    def is_among(package, required):
        return not names(required).isdisjoint(map(canonicalize_name, makers.get(package, ())))

    assert {package for package in imported if not is_among(package, REQUIRED)} <= EXTRAS.keys()
    assert all(is_among(package, requirements(OPTIONAL[extra])) for package, (_, extra) in EXTRAS.items())


@pytest.mark.parametrize("required", [*REQUIRED, *FOR_FEATURES], ids=lambda one: one.name)
def test_it_has_a_floor_and_a_ceiling(required):
    assert {">=", "<"} <= {limit.operator for limit in required.specifier}


def test_the_lock_is_up_to_date():
    for required in (*REQUIRED, *FOR_FEATURES, *requirements(OPTIONAL["dev"])):
        versions = [pin.version for one in LOCKED if names([one]) == names([required]) for pin in one.specifier]
        is_locked = versions and all(version in required.specifier for version in versions)
        assert is_locked or required.name == "disfl", f"{required}: run make lock"


def test_the_lock_holds_only_names_and_versions():
    assert all(not one.url and re.fullmatch(r"==[\w.]+", str(one.specifier)) for one in LOCKED)


@pytest.mark.parametrize(
    ("package", "command", "message"),
    [
        ("optuna", ["tune", SAMPLE, "-o", "out"], "tuning needs the tune extra"),
        ("onnxscript", ["train", SAMPLE, "--start", "transformer", "-o", "out"], "needs the train extra"),
        ("transformers", ["train", SAMPLE, "--model", "acnn", "-o", "out"], "needs the train extra"),
        ("psycopg", ["export"], "PostgreSQL needs the postgres extra"),
    ],
)
def test_a_missing_extra_is_named_in_one_line(package, command, message, monkeypatch, capsys, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setitem(sys.modules, package, None)
    if package == "psycopg":
        monkeypatch.setenv("DISFL_DATABASE_URL", "postgresql://127.0.0.1:1/disfl")
    assert main(command) == 1
    line = capsys.readouterr().err.splitlines()[-1]
    assert message in line and " install " in line and not (tmp_path / "out").exists()


def test_without_torch_the_default_model_runs_and_the_others_say_why_not(tmp_path):
    (tmp_path / "talk.txt").write_text("It is the the end.")
    program = """
import sys
sys.modules["torch"] = None
from disfl_core.cli import main
for model in ("transformer", "crf", "acnn"):
    main(["detect", "talk.txt", "--model", model])
"""
    done = subprocess.run([sys.executable, "-c", program], cwd=tmp_path, capture_output=True, text=True)
    assert done.stdout.count("[ the + the ]") == 2
    assert done.stderr.startswith("disfl: this needs PyTorch") and done.stderr.count("\n") == 1


def test_without_torch_the_pages_offer_only_what_runs(monkeypatch):
    assert "pointer" in model_names()
    monkeypatch.setitem(sys.modules, "torch", None)
    assert {"transformer", "crf"} <= set(model_names()) and {"pointer", "acnn", "cnn"}.isdisjoint(model_names())


@pytest.fixture
def pip_calls(monkeypatch, tmp_path):
    """The installer, with a pip that knows the CPU build only at PyTorch's own index, as on a user's machine."""
    calls = []

    def run(command, **_):
        calls.append(" ".join(map(str, command[3:])))
        return subprocess.CompletedProcess(command, "+cpu" in calls[-1] and "--index-url" not in command)

    for name in ("python", "pip"):
        (tmp_path / name).touch()
    monkeypatch.setattr(install, "PYTHON", tmp_path / "python")
    monkeypatch.setattr(install, "RECORD", tmp_path / "record.json")
    monkeypatch.setattr(subprocess, "run", run)

    def calls_of(*arguments, system="linux", machine="x86_64", macos=""):
        calls.clear()
        with monkeypatch.context() as patch:
            patch.setattr(sys, "argv", ["install.py", *arguments])
            patch.setattr(sys, "platform", system)
            patch.setattr("platform.machine", lambda: machine)
            patch.setattr("platform.mac_ver", lambda: (macos, (), machine))
            install.main()
        return list(calls)

    return calls_of


def test_linux_gets_the_cpu_build_unless_asked_and_choices_are_remembered(pip_calls):
    _, torch, rest = pip_calls()
    assert torch.endswith(f"{install.locked_torch()}+cpu --index-url {install.CPU_TORCH_INDEX}")
    assert rest.endswith(f"--constraint {install.LOCK} --editable .")
    assert pip_calls() == []
    removal, rest = pip_calls("--torch=cuda", "train,tune")
    assert removal == "uninstall --yes torch" and rest.endswith(".[train,tune]")
    (rest,) = pip_calls("postgres")
    assert rest.endswith(".[postgres,train,tune]") and pip_calls() == []
    with pytest.raises(SystemExit, match="there is no extra trian"):
        pip_calls("trian")


@pytest.mark.parametrize(
    ("machine", "macos", "is_locked"), [("arm64", "15.1", True), ("arm64", "13.6", False), ("x86_64", "15.1", False)]
)
def test_a_mac_gets_the_locked_versions_if_they_are_built_for_it(pip_calls, machine, macos, is_locked):
    (call,) = pip_calls(system="darwin", machine=machine, macos=macos)
    assert ("--constraint" in call) == is_locked
