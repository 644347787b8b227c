"""Make a release's fixture: a workspace with trained models, and `expected.json`, with what the release saw in it.

It calls the code of the release that it freezes, here 0.1.0 and 0.2.0. Unpack that release with `git archive`, and
from its folder run `PYTHONPATH=. python PATH/TO/freeze.py OUTPUT.zip`. All text is invented.
"""

import json
import os
import sys
import tempfile
import zipfile
from dataclasses import replace
from pathlib import Path

from disfl_core.annotation.database import Database
from disfl_core.annotation.export import export_document
from disfl_core.annotation.labels import get_labels
from disfl_core.runs import background, worker
from disfl_core.runs.job import Job
from disfl_core.runs.plan import make_plan
from transformers import BertConfig, BertModel, BertTokenizer

import disfl_core
from disfl_core.annotation import adjudication, assignment, bookmarks, documents, history, operations, projects
from disfl_core.annotation.layers import SHARED, in_order
from disfl_core.annotation.people import OPERATOR, Person
from disfl_core.formats import read_bytes, write_bytes
from disfl_core.sample import read_sample
from disfl_core.transcript import Filler, Repair

FILES = {
    "ferry.dff": """A.1: {D Well, } we we took the early ferry. / {C And } the ramp --
B.2: Uh-huh. /
A.3: -- never did [ lo-, + lower ] properly. / It was <laughter> nine, no, ten o'clock. /
B.4: I [ know + know that harbour. /
A.5: [ It's- + it's ] in Łódź, {F um, } isn't it? / So I, -/
""",
    "dashes.txt": """Ana: I didn't—I didn't lock the gate. We w-w-want the the blue one. It was—um—rather late.
Ben: The pre- and post-tests are face-to-face. Th-th-that is fine. Then we left—all of us.
""",
    "kiln.cha": """@UTF8
@Begin
@Languages:\teng
@Participants:\tPAR Participant, INV Investigator
*PAR:\t<the kiln> [/] the kiln was &-um too hot . \x151000_3200\x15
*INV:\twas it red [//] white inside ? \x153300_5000\x15
*PAR:\tit it cracked the jug . \x155100_7000\x15
@End
""",
    "oars.srt": "1\n00:00:01,000 --> 00:00:03,000\nWe need the the long oars.\n\n"
    "2\n00:00:03,500 --> 00:00:05,000\nUm, I—I forgot them.\n",
    "bees.csv": "speaker,start,end,text\nAna,0.5,2.0,The the hive is w-warm.\nBen,2.5,4.0,Uh take two frames.\n",
}
OWNER, FIRST, SECOND = (Person(f"{name}@example.org", signed_in=True) for name in ("owner", "first", "second"))
SENTENCES = [
    "we we took the early ferry",
    "um it was the the blue one",
    "I want I need a new ladder",
    "the shop is shut",
]
SMALL = {"pretrained_start": False, "embedding_size": 8, "kernels": 4, "learning_rate": 0.01, "epochs": 8}
MODELS = {
    "own-crf": ("crf", {}),
    "own-acnn": ("acnn", SMALL),
    "own-transformer": ("transformer", {"encoder": "tiny-encoder", "layers": 2, "epochs": 6, "learning_rate": 0.01}),
}


def annotate(database):
    def entries(person, document):
        found = documents.get_document(database, person, document)
        return found, in_order(get_labels(database, found, found.own_layer).current())

    def edit(person, document, before, after, status="stored"):
        layer = documents.get_document(database, person, document).own_layer
        (outcome,) = operations.save(database, person, [operations.Edit(document, layer, "edit", before, after)])
        assert outcome.status == status, outcome

    def holding(person, document, word):
        return next(entry for entry in entries(person, document)[1] if word in entry.unit.words)

    def mark(person, document, word, *repairs, fillers=(), **notes):
        """Repairs and fillers count from the word."""
        entry = holding(person, document, word)
        at = entry.unit.words.index(word)
        unit = entry.unit.annotated(
            [Repair(*(at + edge for edge in repair)) for repair in repairs],
            [Filler(at + start, at + end, kind) for start, end, kind in fillers],
        )
        edit(person, document, (entry,), (replace(entry, unit=unit, confirmed=True, **notes),))

    def add(project, name):
        (transcript,) = read_bytes(FILES[name].encode(), name)
        suggestion = (transcript, None) if transcript.labelled else (disfl_core.load().label(transcript), "transformer")
        return documents.add_documents(database, OWNER, project, [suggestion])[0]

    solo = projects.default_project(database, OWNER).id
    ferry, dashes, kiln, oars, bees = (add(solo, name) for name in FILES)
    unseen = holding(OWNER, ferry, "we")
    mark(OWNER, ferry, "we", (0, 1, 2), comment="A plain repetition.")
    edit(OWNER, ferry, (unseen,), (replace(unseen, confirmed=True),), "conflict")
    mark(OWNER, ferry, "know", (0, 1, 2))
    whole = holding(OWNER, ferry, "ramp")
    halves = whole.unit.keeping(range(1)), whole.unit.keeping(range(1, len(whole.unit.words)))
    edit(OWNER, ferry, (whole,), tuple(replace(whole, id=one.places[0], unit=one, confirmed=True) for one in halves))
    flagged = holding(OWNER, ferry, "ten")
    edit(OWNER, ferry, (flagged,), (replace(flagged, flagged=True, comment="Nine or ten? Écoute again."),))
    mark(OWNER, dashes, "didn't—I", (-1, 1, 2), flagged=True, comment="The dash is inside a word.")
    mark(OWNER, dashes, "w-w-want", (1, 2, 3))
    mark(OWNER, dashes, "was—um—rather")
    typo = holding(OWNER, dashes, "left—all")
    words = tuple(word.replace("us.", "them.") for word in typo.unit.words)
    edit(OWNER, dashes, (typo,), (replace(typo, unit=replace(typo.unit, words=words), confirmed=True),))
    mark(OWNER, kiln, "cracked", (-2, -1, 0))
    mark(OWNER, oars, "I—I", fillers=[(-1, 0, "F")])
    mark(OWNER, bees, "w-warm.")
    found = entries(OWNER, bees)[0]
    history.roll_back(database, found, SHARED, history.history(database, found, SHARED)[0].id)
    mark(OWNER, bees, "The", (0, 1, 2))
    with database.transaction() as connection:
        bookmarks.set_bookmark(connection, entries(OWNER, dashes)[0], holding(OWNER, dashes, "left—all").id)

    for name, blind in (("Harbour", False), ("Łódź, blind", True)):
        project = projects.create_project(database, OWNER, name).id
        projects.set_team(database, OWNER, project, [OWNER.name], [FIRST.name, SECOND.name], blind)
        ferry, dashes = add(project, "ferry.dff"), add(project, "dashes.txt")
        assignment.assign(database, OWNER, project, 2)
        for person in (FIRST, SECOND):
            mark(person, ferry, "know", (0, 1, 2))
            mark(person, dashes, "w-w-want", (1, 2, 3))
        mark(FIRST, ferry, "we", (0, 1, 2))
        mark(SECOND, ferry, "we", comment="I hear only one.", flagged=True)
        mark(FIRST, ferry, "nine,", (0, 1, 3), fillers=[(1, 2, "E")])
        mark(SECOND, ferry, "nine,")
        mark(FIRST, dashes, "didn't—I", (-1, 1, 2))
        dispute = adjudication.disputes(database, entries(OWNER, ferry)[0])[0]
        adjudication.decide(database, dispute, dispute.region.reviews[FIRST.name])


def train():
    sample = read_sample()
    words = sorted({word.lower().strip(".,?!") for talk in sample[:2] for turn in talk.turns for word in turn.words})
    pieces = dict.fromkeys(["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *".,?!'-", *filter(str.isalpha, words)])
    BertTokenizer(vocab={piece: number for number, piece in enumerate(pieces)}).save_pretrained("tiny-encoder")
    sizes = {"hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 32}
    BertModel(BertConfig(vocab_size=len(pieces), **sizes)).save_pretrained("tiny-encoder")
    background._launch = worker.work
    for name, (architecture, settings) in MODELS.items():
        background.start_run(Job(name, "crf", architecture, overrides=settings), make_plan(sample[:5]))
    assert [run.state for run in background.list_runs()] == ["finished"] * len(MODELS), background.list_runs()


def described(entry):
    unit = entry.unit
    labels = {"words": unit.words, "speaker": unit.speaker, "repairs": unit.repairs, "fillers": unit.fillers}
    notes = {"confirmed": entry.confirmed, "flagged": entry.flagged, "comment": entry.comment, "by": entry.by}
    return {"id": entry.id, **labels, "ending": unit.ending, **notes}


def described_document(database, document):
    layers = (SHARED, *document.assignees)
    exports = {name: export_document(database, document, name).data.decode() for name in ("dff", None)}
    return {
        "suggested_by": document.suggested_by,
        "assignees": document.assignees,
        "layers": {
            one: list(map(described, in_order(get_labels(database, document, one).current()))) for one in layers
        },
        "history": {
            layer: [
                [change.person, change.action, change.conflict, [entry.unit.words for entry in change.after]]
                for change in history.history(database, document, layer)
            ]
            for layer in layers
        },
        "disputes": [[one.region.id, one.region.decided] for one in adjudication.disputes(database, document)],
        "dff": exports["dff"],
        "in_its_own_format": exports[None],
    }


def described_model(name):
    model = disfl_core.load(name)
    found = [model.detect(sentence, lines=True) for sentence in SENTENCES]
    return {
        "architecture": model.card.architecture,
        "probabilities": {
            sentence: [round(float(value), 4) for unit in one.units for value in unit.probability]
            for sentence, one in zip(SENTENCES, found, strict=True)
        },
        "dff": write_bytes(found[:1], "dff").decode(),
    }


def main(output):
    workspace = Path(tempfile.mkdtemp()) / "workspace"
    os.environ["DISFL_WORKSPACE"] = str(workspace)
    database = Database(workspace / "workspace.sqlite")
    annotate(database)
    train()
    expected = {
        "files": FILES,
        "projects": {
            project.name: {
                "team": [project.owners, project.annotators, project.blind, project.overlap],
                "documents": {
                    one.name: described_document(database, one) for one in documents.list_documents(database, project)
                },
            }
            for project in projects.list_projects(database, OPERATOR)
        },
        "bookmarks": list(bookmarks.places_stopped_at(database, OWNER).items()),
        "models": {name: described_model(name) for name in MODELS},
    }
    database.close()
    with zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED, compresslevel=9) as archive:
        archive.writestr("expected.json", json.dumps(expected, indent=1, ensure_ascii=False))
        for path in sorted(filter(Path.is_file, workspace.rglob("*"))):
            archive.writestr(path.relative_to(workspace.parent).as_posix(), path.read_bytes())


if __name__ == "__main__":
    main(sys.argv[1])
