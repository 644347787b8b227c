"""Detect's downloads. Each is made when it is asked for, from the labels, edits and cutting on the screen."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import PurePath

import streamlit as st

from disfl_core.cutting import Cutting, recut
from disfl_core.formats import FORMATS, write_bytes
from disfl_core.formats.archives import zipped
from disfl_core.formats.outputs import downloads_for, file_name, what_is_lost
from disfl_core.transcript import Transcript
from disfl_core.ui import place, state
from disfl_core.ui.detecting.results import Result, uses_own_labels
from disfl_core.ui.predictions import label_as_pages_do
from disfl_core.ui.widgets.messages import literal

_CAPTIONS = "The clean text, with its times"
_TABLE = "Each passage with its clean text and its marks"
_CONTENTS = {
    "clean": "Without the words that are cut",
    "text": "Every word, without marks",
    "docx": "The cuts as tracked changes",
    "csv": _TABLE,
    "tsv": _TABLE,
    "xlsx": _TABLE,
    "vtt": _CAPTIONS,
    "srt": _CAPTIONS,
    "sbv": _CAPTIONS,
    "whisper": _CAPTIONS,
    "cuts": "The time of each cut, for an audio editor",
    "dff": "Every word, with the repairs in brackets",
    "jsonl": "Every word, label and time, for programs",
    "conll": "Each word with E if it was taken back, or O",
    "chat": "With retraces, for CLAN",
    "salt": "With mazes",
    "textgrid": "Your file, with tiers added",
    "eaf": "Your file, with tiers added",
}


def _formats(transcripts: Sequence[Transcript]) -> list[str]:
    """Those that suit them all."""
    offers = [[download.format for download in downloads_for(one)] for one in transcripts]
    return list(dict.fromkeys(["clean", *(name for name in offers[0] if all(name in one for one in offers)), "text"]))


def _file(result: Result, cutting: Cutting, format_name: str) -> bytes:
    return write_bytes([recut(result.edited(), cutting)], format_name, cutting.drop_markers)


def _zip(results: Sequence[Callable[[], Result]], cutting: Cutting, format_name: str) -> bytes:
    made = (result() for result in results)
    return zipped((file_name(one.transcript, format_name), _file(one, cutting, format_name)) for one in made)


def _results(shown: Result, documents: Sequence[Transcript]) -> list[Callable[[], Result]]:
    """A download is made outside the visitor's session, so all that it needs is fetched now."""
    name, choice = state.chosen_model(), place.chosen("labels", "")
    model = state.load_model(name)

    def result(given: Transcript) -> Result:
        if given.name == shown.transcript.name:
            return shown
        if uses_own_labels(given, choice):
            return Result(shown.person, given, None)
        return Result(shown.person, label_as_pages_do(model, given), name)

    return [partial(result, given) for given in documents]


def _whose(result: Result, is_for_all: bool) -> str:
    choice = place.chosen("labels", "")
    whose = f"the labels of the model {result.model}" if result.model else "the labels that came with the file"
    if is_for_all and choice != "model":
        whose = f"each file's own labels or, where it has none, those of the model {state.chosen_model()}"
    return f"These hold {whose}, with your edits, cut as on the screen."


def download_menu(result: Result, cutting: Cutting, corpus: state.Corpus | None) -> None:
    """`corpus` is given where the result is one of its documents."""
    documents = corpus.transcripts if corpus else ()
    with st.popover("Download", type="primary"), st.container(width=580, gap="xsmall"):
        is_for_all = len(documents) > 1 and st.toggle(
            f"All {len(documents):,} documents, as a .zip", **place.kept("all", False)
        )
        st.caption(literal(_whose(result, is_for_all)))
        results = _results(result, documents) if is_for_all else []
        for name in _formats(documents if is_for_all else [result.transcript]):
            entry, file = FORMATS[name], file_name(result.transcript, name)
            content = partial(_file, result, cutting, name)
            if corpus and is_for_all:
                content, file = partial(_zip, results, cutting, name), f"{PurePath(corpus.title).stem}.{name}.zip"
            left, right = st.columns(2, vertical_alignment="center")
            left.download_button(
                literal(f"{'Verbatim text' if name == 'text' else entry.title} ({entry.suffixes[0]})"),
                content,
                file,
                on_click="ignore",
                width="stretch",
                help=literal(what_is_lost(result.transcript, name)) or None,
            )
            right.caption(_CONTENTS.get(name, "Your file, with these labels"))
