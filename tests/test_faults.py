"""Each fault ends in one clear line, and leaves no lost or half-written file."""

import json
import os
import resource
import signal
import socket
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from disfl_core.annotation.store.database import Database

DISFL = [sys.executable, "-m", "disfl_core"]
GOLD = Path(__file__).parent / "models" / "regression.dff"
CHAT = "@UTF8\n@Begin\n@Participants:\tPAR Participant\n*PAR:\t{} .\n@End\n"
DEEP = 50_000
# Root may write anywhere until it gives up that right.
AS_A_USER = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"] if os.geteuid() == 0 else []


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    (work := tmp_path / "work").mkdir()
    (work / "talk.txt").write_text("".join(f"We saw the the dog {number} times.\n" for number in range(6000)))
    (work / "out.jsonl").write_text("old")
    monkeypatch.chdir(work)
    return work


def refusal(command, limits=(), prefix=(), **streams):
    def cap():
        for kind, limit in dict(limits).items():
            resource.setrlimit(kind, (limit, limit))

    streams.setdefault("stdout", subprocess.DEVNULL)
    done = subprocess.run([*prefix, *DISFL, *command.split()], stderr=subprocess.PIPE, preexec_fn=cap, **streams)
    assert done.returncode == 1 and b"Traceback" not in done.stderr, done.stderr
    return done.stderr.decode().splitlines()[-1]


def assert_untouched(folder):
    assert sorted(file.name for file in folder.iterdir()) == ["out.jsonl", "talk.txt"]
    assert (folder / "out.jsonl").read_text() == "old"


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("convert talk.txt -o out.jsonl", "disfl: out.jsonl: File too large"),
        (f"train {GOLD} --model crf --no-compare -o mine", "no room"),
        (f"train {GOLD} --start acnn --epochs 1 --no-compare -o mine", "disfl: mine: File too large"),
    ],
)
def test_a_disk_that_fills_up(folder, command, message):
    assert message in refusal(command, {resource.RLIMIT_FSIZE: 20_000})
    assert_untouched(folder)


@pytest.mark.parametrize("command", ["convert talk.txt --to jsonl", f"agreement {GOLD} {GOLD}"])
def test_standard_output_on_a_full_disk(command):
    with Path("/dev/full").open("w") as full:
        assert refusal(command, stdout=full) == "disfl: No space left on device"


def test_a_closed_pipe_is_no_error_message():
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*DISFL, "convert", "talk.txt", "--to", "jsonl"], **pipes) as process:
        assert json.loads(process.stdout.readline())["words"][:2] == ["We", "saw"]
        process.stdout.close()
        assert process.stderr.read() == b""


@pytest.mark.parametrize(("sent", "last_words"), [(signal.SIGINT, b"disfl: interrupted\n"), (signal.SIGKILL, b"")])
def test_stopping_detect_at_work(folder, sent, last_words):
    (fluent := folder.parent / "fluent.txt").write_text("We saw a dog.\n" * 100)
    with subprocess.Popen(
        [*DISFL, "detect", fluent, "talk.txt", "-o", "out.jsonl"],
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        assert b"verbatim" in process.stderr.readline()  # the warning comes as the work begins
        process.send_signal(sent)
        assert process.stderr.read() == last_words
    assert_untouched(folder)


def test_a_read_only_folder_or_workspace(folder, workspace):
    with closing(Database(workspace / "workspace.sqlite")):
        stored = (workspace / "workspace.sqlite").read_bytes
    before = stored()
    for path in (workspace / "workspace.sqlite", workspace, folder):
        path.chmod(0o500)
    assert refusal("detect talk.txt -o out.jsonl", prefix=AS_A_USER) == "disfl: out.jsonl: Permission denied"
    assert str(workspace) in refusal(f"corpus add {GOLD} --name mine", prefix=AS_A_USER)
    assert str(workspace) in refusal(f"train {GOLD} --model crf --name mine", prefix=AS_A_USER)
    subprocess.run([*AS_A_USER, *DISFL, "evaluate", GOLD], check=True, capture_output=True)
    assert stored() == before
    assert_untouched(folder)


def test_a_port_in_use():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert refusal(f"app --no-browser --port {port}") == f"disfl: port {port} is in use; choose another with --port"


PAST_A_LIMIT = {
    "brackets.dff": ("A.1: " + "[ " * DEEP + "a + b ] " * DEEP, "limit of 100 levels"),
    "braces.dff": ("A.1: " + "{F " * DEEP + "uh", "limit of 100 levels"),
    "groups.cha": (CHAT.format("<" * DEEP + "a" + "> [/] a" * DEEP), ":4: <groups> are nested past the limit of 100"),
    "repeats.cha": (CHAT.format("<" * 9 + "a" + "> [x 99]" * 9), "limit of 1,000 words"),
    "fillers.jsonl": (
        json.dumps({"words": ["uh"] * DEEP, "fillers": [{"kind": "F", "span": [0, at + 1]} for at in range(DEEP)]}),
        "limit of 100 levels",
    ),
    "chain.jsonl": (
        json.dumps(
            {
                "words": ["a"] * DEEP,
                "repairs": [{"reparandum": [0, at], "repair": [at, at + 1]} for at in range(1, DEEP)],
            }
        ),
        "limit of 100 levels",
    ),
    "word.txt": ("a" * 5_000_000, "the limit is 1,000"),
}


@pytest.mark.parametrize("name", PAST_A_LIMIT)
def test_input_past_a_limit_is_refused_under_a_cap_on_memory_and_time(folder, name):
    content, message = PAST_A_LIMIT[name]
    (folder / name).write_text(content)
    assert message in refusal(f"convert {name} --to dff", {resource.RLIMIT_AS: 500_000_000, resource.RLIMIT_CPU: 30})


def test_running_out_of_memory(folder):
    (folder / "talk.txt").write_text("we saw it\n" * 5_000_000)
    assert "not enough memory" in refusal("convert talk.txt --to jsonl", {resource.RLIMIT_AS: 300_000_000})
