"""disfl behind a pipe, and in other processes."""

import json
import pickle
import shutil
import subprocess
import sys
from contextlib import contextmanager

import pandas as pd
import pytest

import disfl_core
from disfl_core.errors import DisflError
from disfl_core.formats import read_bytes
from disfl_core.paths import CHECKPOINTS
from disfl_core.sample import read_sample

DETECT = [sys.executable, "-m", "disfl_core", "detect", "-", "--lines"]
LINES = ["Speaker 1: We, uh, we left early.", "", "Speaker 2: I didn't—I didn't see you.", "Speaker 1: Déjà vu."]


@contextmanager
def dictation(*options):
    with subprocess.Popen([*DETECT, *options], stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as process:
        try:
            yield process
        finally:
            process.kill()


def answer(process, line):
    process.stdin.write(f"{line}\r\n".encode())
    return process.stdout.readline()


def all_at_once(text, *options):
    return subprocess.run([*DETECT, *options], input=text.encode(), capture_output=True, check=True).stdout


def test_each_line_is_answered_before_the_next_comes_and_as_in_a_file():
    with dictation("--to", "clean") as process:
        answers = [answer(process, line) for line in LINES * 5]
        rest, _ = process.communicate(b"No no line end")
    assert answers[:2] == [b"Speaker 1: We left early.\n", b"\n"] and process.returncode == 0
    assert b"".join([*answers, rest]) == all_at_once("\n".join([*LINES * 5, "No no line end"]), "--to", "clean")


def test_live_markup_reads_back_as_one_document_of_suggestions():
    with dictation() as process:
        written = b"".join(answer(process, line) for line in filter(None, LINES)) + process.communicate()[0]
    (live,), (whole,) = (read_bytes(data, "talk.dff") for data in (written, all_at_once("\n".join(LINES))))
    assert live.units == whole.units and {unit.origin for unit in live.units} == {"suggested"}
    assert [unit.speaker for unit in live.units] == ["Speaker 1", "Speaker 2", "Speaker 1"]


def test_a_short_line_follows_the_language_of_those_before_it():
    with dictation("--to", "jsonl") as process:
        answer(process, "Wir treffen uns morgen früh am Bahnhof, weil der Zug schon sehr zeitig abfährt.")
        assert json.loads(answer(process, "Er kommt um acht."))["fillers"] == []


def test_slow_input_that_is_not_plain_text_is_read_whole():
    slow = (
        f"(echo WEBVTT; sleep 3; printf '\\n00:01.000 --> 00:03.000\\nWe, we left.\\n') | {' '.join(DETECT)} --to text"
    )
    assert subprocess.check_output(slow, shell=True) == b"We, we left.\n"


def test_input_that_cannot_be_read_is_an_error_and_not_its_end(tmp_path):
    with (tmp_path / "for writing").open("wb") as unreadable:
        done = subprocess.run(DETECT, stdin=unreadable, capture_output=True, text=True, check=False)
    assert done.returncode == 1 and "stdin: Bad file descriptor" in done.stderr


def test_missing_values_of_a_column_stay():
    assert disfl_core.clean(["We, uh, we left.", None, "", 7]) == ["We left.", None, "", 7]
    with pytest.raises(TypeError, match="not bytes"):
        disfl_core.clean(b"We left.")


@pytest.mark.parametrize(("name", "beam"), [("transformer", 1), ("pointer", 3), ("crf", 1), (str.split, 1)])
def test_a_model_is_sent_as_a_reference(name, beam):
    model = disfl_core.load(name, beam).for_scoring()
    sent = pickle.dumps(model)
    received = pickle.loads(sent)
    assert len(sent) < 400 and received.is_scored and getattr(received, "beam", 1) == beam
    assert received.card == model.card


def test_a_worker_refuses_another_checkpoint_in_the_same_place(tmp_path):
    model = disfl_core.load(shutil.copytree(CHECKPOINTS / "crf", tmp_path / "mine"))
    sent = pickle.dumps(model)
    model.card.decision.threshold = 0.9
    model.card.write(tmp_path / "mine")
    with pytest.raises(DisflError, match="another checkpoint"):
        pickle.loads(sent)


def test_dask_cleans_a_column_as_one_process_does():
    import dask.dataframe as dd
    from dask.distributed import Client

    def cleaned(column, model):
        return pd.Series(disfl_core.clean(column, model=model), column.index, dtype="string")

    texts = pd.Series([None, *(unit.text for talk in read_sample() for unit in talk.units)], dtype="string")
    model = disfl_core.load()
    with Client(n_workers=2, threads_per_worker=1, dashboard_address=None):
        spread = dd.from_pandas(texts, npartitions=5).map_partitions(cleaned, model, meta=(None, "string")).compute()
    assert spread.equals(cleaned(texts, model)) and (spread != texts).sum() > 50
