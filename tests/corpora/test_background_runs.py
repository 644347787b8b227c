import os
import signal
import subprocess
import time
from dataclasses import replace

import pytest
from invented_talks import talks

import disfl_core
from disfl_core import models
from disfl_core.errors import DisflError
from disfl_core.jobs import background
from disfl_core.jobs.job import Job, read_plan, write_plan
from disfl_core.jobs.own_models import resume_file
from disfl_core.jobs.plan import make_plan

TINY = {"pretrained_start": False, "embedding_size": 16, "kernels": 8, "learning_rate": 0.01}
JOB = Job("mine", "acnn", "acnn", overrides=TINY | {"epochs": 100_000})


@pytest.fixture
def processes(monkeypatch):
    started, start = [], subprocess.Popen

    def recorded(*arguments, **options):
        started.append(start(*arguments, **options))
        return started[-1]

    monkeypatch.setattr(background.subprocess, "Popen", recorded)
    yield started
    for process in started:
        process.kill()


def once(condition):
    deadline = time.monotonic() + 600
    while not condition(run := background.list_runs()[0]):
        assert run.state == "running" and time.monotonic() < deadline, run
        time.sleep(0.1)
    return run


def test_a_plan_is_the_same_after_its_journey_to_the_process(tmp_path):
    plan = make_plan(talks(6))
    write_plan(plan, tmp_path)
    again = read_plan(tmp_path)
    assert [(one.name, one.units) for one in (*again.data.train, *again.data.dev, *again.test)] == [
        (one.name, one.units) for one in (*plan.data.train, *plan.data.dev, *plan.test)
    ]


def test_a_killed_run_leaves_a_checkpoint_resumes_and_can_be_cancelled(processes, workspace):
    plan = make_plan(talks(6))
    background.start_run(JOB, plan)
    assert os.getsid(processes[0].pid) != os.getsid(0)
    with pytest.raises(DisflError, match="mine is being trained"):
        background.start_run(replace(JOB, name="second"), plan)
    with pytest.raises(DisflError, match="is using mine"):
        background.delete_model("mine")
    once(lambda run: len(run.status.curve) >= 3)
    processes[0].send_signal(signal.SIGKILL)
    killed = once(lambda run: run.state == "interrupted")
    assert disfl_core.load("mine").detect("we we left", lines=True).units[0].words == ("we", "we", "left")

    background.resume_run("mine")
    resumed = once(lambda run: len(run.status.curve) > len(killed.status.curve))
    assert resumed.status.curve[:2] == killed.status.curve[:2]
    background.cancel_run("mine")
    once(lambda run: run.state == "cancelled")
    with pytest.raises(DisflError, match="already a model or a run called MINE"):
        background.start_run(replace(JOB, name="MINE"), plan)

    assert resume_file("mine").exists()
    background.delete_model("mine")
    assert (background.list_runs(), models.available_models()) == ([], models.bundled_models())
    assert list(workspace.rglob("*mine*")) == []


def test_a_run_that_fails_says_why(processes):
    background.start_run(replace(JOB, overrides={"colour": 1}), make_plan(talks(6)))
    assert "there is no setting 'colour'" in once(lambda run: run.state == "failed").status.error


@pytest.mark.parametrize("name", ["acnn", "..", ""])
def test_only_own_models_can_be_deleted(name):
    with pytest.raises(DisflError, match="not one of this workspace's own"):
        background.delete_model(name)
