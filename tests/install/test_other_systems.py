"""What Windows does differently, played on any system."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from disfl_core.jobs.state import Status

SAMPLE = Path(__file__).parents[2] / "disfl_core" / "sample"


@pytest.mark.parametrize("encoding", ["cp1252", "ascii"])
def test_names_are_printed_whatever_the_code_page(encoding, tmp_path):
    def disfl(*arguments):
        command = [sys.executable, "-m", "disfl_core", *arguments]
        return subprocess.run(command, env={**os.environ, "PYTHONIOENCODING": encoding}, capture_output=True)

    assert disfl("corpus", "add", SAMPLE, "--name", "Łódź").returncode == 0
    assert "Łódź" in disfl("corpus", "list").stdout.decode()
    assert "Łódź.txt" in disfl("detect", tmp_path / "Łódź.txt").stderr.decode()


def test_a_status_is_written_although_the_page_has_it_open(tmp_path, monkeypatch):
    refusal, replace = PermissionError(13, "Access is denied"), Path.replace
    refusal.winerror = 5
    refusals = [refusal] * 3

    def replace_as_on_windows(source, target):
        if refusals:
            raise refusals.pop()
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", replace_as_on_windows)
    Status("training", 0.5).write(tmp_path)
    assert (Status.read(tmp_path), refusals) == (Status("training", 0.5), [])
