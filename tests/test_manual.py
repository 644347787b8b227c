"""The commands and programs in the README and the manual run, on invented files with the names that they use."""

import json
import re
import subprocess
import sys
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest
from openpyxl import Workbook
from workspace_steps import set_team

from disfl_core.annotation.people import Person
from disfl_core.annotation.store.database import Database
from disfl_core.annotation.store.documents import add_documents, get_document
from disfl_core.annotation.store.labels import get_labels
from disfl_core.annotation.store.operations import Edit, save
from disfl_core.annotation.store.projects import create_project, default_project
from disfl_core.annotation.team.assignment import assign
from disfl_core.evaluation.protocols import PROTOCOLS
from disfl_core.formats import write_bytes
from disfl_core.formats.archives import zipped
from disfl_core.sample import read_sample

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
PRELUDE = f"""set -euo pipefail
disfl() {{
    case "$*" in
    # These wait for a person, use the network or take hours, so only their options are checked.
    app* | "corpus fetch"* | tune* | *--to-database* | *encoder=* | *--teacher* | *scout* | *--passages*)
        {sys.executable} -c 'import sys; from disfl_core.cli import parse; parse(sys.argv[1:])' "$@" ;;
    # Writing a transformer takes a minute, and has a test of its own.
    train*--start*) {sys.executable} -m disfl_core "${{@/transformer/acnn}}" --epochs 1 ;;
    *) {sys.executable} -m disfl_core "$@" ;;
    esac
}}
make() {{ command make --dry-run -C {ROOT} "$@"; }}
.venv/bin/python() {{ {sys.executable} {ROOT}/"$@" --help; }}
my-system() {{ tr ' ' '\\n' | sed 's/$/\\tO/'; }}
"""


def blocks(page, language):
    return "".join(re.findall(rf"(?ms)^```{language}\n(.*?)^```", page.read_text()))


def confirm_all(database, person, document):
    document = get_document(database, person, document)
    before = tuple(get_labels(database, document, document.own_layer).current().values())
    edits = [Edit(document.id, document.own_layer, "accept", (one,), (replace(one, confirmed=True),)) for one in before]
    assert {outcome.status for outcome in save(database, person, edits)} == {"stored"}


def fill_workspace(folder, talks):
    first, second = Person("first"), Person("second")
    with closing(Database(folder / "workspace.sqlite")) as database:
        add_documents(database, first, default_project(database, first).id, [(replace(talks[0], name="call"), None)])
        interviews, pilot = (create_project(database, first, name).id for name in ("Interviews", "Pilot round"))
        for document in add_documents(database, first, interviews, [(talk, None) for talk in talks[:6]]):
            confirm_all(database, first, document)
        set_team(database, first, pilot, [first.name], [first.name, second.name], False)
        (document,) = add_documents(database, first, pilot, [(talks[0], None)])
        assign(database, first, pilot, 2)
        for person in (first, second):
            confirm_all(database, person, document)


def french_sentence(number):
    arcs = [("je", 2, "reparandum"), ("je", 3, "nsubj"), ("compte", 0, "root"), (number, 3, "obj")]
    return "".join(f"{at}\t{word}\t_\tX\t_\t_\t{head}\t{arc}\t_\t_\n" for at, (word, head, arc) in enumerate(arcs, 1))


def named_files(talks):
    marked = [write_bytes([talk], "dff") for talk in talks]
    dev = [PROTOCOLS["words"].view(talk) for talk in talks[:3]]
    timed = [{"word": word, "start": at, "end": at + 1} for at, word in enumerate("take the the bus".split())]
    captions = b"WEBVTT\n\n00:01.000 --> 00:03.000\nWe, uh, we left early.\n"
    return {
        **{f"swda/sw{number + (4500 if number < 3 else 2000)}.dff": data for number, data in enumerate(marked)},
        **{f"gold/talk{number:02}.dff": data for number, data in enumerate(marked)},
        **dict.fromkeys(["first.dff", "second.dff", "first/a.dff", "second/a.dff", "third/a.dff"], marked[0]),
        "mine.conll": b"\n".join(write_bytes([talk], "conll") for talk in dev),
        "llm.txt": b"".join(write_bytes([talk], "text") for talk in dev),
        "french.conllu": "\n".join(map(french_sentence, range(80))).encode(),
        "deepgram.json": json.dumps({"results": {"channels": [{"alternatives": [{"words": timed}]}]}}).encode(),
        "pairs.csv": b"text,fluent\nwe we left,We left.\n",
        "talk.txt": b"We, uh, we left early.\n",
        "talk.cha": write_bytes(talks[:1], "chat"),
        "interview.docx": write_bytes(talks[:1], "docx"),
        "meeting.vtt": captions,
        "recordings.zip": zipped([("a.vtt", captions), ("b.txt", b"So so it goes.")]),
    }


@pytest.fixture
def folder(tmp_path, workspace):
    talks = read_sample()
    for name, data in named_files(talks).items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(data)
    survey = Workbook()
    survey.active.append(["prompt", "reply"])
    survey.active.append(["Why did you go?", "We, we were tired."])
    survey.save(tmp_path / "survey.xlsx")
    fill_workspace(workspace, talks)
    return tmp_path


@pytest.mark.parametrize(
    ("page", "language"),
    [(page, language) for page in PAGES for language in ("sh", "python") if blocks(page, language)],
    ids=lambda value: getattr(value, "name", value),
)
def test_its_examples_run(folder, page, language):
    code = blocks(page, language)
    command = ["bash", "-c", PRELUDE + code] if language == "sh" else [sys.executable, "-c", code]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, stdin=subprocess.DEVNULL)
    assert done.returncode == 0, done.stderr[-2000:]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_its_links_lead_somewhere(page):
    for file, heading in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / file if file else page
        assert target.exists(), file
        if heading:
            titles = re.findall(r"(?m)^#+ (.*)", target.read_text())
            assert heading in [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles], heading
